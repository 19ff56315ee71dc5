"""Sound as faulty microphones and recorders give it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import Recognizer, analyze
from edge_emotion.capture.conditioning import MonoResampler
from edge_emotion.capture.dead_input import check_sound
from tests.support.media import write_sound
from tests.support.results import of_type

RATE = 16_000


def past_clipping(samples, decibels):
    return np.clip(samples / np.abs(samples).max() * 10 ** (decibels / 20), -1, 1)


@given(st.floats(-1, 1), st.booleans(), st.integers(160, 8000))
def test_a_channel_that_is_stuck_at_any_value_is_left_out_of_the_mix(value, is_first, block):
    voice = (0.01 * np.sin(np.arange(RATE) / 5)).astype(np.float32)
    stereo = np.c_[voice, np.full_like(voice, value)][:, :: -1 if is_first else 1]
    resampler = MonoResampler(RATE, 2, RATE)
    mixed = np.concatenate([resampler(stereo[start : start + block]) for start in range(0, RATE, block)])
    assert np.allclose(mixed, voice, atol=1e-6)


def test_speech_beside_a_stuck_channel_reads_as_it_does_alone(speech, tmp_path):
    alone = analyze(write_sound(tmp_path / "mono.wav", speech))
    beside = analyze(write_sound(tmp_path / "stereo.wav", np.c_[speech, np.full_like(speech, 0.2)]))
    assert alone.scores is not None
    assert beside.scores == pytest.approx(alone.scores, abs=0.02)


def test_a_microphone_that_is_stuck_is_silent():
    assert check_sound(np.full((800, 2), (0.2, -0.1))) == "silent"
    assert check_sound(np.c_[np.full(800, 0.2), np.arange(800) % 2 * 1e-4]) is None


@pytest.mark.parametrize(("ending", "codec", "volume"), [("wav", "pcm_s16le", 1), ("ogg", "libopus", 0.3)])
def test_a_clipped_recording_has_a_warning_even_if_it_was_turned_down_and_compressed(
    speech, tmp_path, ending, codec, volume
):
    path = write_sound(tmp_path / f"a.{ending}", volume * past_clipping(speech, 24), codec, 48_000)
    assert "clipped" in analyze(path).warning


def test_clipping_is_one_status_that_ends_when_the_gain_is_turned_down(speech):
    loud = past_clipping(speech, 0)
    with Recognizer() as recognizer:
        for number, samples in enumerate([loud, past_clipping(speech, 24), loud, loud, loud]):
            recognizer.push_audio(samples, RATE, 5.0 * number)
    clipped, ok = of_type(recognizer.poll(), "status")
    assert (clipped.source, clipped.state, ok.state) == ("microphone", "clipped", "ok")
    assert 5 < clipped.time < 8
