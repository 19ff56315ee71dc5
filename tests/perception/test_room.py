"""Near and far voices, made from the demo's speech."""

import numpy as np
import pytest

from edge_emotion.perception.voice.room import Room
from edge_emotion.perception.voice.timeline import SoundTimeline
from tools.scoring.virtual_room import RATE, at_level, reverberated, trimmed

HALL = np.random.default_rng(0).normal(size=RATE) * 10 ** (-2 * np.arange(RATE) / RATE)


@pytest.fixture(scope="module")
def line(speech):
    return trimmed(speech)[: 2 * RATE]


def listen(*sounds, seconds):
    """`sounds` are pairs of a start and samples."""
    mixed = np.random.default_rng(0).normal(0, 1e-4, seconds * RATE).astype(np.float32)
    for start, samples in sounds:
        mixed[start * RATE :][: len(samples)] += samples[: len(mixed) - start * RATE]
    sound = SoundTimeline()
    room = Room(sound)
    for second in range(seconds):
        sound.write(mixed[second * RATE :][:RATE, None], RATE, second)
        room.follow(second + 1)
    return room


@pytest.mark.parametrize(("level_db", "near"), [(-20, True), (-42, True), (-60, False)])
def test_in_a_quiet_room_a_voice_is_near_unless_it_is_very_faint(line, level_db, near):
    assert listen((3, at_level(line, level_db)), seconds=6).judge(3, 5).near == near


def test_a_loud_voice_from_across_a_hall_is_not_near(line):
    assert not listen((3, at_level(reverberated(line, HALL), -20)), seconds=7).judge(3, 5).near


def test_a_television_is_not_near_and_does_not_hold_open_the_turn_of_someone_who_is(line):
    room = listen((0, at_level(np.tile(line, 6), -45)), (8, at_level(line, -25)), seconds=11)
    television, visitor = room.judge(4, 6), room.judge(8, 10)
    assert (television.near, television.stands_out, visitor.near) == (False, False, True)
    assert room.is_drowned(np.arange(10.1, 10.4, 0.04)).all()
    assert room.is_drowned(np.arange(8.1, 9.9, 0.04)).mean() < 0.4
    assert not room.is_drowned(np.arange(4, 6, 0.04)).any()


def test_a_voice_far_fainter_than_the_last_visitors_is_someone_elses(line):
    room = listen((2, at_level(line, -20)), (7, at_level(line, -40)), seconds=10)
    assert room.judge(7, 9).near
    room.remember(2, 4, room.judge(2, 4))
    assert not room.judge(7, 9).near
