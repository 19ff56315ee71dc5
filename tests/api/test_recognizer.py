import threading
from collections import Counter

import cv2
import numpy as np
import pytest
import soxr

from edge_emotion import InputError, Recognizer
from edge_emotion.runtime.bundle import Model
from tests.support.results import of_type, people, timeless


def watch(frames, **settings):
    recognizer = Recognizer(**settings)
    for index, frame in enumerate(frames):
        recognizer.push_frame(frame, time=index / 10)
    return recognizer.poll()


def listen(samples, rate=16_000, block=1600):
    recognizer = Recognizer()
    for start in range(0, len(samples), block):
        recognizer.push_audio(samples[start : start + block], sample_rate=rate, time=start / rate)
    return recognizer.poll()


@pytest.fixture
def model_runs(monkeypatch):
    """How often each model ran, by the width of its input."""
    runs, call = Counter(), Model.__call__
    monkeypatch.setattr(Model, "__call__", lambda model, given: runs.update([given.shape[-1]]) or call(model, given))
    return runs


def test_a_host_with_its_own_clock_gets_ten_readings_a_second_from_zero(demo_frames, speech):
    threads, recognizer, events = threading.active_count(), Recognizer(), []
    loud = (soxr.resample(speech, 16_000, 48_000) * 32767).astype(np.int16)
    for index, frame in enumerate(demo_frames[:50]):
        recognizer.push_frame(frame, time=1.8e9 + index / 10)
        recognizer.push_audio(loud[4800 * index :][:4800], sample_rate=48_000, time=1.8e9 + index / 10)
        events += recognizer.poll()
    assert [reading.time for reading in of_type(events, "reading")] == [tick / 10 for tick in range(50)]
    assert {person.id for person in people(events)} == {"p1"}
    assert any(person.face and person.voice and person.speaking for person in people(events))
    assert threading.active_count() == threads


def test_the_size_of_the_blocks_of_sound_does_not_matter(speech):
    small, whole = people(listen(speech, block=320)), people(listen(speech, block=len(speech)))
    assert {person.box for person in whole} == {None}
    assert [person.label for person in small] == [person.label for person in whole]


def test_eight_faces_get_eight_ids_and_a_ninth_gets_none(smile):
    tile = cv2.resize(smile[80:, 170:530], (180, 200), interpolation=cv2.INTER_AREA)
    events = watch([np.tile(tile, (3, 3, 1))] * 10)
    assert len(of_type(events, "enter")) == 8
    assert {person.label for person in people(events)} == {"happy"}


def test_an_id_survives_a_covered_lens_and_a_new_frame_size(smile):
    events = watch([smile] * 10 + [np.zeros_like(smile)] * 12 + [smile] * 5 + [smile[::2, ::2]] * 10)
    assert [event.type for event in events if event.type not in ("reading", "attention")] == ["enter"]
    assert people(events)[-1].label == "happy"


def test_between_searches_the_box_follows_the_face(smile, model_runs):
    boxes = [person.box for person in people(watch([np.roll(smile, 8 * step, 1) for step in range(15)], detect_hz=0.1))]
    assert model_runs[320] == 1
    assert boxes[-1][0] - boxes[0][0] == pytest.approx(14 * 8 / 640, abs=0.015)


def test_a_still_empty_room_and_a_hiss_hardly_run_a_model(model_runs):
    wall = np.tile(np.linspace(60, 200, 640, dtype=np.uint8), (480, 1))
    hiss = np.random.default_rng(0).normal(0, 0.01, 160_000)
    assert people(watch([wall] * 100) + listen(hiss) + listen(np.zeros(160_000))) == []
    assert sum(model_runs.values()) <= 12


def test_a_dark_face_weighs_less_against_the_voice(demo_frames, speech):
    def face_weight(frames):
        recognizer = Recognizer()
        for index, frame in enumerate(frames):
            recognizer.push_audio(speech[1600 * index :][:1600], 16_000, index / 10)
            recognizer.push_frame(frame, index / 10)
        return np.mean([each.face.weight for each in people(recognizer.poll()) if each.face and each.voice])

    assert face_weight(frame // 40 for frame in demo_frames[:40]) < face_weight(demo_frames[:40]) - 0.05


@pytest.mark.parametrize(
    "frame",
    [
        None,
        [[0]],
        np.zeros(9, np.uint8),
        np.zeros((3, 48, 64), np.uint8),
        np.zeros((0, 0, 3), np.uint8),
        np.zeros((48, 64, 3)),
    ],
)
def test_a_wrong_frame_is_refused(frame):
    with pytest.raises(InputError, match=r"shape \(height, width, 3\)"):
        Recognizer().push_frame(frame, 0)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000, 3), (5000, 2, 4), (48, 64, 1)])
def test_a_frame_of_any_other_shape_is_read(shape):
    assert len(watch([np.zeros(shape, np.uint8)] * 2)) == 2


@pytest.mark.parametrize(
    ("samples", "rate"),
    [
        (b"\0\0", 16_000),
        (np.zeros((2, 480)), 16_000),
        (np.zeros(9, complex), 16_000),
        (np.zeros(9), 16),
        (np.zeros(9), "16000"),
    ],
)
def test_wrong_sound_is_refused(samples, rate):
    with pytest.raises(InputError):
        Recognizer().push_audio(samples, rate, 0)


def test_nan_samples_are_one_status_and_spoil_nothing(speech):
    broken = speech.copy()
    broken[:3000:7], broken[5] = np.nan, np.inf
    events = listen(broken)
    assert [status.state for status in of_type(events, "status")] == ["bad_samples"]
    assert people(events)[-5].label == people(listen(speech))[-5].label
    assert np.isnan(broken[0]), "the caller's array is left alone"


@pytest.mark.parametrize("time", [0.05, float("nan"), float("inf"), None])
def test_a_bad_time_is_refused_and_loses_nothing(smile, time):
    recognizer = Recognizer()
    for index in range(6):
        recognizer.push_frame(smile, index / 10)
        if index == 2:
            with pytest.raises(InputError, match=r"time\.monotonic"):
                recognizer.push_frame(smile, time)
    assert timeless(recognizer.poll()) == timeless(watch([smile] * 6))


def test_after_a_long_pause_the_person_has_left(smile):
    recognizer = Recognizer()
    for time in (0, 0.1, 86_400, 86_400.1, 86_400.2):
        recognizer.push_frame(smile, time)
    events = recognizer.poll()
    assert [(each.type, each.id) for each in events if each.type not in ("reading", "attention")] == [
        ("enter", "p1"),
        ("visit", "p1"),
        ("leave", "p1"),
        ("enter", "p2"),
    ]
    assert len(events) < 100


def test_a_host_that_never_polls_is_told_what_it_lost():
    recognizer = Recognizer()
    for time in range(0, 1100, 20):
        recognizer.push_frame(np.zeros((8, 8), np.uint8), time)
    told, *events = recognizer.poll()
    assert (told.dropped, len(events), events[-1].time) == (801, 10_000, 1080)


def test_integer_samples_that_were_cast_to_float_get_a_status(speech):
    assert "full scale" in of_type(listen(speech * 32768), "status")[0].message
