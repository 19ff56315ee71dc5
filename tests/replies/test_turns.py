from dataclasses import replace

import pytest

from edge_emotion.events import Channel, Leave, Person, Reading
from edge_emotion.replies.turns import TurnTaker
from edge_emotion.results import Speaker, WordsResult


def play(turns, start, end, speaking=False, face=None, id="p1"):
    """The turns that came due."""
    due = []
    for tenth in range(round(10 * start), round(10 * end)):
        person = Person(id, None, None, None, None, None, None, (0, 0, 1, 1), speaking, False, face, None)
        turns.take(Reading(tenth / 10, 0, (person,), None, None, 0))
        due.append(turns.pop_due_turn(tenth / 10, more_to_come=speaking))
    return [each for each in due if each]


def hear(turns, text, end, id="p1", urgent=False, **heard):
    turns.add_words(WordsResult(end - 2, end, Speaker(id), text, None, **heard), end + 1, urgent)


def test_a_finished_utterance_is_answered_at_once_with_the_expression_that_is_clear():
    for score, seen in ((0.9, "sad"), (0.5, None)):
        turns = TurnTaker()
        play(turns, 0, 2.5, speaking=True)
        hear(turns, "I'm fine", 2)
        (turn,) = play(turns, 3, 3.1, face=Channel("sad", {"sad": score}, 1))
        assert (turn.text, turn.id, turn.seen, turn.person.face.label) == ("I'm fine", "p1", seen, "sad")


def test_someone_who_goes_on_is_heard_out_and_gets_one_reply():
    turns = TurnTaker()
    play(turns, 0, 2.5, speaking=True), play(turns, 2.5, 2.8), play(turns, 2.8, 3, speaking=True)
    hear(turns, "I won.", 2)
    assert play(turns, 3, 6, speaking=True) == []
    hear(turns, "Then I lost it all.", 5)
    assert [each.text for each in play(turns, 6, 7)] == ["I won. Then I lost it all."]


def test_a_crisis_does_not_wait_and_a_voice_that_never_stops_does_not_hold_a_reply_for_ever():
    turns = TurnTaker()
    hear(turns, "call an ambulance", 2, urgent=True)
    assert play(turns, 3, 3.1, speaking=True)
    hear(turns, "hello", 4)
    assert not play(turns, 5, 24, speaking=True)
    assert play(turns, 24, 26, speaking=True)


def test_a_conversation_is_over_after_silence_or_when_the_face_leaves_or_another_speaks():
    def answered():
        turns = TurnTaker()
        hear(turns, "hello", 2)
        play(turns, 3, 4)
        assert not turns.end_conversation_if_over(4)
        return turns

    assert answered().end_conversation_if_over(34)
    (turns := answered()).take(Leave(5, "p1"))
    assert (turns.end_conversation_if_over(5), turns.end_conversation_if_over(6)) == (True, False)
    play(turns := answered(), 4, 5, id="p2")
    hear(turns, "hi", 5, id="p2")
    assert turns.end_conversation_if_over(6)


@pytest.mark.parametrize(
    ("near", "urgent", "answered"), [(True, False, False), (False, True, False), (True, True, True)]
)
def test_talk_that_is_not_addressed_is_answered_only_if_it_is_a_near_cry_for_help(near, urgent, answered):
    turns = TurnTaker()
    hear(turns, "some words", 2, urgent=urgent, addressed=False, near=near)
    assert bool(turns.pop_due_turn(3)) == answered


@pytest.mark.parametrize(("other_is_engaged", "answered"), [(True, False), (False, True)])
def test_a_hosts_text_from_someone_who_looks_away_gets_no_reply_while_another_is_engaged(other_is_engaged, answered):
    turns = TurnTaker()
    first = Person("p1", None, None, None, None, None, None, (0, 0, 0.5, 1), False, False, None, None)
    people = (replace(first, engaged=other_is_engaged), replace(first, id="p2", facing=False))
    turns.take(Reading(3, 0, people, None, None, 0))
    assert turns.add_words(WordsResult(2, 2, Speaker("p2"), "look at that shop", None), 3) == answered
