import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.capture.conditioning import MonoResampler
from edge_emotion.perception.face.preprocess import DETECTOR_SIDE, Region, crop, face_region, pyramid, standardize
from edge_emotion.perception.voice.features import log_mel, mel_power
from edge_emotion.perception.voice.timeline import SoundTimeline

regions = st.builds(Region, st.floats(180, 220), st.floats(180, 220), st.floats(40, 200), st.floats(-1.5, 1.5))
UPRIGHT_FACE = np.array([[0.319, 0.381], [0.681, 0.381], [0.5, 0.583], [0.36, 0.756], [0.64, 0.756]]) - 0.5


@given(regions)
def test_a_crop_shows_a_point_where_the_region_says_it_is(region):
    point = region.to_picture(np.array([0.2, -0.1]))
    y, x = np.mgrid[:400, :400] + 0.5
    spot = (255 * np.exp(-((x - point[0]) ** 2 + (y - point[1]) ** 2) / (0.07 * region.side) ** 2)).astype(np.uint8)
    moments = cv2.moments(crop(spot, region, 48))
    found = (np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5) / 48 - 0.5
    assert found == pytest.approx(region.from_picture(point), abs=0.003)


@given(regions)
def test_the_mean_training_face_is_framed_as_its_crop_was(region):
    framed = face_region(region.to_picture(UPRIGHT_FACE))
    assert (framed.x, framed.y, framed.side) == pytest.approx((region.x, region.y, region.side), abs=0.01 * region.side)
    assert framed.angle == pytest.approx(region.angle, abs=1e-6)


@given(st.integers(1, 2000), st.integers(1, 2000))
def test_both_copies_of_any_picture_fit_the_detector_apart(width, height):
    _, (large, small) = pyramid(np.zeros((height, width), np.uint8))
    assert max(small.left + small.width, small.top + small.height, large.width, large.height) <= DETECTOR_SIDE
    assert small.left > large.width or small.top > large.height


def test_gain_does_not_reach_the_voice_model(speech):
    assert log_mel(mel_power(speech / 100)) == pytest.approx(log_mel(mel_power(speech)), abs=1e-3)


@pytest.mark.parametrize("block", [37, 160, 1000, 16_000])
def test_the_live_window_is_what_training_computes_from_the_whole_clip(speech, block):
    timeline = SoundTimeline()
    for start in range(0, len(speech), block):
        timeline.write(speech[start : start + block, None], 16_000, start / 16_000)
        timeline.window(start / 16_000)
    assert timeline.window(5.0)[0] == pytest.approx(mel_power(speech)[-288:], rel=1e-3, abs=1e-12)


def test_no_window_spans_a_gap(speech):
    timeline = SoundTimeline()
    timeline.write(speech[16_000:32_000, None], 16_000, 0)
    timeline.write(np.zeros((8000, 1), np.float32), 16_000, 1.5)
    assert not timeline.window(2.0)[0].any()


@given(st.integers(0, 255), st.integers(0, 255), st.integers(1, 47))
def test_a_standard_picture_is_in_deviations_from_its_mean_and_cut_off_at_four(wall, spot, size):
    grey = np.full((48, 48), wall, np.uint8)
    grey[:size, :size] = spot
    expected = ((grey - grey.mean()) / (grey.std() + 4)).clip(-4, 4)
    assert np.allclose(standardize(grey), expected[None], atol=1e-4)


@pytest.mark.parametrize(("gain", "mixed"), [(0.5, 0.75), (0.0, 1.0), (-0.9, 1.0)], ids=["live", "dead", "inverted"])
def test_a_dead_or_inverted_channel_is_left_out_of_the_mix(speech, gain, mixed):
    stereo = np.stack([gain * speech, speech], 1)
    assert np.allclose(MonoResampler(16_000, 2, 16_000)(stereo), mixed * speech, atol=1e-6)
