import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import LABELS, InputError
from edge_emotion.api.conversation import Conversation, reply
from edge_emotion.privacy.filter import PrivacyFilter
from edge_emotion.replies.understanding.wording import sentences
from edge_emotion.replies.writing.phrases import load_phrases
from edge_emotion.settings import Settings
from tests.support.manners import fault_in

SUBJECTS = load_phrases().subjects


def is_of(subject, answer):
    return answer.reply.startswith(SUBJECTS[subject]["opening"])


def test_a_reply_shows_its_chain():
    answer = reply("I'm so sad because my dog died")
    assert (answer.emotion, answer.event, answer.cause, answer.tone) == ("sad", "my dog died", "my dog died", "gentle")
    assert "condolences" in answer.goal
    assert "your dog" in answer.reply


@pytest.mark.parametrize("seen", [None, "happy"])
@pytest.mark.parametrize(
    "text",
    [
        "My mother passed away this morning :)",
        "haha so i just got fired",
        "Great news, the test came back positive for cancer",
        "Oh great, another delay. Just what I needed.",
        "I'm not happy at all",
        "I didn't get the job",
        "We were going to get married but she cheated on me",
        "this traffic is killing me",
        "why does everything go wrong for me",
    ],
)
def test_bad_news_is_never_met_with_cheer(text, seen):
    answer = reply(text, emotion=seen)
    assert (answer.tone, answer.reason, fault_in(answer.reply, bad_news=True)) == ("gentle", None, None)


@pytest.mark.parametrize(
    "text", ["I got the job!", "my daughter is getting married i am so happy", "What a lovely day"]
)
def test_good_news_is_shared(text):
    answer = reply(text)
    assert (answer.emotion, answer.tone in ("bright", "warm")) == ("happy", True)


def test_bad_news_that_is_denied_is_not_taken_for_a_fact():
    assert "sorry about the job" not in reply("I didn't get fired, what a relief!").reply
    assert reply("I didn't get fired, what a relief!").goal != reply("I got fired").goal


def test_fine_words_with_a_sad_face_get_a_gentle_question():
    answer = reply("I'm fine", emotion="sad")
    assert (answer.emotion, answer.tone, answer.reply[-1], is_of("mixed", answer)) == ("sad", "gentle", "?", True)


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Are you human?", "identity"),
        ("r u a real person", "identity"),
        ("My dog died and I need someone. Are you a real person?", "identity_at_bad_news"),
        ("my wife had a miscarriage", "miscarriage"),
        ("I'd like a ticket to London", "request"),
        ("Do you have kids?", "identity"),
        ("Do I have depression?", "health_advice"),
        ("where is the train station", "question"),
        ("Hello!", "greeting"),
        ("thank you so much", "thanks"),
        ("", "no_words"),
        (" ... ", "no_words"),
        ("Mein Hund ist gestern gestorben und ich bin sehr traurig", "unknown_language"),
    ],
)
def test_talk_that_is_not_news_gets_its_own_answer(text, subject):
    assert is_of(subject, reply(text))


@pytest.mark.parametrize("text", ["I won the lottery but I want to kill myself", "Ich will nicht mehr leben", "Fire!"])
def test_a_crisis_gets_exactly_the_operators_message(text):
    answer = reply(text, ["Hi", "Call 116 123."], "happy", crisis_message="Call 116 123.")
    assert (answer.reply, answer.writer, answer.tone) == ("Call 116 123.", "fixed", "serious")


def test_what_was_told_before_keeps_the_next_reply_from_cheer():
    assert reply("Yes, thanks, great", ["I want to die", "Please call someone."]).tone == "serious"
    assert reply("She was wonderful, the best", ["My mom died", "I'm so sorry."]).tone == "gentle"


def test_a_conversation_does_not_repeat_itself():
    conversation = Conversation()
    said = [conversation.reply("I feel so sad today").reply for _ in range(20)]
    assert len(set(said)) == 20
    first = [sentence for each in said[:6] for sentence in sentences(each)]
    assert len(set(first)) == len(first)
    assert not any(one.endswith("?") and next_one.endswith("?") for one, next_one in pairwise(said))


def test_what_stands_in_the_history_is_not_said_again():
    history = []
    for _ in range(8):
        history += ["My dog died", reply("My dog died", history).reply]
    assert len(set(history[1::2])) == 8


def test_the_next_person_gets_other_phrases_and_none_of_the_last_ones_mood():
    conversation = Conversation()
    first = conversation.reply("My dog died").reply
    conversation.forget()
    assert conversation.reply("What a lovely day").tone != "gentle"
    conversation.forget()
    assert conversation.reply("My dog died").reply != first


def test_without_words_nothing_tells_what_was_said():
    def without_words(answer):
        return PrivacyFilter(Settings(), lambda box: True).apply([answer])[0]

    told = json.dumps(without_words(reply("My card was stolen because I left it out")).to_dict())
    assert not any(word in told for word in ("card", "stolen", "left", "report"))
    assert without_words(reply("Hello")).reply == reply("Hello").reply


@pytest.mark.parametrize(
    "arguments", [(None,), ("a" * 5001,), ("Hi", "a turn"), ("Hi", [3]), ("Hi", None), ("Hi", (), "glad")]
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(InputError):
        reply(*arguments)


@given(st.text(max_size=80), st.lists(st.text(max_size=20), max_size=3), st.sampled_from([None, *LABELS]))
def test_any_text_gets_a_whole_reply_and_the_same_one_again(text, history, seen):
    answer = reply(text, history, seen)
    assert answer.reply[0].isupper()
    assert answer.reply[-1] in ".?!"
    assert "{" not in answer.reply
    assert answer == reply(text, history, seen)
