"""A sound without words is one event, for the person who made it."""

from dataclasses import replace

from edge_emotion import TimedSound
from edge_emotion.results import Speaker, SpeechResult
from edge_emotion.settings import Settings
from edge_emotion.tracking.summary import FileSummary
from tests.support.results import of_type
from tests.support.script import evidence, face, play, speech, syllables


def laugh(time, spoken=False):
    return replace(speech(time, evidence("happy")), sound="laugh", spoken=spoken)


def laughing(time):
    return laugh(time) if 2 <= time < 5 else None


def sounds(events):
    return [(event.time, event.id, event.name) for event in of_type(events, "sound")]


def test_a_laugh_goes_once_to_the_one_face_in_view_and_is_evidence_but_not_speech():
    events, readings = play(8, lambda time: [face()], laughing)
    assert sounds(events) == [(2.0, "p1", "laugh")]
    (person,) = readings[45]
    assert (person.voice.label, person.speaking) == ("happy", False)


def test_a_breath_does_not_split_a_laugh_and_a_long_pause_does():
    events, _ = play(12, lambda time: [face()], lambda time: laugh(time) if int(time) in (1, 3, 9) else None)
    assert [time for time, _, _ in sounds(events)] == [1.0, 9.0]


def test_of_two_faces_the_one_that_smiles_has_laughed():
    events, _ = play(6, lambda time: [face(0.1), face(0.7, evidence("happy"))], laughing)
    assert sounds(events) == [(2.0, "p2", "laugh")]


def test_a_laugh_that_fits_neither_of_two_faces_is_someone_unseen():
    events, readings = play(6, lambda time: [face(0.1), face(0.7)], laughing)
    assert sounds(events) == [(2.0, "p3", "laugh")]
    assert readings[30][2].box is None


def test_a_laugh_with_nobody_in_view_comes_after_an_enter():
    events, _ = play(4, voice=laughing)
    assert [(event.type, event.id) for event in events] == [("enter", "p1"), ("sound", "p1")]


def test_someone_unseen_who_talks_and_then_laughs_keeps_the_laugh_from_a_still_face():
    events, _ = play(6, lambda time: [face()], lambda time: speech(time) if time < 4 else laugh(time))
    assert sounds(events) == [(4.0, "p2", "laugh")]


def test_a_laugh_within_speech_is_the_speakers_though_another_smiles():
    def faces(time):
        return [face(0.1, evidence("happy")), face(0.7, mouth=0.05 * syllables(time))]

    events, _ = play(6, faces, lambda time: speech(time) if time < 4 else laugh(time, spoken=True))
    assert sounds(events) == [(4.0, "p2", "laugh")]


def test_a_summary_lists_each_sound_once():
    fold = FileSummary()
    for turn in (*range(5, 15), *range(35, 40)):
        fold.take(SpeechResult(turn / 5, Speaker(), laugh(turn / 5)))
    summary = fold.summary("clip", "no_speech", Settings())
    assert summary.sounds == (TimedSound(1.0, "laugh"), TimedSound(7.0, "laugh"))
    assert summary.to_dict()["sounds"][0] == {"time": 1.0, "name": "laugh"}
