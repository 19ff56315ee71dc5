"""A cue follows its measurement, and the sentence gives only the cues that support the label."""

import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

import edge_emotion
from edge_emotion import Recognizer
from edge_emotion.events import LABELS, Cue
from edge_emotion.evidence import UNITS
from edge_emotion.perception.voice.prosody import contour
from edge_emotion.runtime.bundle import shipped_folder
from edge_emotion.tracking.explanation import explained
from edge_emotion.tracking.fusion import fuse, result_fields, top_label
from edge_emotion.tracking.movement import face_cues
from edge_emotion.tracking.prosody import ProsodyBaseline, prosody
from tests.support.media import write_sound
from tests.support.results import people
from tests.support.script import evidence, face, play


def seen(frame, **settings):
    recognizer = Recognizer(explain=True, **settings)
    for tick in range(5):
        recognizer.push_frame(frame, tick / 10)
    return people(recognizer.poll())[-1]


def names(result):
    return {cue.name for cue in result.cues}


def test_the_units_follow_the_picture(neutral, smile, demo_frames):
    assert "AU12" in names(seen(smile)) - names(seen(neutral)) - names(seen(demo_frames[93]))
    assert {"AU01", "AU05"} <= names(seen(demo_frames[93])) - names(seen(neutral))
    assert seen(smile).explanation.startswith("Happy: ")


def test_a_bundle_that_gives_the_wrong_label_gives_the_same_cues(smile, tmp_path):
    bundle = shutil.copytree(shipped_folder(), tmp_path / "models")
    manifest = json.loads((bundle / "manifest.json").read_text())
    manifest["models"]["expression"]["calibration"]["bias"][LABELS.index("sad")] = 50
    del manifest["models"]["units"]  # As in a bundle from before there was one.
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    wrong = seen(smile, models=bundle)
    assert (wrong.label, wrong.cues) == ("sad", seen(smile).cues)


def test_without_explain_the_head_is_not_loaded_and_the_json_has_no_trace_of_it(smile, tmp_path):
    bundle = shutil.copytree(shipped_folder(), tmp_path / "models", ignore=shutil.ignore_patterns("units.*"))
    cv2.imwrite(str(tmp_path / "a.png"), smile)
    off, on = (
        edge_emotion.analyze(tmp_path / "a.png", models=bundle),
        edge_emotion.analyze(tmp_path / "a.png", explain=True),
    )
    assert on.to_dict().keys() - off.to_dict().keys() == {"cues", "explanation"}
    unexplained = tuple(replace(person, cues=None, explanation=None) for person in on.people)
    assert off == replace(on, cues=None, explanation=None, people=unexplained)
    assert "cues" not in json.dumps(off.to_dict())


def vowels(hertz=150.0, swing=1.0, gain=0.05, rate=4.0, pausing=False, seconds=2.4):
    """A buzz with syllables, whose pitch swings by this many semitones."""
    time = np.arange(round(16_000 * seconds)) / 16_000
    phase = 2 * np.pi * np.cumsum(hertz * 2 ** (swing / 12 * np.sin(2 * np.pi * time / 1.2))) / 16_000
    loud = (0.6 - 0.4 * np.cos(2 * np.pi * rate * time)) * (time % 1 < 0.5 if pausing else 1)
    return (gain * loud * sum(np.sin(k * phase) / k for k in range(1, 6))).astype(np.float32)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "much as before"),
        ({"hertz": 200}, "higher"),
        ({"hertz": 110}, "lower"),
        ({"swing": 5}, "more varied in pitch"),
        ({"gain": 0.15}, "louder"),
        ({"gain": 0.02}, "softer"),
        ({"rate": 6.5}, "faster"),
        ({"rate": 2.0}, "slower"),
        ({"pausing": True}, "more broken by pauses"),
    ],
)
def test_each_voice_cue_follows_its_own_measurement_alone(change, expected):
    samples, baseline = np.r_[vowels(seconds=4.8), vowels(**change)], ProsodyBaseline()
    for start in range(0, len(samples), 9600):
        baseline.add(contour(samples[start : start + 9600 + 322], start / 16_000))
    assert [cue.text for cue in baseline.cues(7.2) if cue.name != "pitch_hz"] == [expected]


@given(st.floats(80, 550))
def test_the_pitch_of_a_buzz_is_found_to_a_fifth_of_a_semitone(hertz):
    assert prosody([contour(vowels(hertz, swing=0, seconds=0.4))]).hertz == pytest.approx(hertz, rel=0.012)


def test_the_pitch_of_speech_is_praats(speech):
    pytest.importorskip("parselmouth")
    from tools.scoring.cues import praat_pitch

    ours = contour(speech)
    apart = np.abs(12 * np.log2(ours.pitch / praat_pitch(speech, ours)))
    assert np.sum(apart < 1) > max(0.95 * np.isfinite(apart).sum(), 80)


