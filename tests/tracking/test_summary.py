"""Whom a file's summary is of. Scripted evidence goes through the tracker, and its results into the fold."""

import pytest

from edge_emotion.events import Reading
from edge_emotion.pipeline.details import Details
from edge_emotion.settings import Settings
from edge_emotion.tracking.summary import FileSummary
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
        details.see(time, tracker.see(time, sightings), sightings)
        if tick % 2 == 0:
            for turn in ears.hear(time, voice(time), last=tick >= round(10 * seconds) - 2):
                details.end_turn(turn)
        events, people = tracker.update(time)
        reading = Reading(time, 0.0, people, None, None, 0)
        for result in (*events, *details.completed_by(reading, []), reading):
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


def test_each_participant_is_summed_up_from_their_own_face_and_speech():
    def faces(time):
        lips = 0.05 * syllables(time)
        return [
            face(0.1, evidence("happy"), mouth=lips * (1 < time < 5)),
            face(0.7, evidence("angry"), lips * (6 < time < 8)),
        ]

    def voice(time):
        return speech(time, evidence("happy")) if 1 < time < 5 else angry_voice(time) if 6 < time < 8 else None

    fold = folded(10, faces, voice)
    woman, man = fold.participants(Settings())
    assert [(each.id, each.label, each.turns) for each in (woman, man)] == [("p1", "happy", 1), ("p2", "angry", 1)]
    assert (woman.speech_seconds, man.speech_seconds, man.seen_seconds) == pytest.approx((4, 2, 10), abs=0.3)
    assert (woman.shares["happy"], man.shares["angry"]) == (1, 1)
    assert fold.summary("clip", "no_evidence", Settings()).scores == woman.scores


def test_a_speaker_out_of_view_is_a_participant_and_stays_out_of_the_faces_summary():
    fold = folded(6, lambda time: [face()], lambda time: angry_voice(time) if 1 < time < 5 else None)
    summary = fold.summary("clip", "no_evidence", Settings())
    assert (summary.label, summary.voice) == ("neutral", None)
    assert [(each.label, each.seen_seconds > 0) for each in fold.participants(Settings())] == [
        ("neutral", True),
        ("angry", False),
    ]


def test_with_people_someone_who_returns_to_their_seat_is_the_same_participant():
    def faces(time):
        passer_by = [face(0.4)] if 1 < time < 2 else []
        return [face(0.1), *passer_by] if 3 < time < 10 else [face(0.1), face(0.7), *passer_by]

    assert [each.id for each in folded(12, faces).participants(Settings())] == ["p1", "p2", "p3", "p4"]
    seated = folded(12, faces, people=2).participants(Settings())
    assert [(each.id, round(each.seen_seconds)) for each in seated] == [("p1", 12), ("p2", 5)]


def test_with_people_a_voice_keeps_its_id_through_long_pauses():
    fold = folded(14, lambda time: [face()], lambda time: angry_voice(time) if 1 < time % 10 < 3 else None, people=2)
    assert [(each.id, each.turns) for each in fold.participants(Settings())] == [("p1", 0), ("p2", 2)]


def test_a_sound_file_is_summarized_whole_though_its_speaker_gets_new_ids():
    summary = summary_of(
        14,
        lambda time: [],
        lambda time: speech(time, evidence("sad" if time < 5 else "angry")) if 1 <= time % 10 < 3 else None,
    )
    assert summary.voice.scores["sad"] == pytest.approx(summary.voice.scores["angry"])


def test_a_crowd_that_passes_takes_bounded_memory_and_does_not_push_the_main_person_out(monkeypatch):
    monkeypatch.setattr("edge_emotion.tracking.summary.MAX_DEPARTED", 8)

    def faces(time):
        if time < 5:
            return [face(shows=evidence("happy"))]
        return [face(0.8)] if time % 2 >= 1.5 else []

    fold = folded(32, faces, leave_seconds=0.5)
    assert len(fold._people) in (8, 9)
    assert fold.summary("clip", "no_face", Settings()).label == "happy"
