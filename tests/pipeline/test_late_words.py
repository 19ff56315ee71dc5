"""Who gets words that come late, and what forgets them. The transcriber is scripted, so that the test sets its pace."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.pipeline.words import WordsModels
from edge_emotion.pipeline.worker_queue import MAX_WAITING
from edge_emotion.results import Speaker, WordsResult, events_in
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from tests.support.results import of_type, people

SAID = "I am so sad, I have lost everything"
SILENCE = np.zeros(16_000, np.float32)


class Room:
    """A live pipeline whose transcriber answers only when it is told to."""

    def __init__(self):
        settings, self._go = Settings(transcripts=True), threading.Event()
        models = WordsModels(settings, Bundle())
        models.transcriber, self.given, self.told, self.time = self, [], [], 0.0
        self.pipeline = Pipeline(replace(settings, words=True), words_models=models)
        self.began = threading.Event()

    def transcribe(self, samples, short=False):
        self.given.append(samples)
        self.began.set()
        self._go.wait(60)
        return SAID

    def play(self, samples, frames=()):
        events = []
        for index, start in enumerate(range(0, len(samples), 1600)):
            events += self.pipeline.push_audio(samples[start : start + 1600], 16_000, self.time)
            if frames:
                events += self.pipeline.push_frame(frames[min(index, len(frames) - 1)], self.time)
            self.time += 0.1
        return self._keep_words(events)

    def _keep_words(self, results):
        self.told += [each for each in results if isinstance(each, WordsResult)]
        return events_in(results)

    def answer(self):
        self._go.set()
        return self._keep_words(self.pipeline.flush())


@pytest.fixture
def room():
    yield (room := Room())
    room.answer()


def test_readings_go_on_and_an_unseen_speaker_stays_for_their_words(room, speech):
    before = room.play(np.r_[speech, np.tile(SILENCE, 8)])
    assert (len(of_type(before, "reading")) >= 128, of_type(before, "leave")) == (True, [])
    (person,) = people(room.answer())
    assert (person.id, person.box, person.label, person.words.label) == ("p1", None, "sad", "sad")
    (said,) = room.told
    assert (said.text, said.speaker, round(said.start), round(said.end)) == (SAID, Speaker("p1", seen=False), 1, 5)
    assert [event.id for event in of_type(room.play(np.tile(SILENCE, 5)), "leave")] == ["p1"]


def test_words_join_the_face_that_spoke_and_not_the_one_beside_it(room, speech, demo_frames, neutral):
    room.play(np.r_[speech, SILENCE], [np.hstack([neutral, frame]) for frame in demo_frames[:50]])
    assert [person.words is not None for person in sorted(people(room.answer()), key=lambda it: it.box)] == [
        False,
        True,
    ]


def test_the_words_of_someone_who_left_do_not_go_to_the_next(room, speech, demo_frames, neutral):
    room.play(speech, demo_frames)
    room.play(np.tile(SILENCE, 4), [np.zeros_like(neutral)])
    room.play(SILENCE, [neutral])
    events = room.answer()
    assert [(person.id, person.words) for person in people(events)] == [("p2", None)]
    assert [event.id for event in of_type(events, "transcript")] == ["p1"]


def test_forgetting_wipes_the_sound_and_the_words_in_flight(room, speech):
    room.play(np.r_[speech, SILENCE, speech, SILENCE, speech[:50_000]])
    assert room.began.wait(60)
    assert room.given[0].any()
    room.pipeline.pause()
    assert not room.given[0].any()
    assert (people(room.answer() + room.play(SILENCE)), room.told, len(room.given)) == ([], [], 1)


def test_a_gap_in_the_sound_ends_the_utterance_and_does_not_lose_it(room, speech):
    room.play(speech[:48_000])
    room.time += 0.5
    room.play(SILENCE)
    room.answer()
    assert [round(utterance.end) for utterance in room.told] == [3]


def test_a_transcriber_that_falls_behind_loses_the_oldest_and_says_so(room, speech):
    once = np.r_[speech[8_000:40_000], SILENCE, SILENCE[:8_000]]
    room.play(once)
    assert room.began.wait(60)
    events = room.play(np.tile(once, MAX_WAITING + 1)) + room.answer()
    assert [(each.state, each.dropped) for each in of_type(events, "status")] == [("overloaded", 1), ("ok", 1)]
    assert len(room.told) == MAX_WAITING + 1