def test_speech_that_is_played_higher_and_louder_is_called_so(speech, tmp_path):
    quiet = 0.25 * speech[10_000:]
    file = write_sound(tmp_path / "a.wav", np.r_[quiet, 3 * soxr.resample(np.tile(quiet, 2), 4, 3)[:80_000]])
    summary, live = (
        edge_emotion.analyze(file, explain=True),
        people(list(edge_emotion.stream(input=file, explain=True))),
    )
    for results in ([summary], live):
        assert any({"higher", "louder"} <= {cue.text for cue in each.cues} for each in results)
        assert not any("face" in each.explanation or "words" in each.explanation for each in results)
    assert all(names(person) <= {"pitch_hz"} for person in live[:15]), "there was no before"


CUES = (
    Cue("face", "AU12", "lip corners raised", 2),
    Cue("voice", "pitch", "higher", 4),
    Cue("words", "word", "x", None),
)
ANY = st.none() | st.builds(evidence, st.sampled_from(LABELS), st.floats(0.15, 1), st.floats(0, 1))


def explain(*channels, cues=CUES):
    fused = fuse(*channels)
    label = fused and top_label(fused.scores, fused.quality, 0.35)
    return explained(result_fields(fused, label, "no_evidence", 0.35), fused, cues, 0.35)


@given(ANY, ANY, ANY, st.sampled_from([(), CUES]))
def test_a_missing_channel_is_never_mentioned_and_a_conflict_always_is(seen_face, voice, words, cues):
    result = explain(seen_face, voice, words, cues=cues)
    text = result["explanation"]
    for name, signs in {"face": ("face", "lip"), "voice": ("voice", "speech"), "words": ("words", '"x"')}.items():
        assert result[name] or not any(sign in text for sign in signs)
        assert any(cue.channel == name for cue in result["cues"]) == bool(result[name] and cues)
    assert ("disagree" in text) == result["conflict"]
    assert text.startswith(f"{(result['label'] or 'no label').capitalize()}: ")


@pytest.mark.parametrize(
    ("channels", "expected"),
    [
        ((evidence("happy"), evidence("happy")), "Happy: lip corners raised; the voice is higher than before."),
        ((evidence("happy"), evidence("sad")), "The channels disagree: the face looks happy and the voice sounds sad."),
        ((evidence("sad", 0.3, fear=0.28), None), "no score reaches 35%, and the best are sad at 30% and fear at 28%"),
        ((evidence(quality=0.05), None), "No label: the face is too small"),
        ((None, None), "No label: nobody is seen or heard."),
    ],
)
def test_the_sentence_says_why(channels, expected):
    assert expected in explain(*channels)["explanation"]


CRYING = tuple(Cue("face", unit, UNITS[unit], 1.5) for unit in ("AU07", "AU12", "AU06", "AU01"))


@pytest.mark.parametrize(
    ("label", "cues", "expected"),
    [
        ("sad", CRYING, "Sad: inner brows raised."),
        ("sad", CRYING[:3], "Sad: the face looks sad."),
        ("happy", CRYING, "Happy: lip corners raised and cheeks lifted."),
        ("angry", face_cues(np.zeros(len(UNITS))), "Angry: the face looks angry."),
        ("neutral", face_cues(np.zeros(len(UNITS))), "Neutral: no measured movement of the face stands out."),
    ],
)
def test_only_cues_that_support_the_label_are_given_as_reasons_and_all_stay_in_the_list(label, cues, expected):
    result = explain(evidence(label), None, cues=cues)
    assert (result["explanation"], result["cues"]) == (expected, cues)


def test_a_change_in_the_voice_is_a_reason_only_in_the_direction_that_fits():
    cues = (Cue("voice", "pitch", "higher", 4), Cue("voice", "loudness", "softer", -6))
    assert explain(None, evidence("sad"), cues=cues)["explanation"] == "Sad: the voice is softer than before."


def brow_cues(brows, label):
    """The names of the cues in each reading, of a face whose AU04 and label are functions of time."""

    def faces(time):
        units = np.array([brows(time) if unit == "AU04" else 0.0 for unit in UNITS])
        return [replace(face(shows=evidence(label(time))), units=units)]

    return [names(person) for (person,) in play(6, faces, explain=True)[1]]


def test_brows_that_sit_low_at_rest_are_not_lowered():
    cues = brow_cues(lambda time: 1.2, lambda time: "neutral")
    assert (cues[0], cues[-1]) == ({"AU04"}, {"at_rest"})


def test_high_brows_are_lowered_before_they_are_as_low_as_a_typical_face():
    cues = brow_cues(lambda time: -0.8 if time < 3 else 0.0, lambda time: "neutral" if time < 3 else "angry")
    assert (cues[25], cues[-1]) == ({"at_rest"}, {"AU04"})


@pytest.mark.parametrize(("strength", "label"), [(1.2, "angry"), (2.0, "neutral")])
def test_a_scowl_that_is_held_from_the_start_is_not_taken_for_the_resting_face(strength, label):
    assert brow_cues(lambda time: strength, lambda time: label)[-1] == {"AU04"}


def test_words_are_quoted_only_when_transcripts_may_leave():
    for transcripts in (False, True):
        recognizer = Recognizer(explain=True, transcripts=transcripts)
        recognizer.push_text("the lift is terrifying", 0.0)
        (person,) = people(recognizer.poll())
        assert ("terrifying" in person.explanation, "terrifying" in [cue.text for cue in person.cues]) == (
            transcripts,
        ) * 2
