"""Whom a file's summary is of. Scripted evidence goes through the tracker, and its results into the fold."""

import pytest

from edge_emotion.events import Reading
from edge_emotion.pipeline.details import Details
from edge_emotion.settings import Settings
from edge_emotion.tracking.summary import MAX_DEPARTED, FileSummary
from edge_emotion.tracking.tracker import Tracker
from tests.support.script import Ears, evidence, face, speech, syllables


def folded(seconds, faces=lambda time: [], voice=lambda time: None, **settings):
    tracker = Tracker(Settings(**settings))
    details = Details(Settings(), None)
    ears = Ears(tracker)
    fold = FileSummary()
    for tick in range(round(10 * seconds)):
        time = tick / 10
        sightings = faces(time)
        details.see(time, tracker.see(time, sightings), sightings, [None] * len(sightings))
        if tick % 2 == 0:
            for turn in ears.hear(time, voice(time), last=tick >= round(10 * seconds) - 2):
                details.end_turn(turn)
        events, people = tracker.update(time)
        for result in (*events, *details.completed_by(Reading(time, 0.0, people, None, None, 0), [])):
            fold.take(result)
    for result in details.finish():
        fold.take(result)
    return fold


def summary_of(*script, **settings):
    return folded(*script, **settings).summary("clip", "no_evidence", Settings())


def angry_voice(time):
    return speech(time, evidence("angry"))


def test_of_two_faces_it_is_of_the_one_who_speaks_and_of_that_face_alone():
    def faces(time):
        return [face(0.1, evidence("happy")), face(0.7, evidence("angry"), mouth=0.05 * syllables(time))]

    summary = summary_of(6, faces, lambda time: angry_voice(time) if time > 2 else None)
    assert (summary.faces, summary.label, summary.voice.label) == (2, "angry", "angry")
    assert summary.face.scores["angry"] == pytest.approx(0.9)


def test_the_voice_of_another_face_is_left_out():
    def faces(time):
        visitor = [face(0.7, mouth=0.05 * syllables(time))] if 2 <= time < 7 else []
        return [face(0.1, evidence("happy")), *visitor]

    summary = summary_of(15, faces, lambda time: angry_voice(time) if 3 <= time < 6 else None)
    assert (summary.label, summary.voice) == ("happy", None)


@pytest.mark.parametrize(
    ("seconds", "face_from", "speech_until"),
    [(5, 0, 4), (0.8, 0, 1), (8, 5, 3)],
    ids=["lips that do not follow", "the clip ends before a speaker is chosen", "the face comes later"],
)
def test_a_voice_that_is_given_to_no_face_stays_in_the_summary(seconds, face_from, speech_until):
    summary = summary_of(
        seconds,
        lambda time: [face()] if time >= face_from else [],
        lambda time: angry_voice(time) if time < speech_until else None,
    )
    assert (summary.face.label, summary.voice.label) == ("neutral", "angry")


def test_a_sound_file_is_summarized_whole_though_its_speaker_gets_new_ids():
    summary = summary_of(
        14,
        lambda time: [],
        lambda time: speech(time, evidence("sad" if time < 5 else "angry")) if 1 <= time % 10 < 3 else None,
    )
    assert summary.voice.scores["sad"] == pytest.approx(summary.voice.scores["angry"])


def test_a_crowd_that_passes_takes_bounded_memory_and_does_not_push_the_main_person_out():
    def faces(time):
        if time < 5:
            return [face(shows=evidence("happy"))]
        return [face(0.8)] if time % 2 >= 1.5 else []

    fold = folded(4 * MAX_DEPARTED, faces, leave_seconds=0.5)
    assert len(fold._people) in (MAX_DEPARTED, MAX_DEPARTED + 1)
    assert fold.summary("clip", "no_face", Settings()).label == "happy"
