"""A site's own topics."""

from pathlib import Path

import pytest

from edge_emotion import Conversation, SettingsError, reply
from edge_emotion.replies.writing.phrases import load_phrases

STATION = Path(__file__).parents[3] / "examples/kiosk_phrases.toml"


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Is there a restroom near here?", "toilets"),
        ("Two tickets please", "tickets"),
        ("I think I forgot my suitcase on the train", "lost_property"),
        ("What will the weather be tomorrow?", None),
        ("I got the job!", None),
        ("", None),
    ],
)
def test_a_turn_finds_its_topic_by_meaning(text, topic):
    answer = reply(text, phrases=STATION)
    assert (answer.topic, answer.writer == "topic") == (topic, topic is not None)


def test_the_tone_follows_the_emotion_and_the_answer_stays_the_sites():
    answers = [reply("where is the toilet", emotion=seen, phrases=STATION) for seen in (None, "happy", "angry")]
    assert [each.tone for each in answers] == ["calm", "warm", "gentle"]
    assert {each.reply for each in answers} == {"Past the ticket gates, on your left."}
    assert reply("a day pass", emotion="angry", phrases=STATION).reply.startswith("Sorry for the trouble.")


def test_a_topic_comes_after_the_crisis_guard_and_before_the_writer():
    assert reply("Someone has collapsed in the toilet", phrases=STATION).writer == "fixed"
    assert reply("where is the toilet", phrases=STATION, writer=lambda turn: "No idea.").writer == "topic"


LOCKERS = """
[topics.lockers]
examples = ["where can I leave my suitcase", "are there luggage lockers", "I want to store my bags"]
answer = "By the exit."
"""
TROUBLES = """
[topics.refunds]
examples = ["I want a refund", "can I get my money back for this ticket", "refund my ticket"]
answer = "At the desk."
[topics.cleaning]
examples = ["the toilet is dirty", "the toilets are blocked", "there is water all over the floor"]
answer = "We will send a cleaner."
[topics.police]
examples = ["my bag was stolen", "someone stole my phone", "a thief took my luggage"]
answer = "The police are on platform two."
[topics.staff]
examples = ["I want to talk to a person", "can I speak to someone about my ticket"]
answer = "Press the bell."
"""


@pytest.mark.parametrize(
    ("text", "subject", "own_topic"),
    [
        ("I want a refund for my ticket", "refund", "refunds"),
        ("I want to talk to a person about my ticket", "wants_person", "staff"),
        ("Thanks, I've got my ticket", "thanks", None),
        ("Thank you for the ticket", "thanks", None),
        ("The toilet is flooded", "fault", "cleaning"),
        ("The toilet is filthy, can you clean it?", "fault", "cleaning"),
        ("Someone stole my suitcase", "theft", "police"),
    ],
)
def test_an_urgent_need_wins_over_a_topic_unless_the_topic_is_about_that_need(tmp_path, text, subject, own_topic):
    (file := tmp_path / "p.toml").write_text(STATION.read_text() + LOCKERS)
    assert reply(text, phrases=file).goal == load_phrases().goals[subject]
    file.write_text(file.read_text() + TROUBLES)
    assert reply(text, phrases=file).topic == own_topic


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Where is the damn toilet, I've been looking for ages", "toilets"),
        ("I can't find the toilet", "toilets"),
        ("Thanks, and where is the toilet?", "toilets"),
        ("Two tickets, thanks", "tickets"),
        ("two tickets thanks", "tickets"),
        ("I don't want a refund, I just want a new ticket", "tickets"),
    ],
)
def test_a_cross_or_thankful_request_still_finds_its_topic(text, topic):
    assert reply(text, phrases=STATION).topic == topic


def test_news_of_a_death_is_not_taken_for_a_question_on_a_topic_that_is_near_to_it(tmp_path):
    (file := tmp_path / "p.toml").write_text('[topics.pets]\nexamples = ["my dog", "I have a dog"]\nanswer = "Yes."')
    assert reply("My dog died", phrases=file).topic is None


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[topics]\nexamples = ["a"]', r"Write \[topics.NAME\]"),
        ('[topics.left luggage]\nexamples = ["a"]', r"line 1.*no space.*left_luggage"),
        ('[topic.a]\nexamples = ["a"]', "Did you mean topics"),
        ('[topics.a]\nexamples = []\nanswer = "b"', "no examples"),
        ('[topics.a]\nexamples = ["a"]', "no answer"),
        ('[topics.a]\nexample = ["a"]\nanswer = "b"', "Did you mean examples"),
        ('[topics.a]\nexamples = [1]\nanswer = "b"', "must be text"),
        ('[topics.a]\nexamples = "Hi"\nanswer = "b"\n[topics.b]\nexamples = "hi!"\nanswer = "c"', "both a and b"),
        (f'[topics.a]\nexamples = {["a"] * 2001}\nanswer = "b"', "past the limit"),
    ],
    ids=lambda each: each[:30],
)
def test_a_faulty_topic_is_refused_with_its_fault(tmp_path, text, complaint):
    (file := tmp_path / "p.toml").write_text(text)
    with pytest.raises(SettingsError, match=complaint):
        Conversation(phrases=file)
