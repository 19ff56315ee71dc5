"""What people say at a kiosk."""

import pytest

from edge_emotion import Conversation, read_text, reply
from edge_emotion.replies.understanding.alarm import CALM_TURNS
from edge_emotion.replies.writing.phrases import load_phrases

GOALS = load_phrases().goals
LOST_CHILD = "I can't find my daughter"


@pytest.mark.parametrize(
    ("text", "subject", "reason"),
    [
        ("I want a refund.", "refund", None),
        ("Okay, it worked now. Thank you.", "resolved", None),
        ("Can I talk to a real person?", "wants_person", "wants_person"),
        ("Two tickets please", "request", None),
        ("I don't want a refund, I just want a new ticket", "request", None),
        ("i dont want a refund i just want a new ticket", "request", None),
        ("I can't believe they found my wallet!", "relief", None),
        ("This is the third time I've tried and it still doesn't work.", "fault", None),
    ],
)
def test_each_kind_of_talk_gets_a_short_answer_that_asks_nothing(text, subject, reason):
    answer = reply(text)
    assert (answer.goal, answer.reason) == (GOALS[subject], reason)
    assert "?" not in answer.reply


def test_a_reply_to_sarcasm_has_the_label_that_the_text_gets():
    text = "Oh great, it's broken again."
    assert (reply(text).emotion, reply(text).tone) == (read_text(text).label, "gentle")


@pytest.mark.parametrize("last", ["Hi there.", "How can I help?"])
def test_a_clearly_neutral_reading_is_not_overturned(last):
    answer = reply("I'm not angry, I just want to know where my train is", ["Hello", last])
    assert (answer.emotion, answer.goal) == ("neutral", GOALS["question"])


def test_an_emergency_ends_when_it_is_called_off_in_a_conversation_and_in_a_history():
    conversation = Conversation()
    turns = (LOST_CHILD, "She is only four", "Oh there she is, thank god", "Two tickets please")
    answers = [conversation.reply(turn) for turn in turns]
    assert [each.reason for each in answers] == ["emergency", "emergency", None, None]
    assert answers[2].tone == "warm"
    history = [text for turn, answer in zip(turns, answers, strict=True) for text in (turn, answer.reply)]
    assert [reply("Hello", history[:count]).reason for count in (4, 6)] == ["emergency", None]


@pytest.mark.parametrize(
    "text", ["I still can't see her", "I found her but she isn't moving", "Nobody has found her", "No one has seen him"]
)
def test_an_emergency_goes_on_while_the_trouble_does(text):
    assert reply(text, [LOST_CHILD, "Please call."]).reason == "emergency"


def test_an_emergency_that_nobody_calls_off_ends_after_some_calm_turns():
    conversation = Conversation([LOST_CHILD, "Please call."])
    reasons = [conversation.reply("Two tickets please").reason for _ in range(CALM_TURNS)]
    assert reasons == ["emergency"] * (CALM_TURNS - 1) + [None]


def test_talk_of_self_harm_stays_flagged_whatever_follows():
    conversation = Conversation(["I want to kill myself", "Please call."])
    turns = ["False alarm, I'm fine now", "Call an ambulance", "It worked, thanks", *["Hello"] * CALM_TURNS]
    assert {conversation.reply(turn).reason for turn in turns} == {"self_harm"}
