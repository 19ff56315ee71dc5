"""Repeat, slower, stop, yes and no, and a topic's follow-up questions."""

from pathlib import Path

import pytest

from edge_emotion import Conversation, SettingsError, reply, synthesize
from edge_emotion.replies.understanding.dialogue_acts import dialogue_act
from edge_emotion.replies.writing.phrases import load_phrases

STATION = Path(__file__).parents[2] / "examples/kiosk_phrases.toml"
GOALS = load_phrases().goals
PLATFORM = "Which platform do I need?"


def talk(*turns, **options):
    """The replies of one conversation. `reply` with the same history must follow it too."""
    conversation = Conversation(phrases=STATION, **options)
    history = []
    answers = []
    for turn in turns:
        answers.append(conversation.reply(turn))
        history += [turn, answers[-1].reply]
    if not options:
        from_history = reply(turns[-1], history[:-2], phrases=STATION)
        assert (from_history.goal, from_history.slow) == (answers[-1].goal, answers[-1].slow)
        assert from_history.reply == answers[-1].reply or answers[-1].writer == "phrases"
    return answers


@pytest.mark.parametrize(
    ("act", "texts"),
    [
        ("repeat", "Sorry, can you say that again?|Pardon?|Sorry?|What?|I didn't catch that, could you repeat it"),
        ("repeat", "Come again?|one more time please|Which platform did you say?|Would you mind repeating that?"),
        ("slower", "Slower please|Can you speak more slowly?|Say that again, but a bit slower|You're talking too fast"),
        ("stop", "Stop|Stop, stop!|Please stop talking.|Okay, that's enough, thanks|never mind|Shut up"),
        ("yes", "Yes|Yes, please.|yeah sure|Okay|I do|Yes, I am."),
        ("no", "No|No, thank you.|nope|Not really|No, I don't think so"),
        (
            None,
            "Where is the next stop?|I need a repeat prescription|Is there a slower train?|Stop, where is the lift?",
        ),
        (None, "Thank you|Sorry|It's broken again|No trains are running|What time is it?|Please||Stop hitting me"),
    ],
)
def test_an_act_is_a_turn_with_nothing_else_in_it(act, texts):
    assert {text: dialogue_act(text) for text in texts.split("|")} == dict.fromkeys(texts.split("|"), act)


def test_the_last_reply_is_said_again_even_after_a_stop():
    first, stop, again = talk("Where is the toilet?", "Stop", "Sorry, can you say that again?")
    assert (stop.goal, stop.reply.count(" ") <= 1) == (GOALS["stop"], True)
    assert (again.reply, again.intent, again.slow) == (first.reply, "repeating", False)


def test_a_writer_is_not_asked_to_repeat_or_stop():
    written = iter(["We close at six."])
    answers = talk("When do you close?", "Pardon?", "Stop", writer=lambda turn: next(written), writer_seconds=30)
    assert [(each.writer, each.echoes) for each in answers] == [("site", True), ("site", True), ("phrases", False)]


def test_nothing_of_the_last_person_is_repeated_to_the_next():
    conversation = Conversation()
    conversation.reply("My wallet was stolen")
    conversation.reply("Slower")
    conversation.forget()
    answer = conversation.reply("Say that again")
    assert (answer.goal, answer.slow) == (GOALS["nothing_to_repeat"], False)


def test_the_crisis_message_can_be_repeated_and_stopped_and_the_alarm_holds():
    alarm, again, stop = talk("Call an ambulance", "What did you say?", "Stop")
    assert (again.reply, stop.goal) == (alarm.reply, GOALS["stop"])
    assert again.reason == stop.reason == "emergency"


def test_slower_repeats_and_holds_for_the_conversation(speech_store):
    first, slower, later = talk("Where is the toilet?", "More slowly, please", "Is there a cafe?")
    assert (slower.reply, first.slow, slower.slow, later.slow) == (first.reply, False, True, True)
    usual, slow = (len(synthesize(each, store=speech_store)[0]) for each in (first, slower))
    assert slow > 1.15 * usual


@pytest.mark.parametrize("text", ["No", "No thanks", "Yes"])
def test_a_bare_yes_or_no_gets_no_apology(text):
    assert reply(text, ["I'm sad", "Would you like to talk about it?"]).goal == GOALS[text.split()[0].lower()]
    assert reply(text).goal == GOALS["short_answer"]


def test_a_question_after_a_remark_is_a_question():
    text = "I've got an hour to kill, is there a cafe?"
    assert (reply(text).goal, reply(text).tone) == (GOALS["question"], "calm")
    assert (reply(text, phrases=STATION).topic, reply(text, phrases=STATION).tone) == ("cafe", "calm")


@pytest.mark.parametrize(
    ("turns", "topic"),
    [
        (["The airport, please"], "platforms.airport"),
        (["Not the airport, the city"], "platforms.city"),
        (["I'm catching a flight"], "platforms.airport"),
        (["Airport", "Yes, I have a pram"], "platforms.airport.yes"),
        (["Airport", "No thanks"], "platforms.airport.no"),
        (["Pardon?", "Town"], "platforms.city"),
        (["Yes"], "platforms"),
        (["Yes", "City"], "platforms.city"),
        (["Where is the toilet?"], "toilets"),
        (["Where is the toilet?", "City"], None),
        (["Never mind", "City"], None),
        (["Not the airport"], None),
    ],
)
def test_a_topic_goes_on_by_the_answer_to_its_question(turns, topic):
    assert talk(PLATFORM, *turns)[-1].topic == topic


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ('then.single.answer = "A"', r"no examples under \[topics.t.then.single\]"),
        ('then.yes.examples = ["a"]', r"no answer under \[topics.t.then.yes\]"),
        ('yes.answer = "A"', r"Write \[topics.t.then.yes\]"),
        ('then = "yes"', r"Write \[topics.t.then.NAME\]"),
    ],
)
def test_a_faulty_follow_up_is_named(lines, complaint, tmp_path):
    (file := tmp_path / "phrases.toml").write_text(f'[topics.t]\nexamples = ["a"]\nanswer = "B?"\n{lines}')
    with pytest.raises(SettingsError, match=complaint):
        load_phrases(file)
