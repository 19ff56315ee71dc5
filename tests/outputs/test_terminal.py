import io
from dataclasses import replace

import pytest
from rich.console import Console

from edge_emotion import Attention, Gesture, Mood, Reading, Sound, Status
from edge_emotion.events import Transcript
from edge_emotion.outputs.terminal import LiveView
from tests.support.script import face, play


def drawn(events, encoding="utf-8"):
    view, file = LiveView(), io.TextIOWrapper(io.BytesIO(), encoding)
    for event in events:
        view.take(event)
    Console(file=file, width=80, height=24).print(view)
    file.seek(0)
    return file.read()


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.parametrize("count", range(1, 9))
def test_everyone_fits_on_a_small_terminal(count, encoding):
    people = play(1, lambda time: [face(0.12 * place, head=(0, 0, 0)) for place in range(count)])[1][-1]
    shown = drawn([Reading(1.0, 5.0, people, 30.0, -30.0, 0)], encoding)
    assert all(person.id in shown for person in people)
    assert len(shown.splitlines()) <= 24


def test_a_status_is_shown_as_text_until_it_is_over():
    bad = Status(0, "camera", "stalled", "[bold]\x1b[2J")
    assert r"[bold]\x1b[2J" in drawn([bad])
    assert "bold" not in drawn([bad, Status(1, "camera", "ok", "")])


def test_what_was_said_is_shown_as_text_with_the_explanation_until_a_pause():
    (person,) = play(1, lambda time: [face()], explain=True)[1][-1]
    reading = Reading(1.0, 5.0, (replace(person, words=person.face),), 30.0, -30.0, 0)
    events = [Transcript(1.0, "p1", 0.0, 0.5, "[red]hello\x1b[2J", None), reading]
    assert all(part in drawn(events) for part in (r'p1: "[red]hello\x1b[2J"', person.explanation, "words neutral"))
    assert "hello" not in drawn([*events, Status(1.0, "stream", "paused", ""), reading])


def test_the_pose_facing_and_the_latest_events_are_shown():
    reading = Reading(1.0, 5.0, play(1, lambda time: [face(head=(12.0, -3.0, 0.0))])[1][-1], 30.0, -30.0, 0)
    shown = drawn([Attention(0.1, "p1", True), Gesture(0.5, "p1", "nod"), Sound(0.9, "p1", "laugh"), reading])
    assert all(part in shown for part in ("yaw +12  pitch -3", "facing", "p1 faces", "p1 nodded", "p1 laughed"))


def test_a_person_is_marked_as_upset_until_they_settle():
    reading = Reading(1.0, 5.0, play(1, lambda time: [face()])[1][-1], 30.0, -30.0, 0)
    later_news = [Gesture(0.5, "p1", "shake")] * 3
    events = [Mood(0.1, "p1", "upset", ("voice",)), *later_news, reading]
    assert "upset" in drawn(events)
    assert "upset" not in drawn([*events, Mood(1.0, "p1", "settled", ())])


@pytest.mark.parametrize(
    ("frame_rate", "level_db", "said"),
    [(30.0, -30.0, "Nobody in view, and no speech."), (30.0, None, "Nobody in view."), (None, -30.0, "No speech.")],
)
def test_an_empty_room_is_claimed_only_for_the_input_that_there_is(frame_rate, level_db, said):
    assert said in drawn([Reading(1.0, 5.0, (), frame_rate, level_db, 0)])
