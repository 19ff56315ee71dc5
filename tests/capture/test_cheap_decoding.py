"""Decoding saves work, and gives the same frames and sound to whoever looks."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import InputError
from edge_emotion.capture.files.batching import BATCH_PIXELS, in_batches, joined
from edge_emotion.capture.files.conversion import to_samples
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.files.messages import Header, RawPicture, RawSound
from edge_emotion.pipeline.scheduler import turn_number
from tests.support.media import write_video

EVEN_TIMES = np.arange(60) / 30
UNEVEN_TIMES = np.cumsum(np.random.default_rng(0).choice([0.02, 0.033, 0.1], 60, p=[0.4, 0.5, 0.1]))


def frames_of(path, **options):
    with MediaFile(path, **options) as file:
        frames = list(file)
        assert file.damage is None
    return frames


@pytest.mark.parametrize("ending", ["mp4", "mkv"])
@pytest.mark.parametrize("times", [EVEN_TIMES, UNEVEN_TIMES], ids=["even", "uneven"])
def test_only_frames_that_are_not_the_first_of_their_turn_are_left_undecoded(smile, tmp_path, ending, times):
    pictures = [np.roll(smile[::4, ::4], step, 1) for step in range(len(times))]
    path = write_video(tmp_path / f"clip.{ending}", pictures, list(times), preset="veryfast")
    turn_of = partial(turn_number, rate_hz=15)
    whole = frames_of(path)
    cheap = frames_of(path, turn_of=turn_of, batched=True)
    assert [frame.time for frame in cheap] == [frame.time for frame in whole]
    left_out = [index for index, frame in enumerate(whole) if not np.array_equal(frame.grey(), cheap[index].grey())]
    assert len(left_out) > 5
    assert all(turn_of(whole[index].time) == turn_of(whole[index - 1].time) for index in left_out)


@given(st.lists(st.tuples(st.integers(1, 2000), st.sampled_from([0, 0, 0, 0.3])), min_size=1), st.booleans())
def test_joined_blocks_hold_the_same_samples_at_the_same_times(lengths_and_gaps, planar):
    blocks = []
    time = 0.0
    for length, gap in lengths_and_gaps:
        time += gap
        samples = np.random.default_rng(length).integers(-999, 999, (length, 2), np.int16)
        planes = [part.tobytes() + b"padding!" for part in (samples.T if planar else [samples])]
        blocks.append(RawSound(planes, time, "s16", 2, length, 16_000))
        time += length / 16_000

    def timed_samples(blocks):
        return np.concatenate([np.c_[each.time + np.arange(each.length) / 16_000, to_samples(each)] for each in blocks])

    assert np.allclose(timed_samples(joined(blocks)), timed_samples(blocks), rtol=0, atol=1e-6)


def test_short_blocks_are_joined_but_not_across_a_change_of_rate():
    blocks = [RawSound([bytes(640)], index / 50, "s16", 1, 320, 16_000) for index in range(7)]
    blocks.append(RawSound([bytes(640)], 7 / 50, "s16", 1, 320, 8_000))
    assert [block.length for block in joined(blocks)] == [1600, 640, 320]


def test_a_batch_holds_few_large_pictures_and_an_error_comes_after_them():
    decoded = []

    def decode():
        yield Header(True, False)
        for index in range(5):
            decoded.append(index)
            yield RawPicture([], index, "yuv420p", BATCH_PIXELS // 2000, 1000, 1)
        raise InputError("Too large.")

    ahead = []
    with pytest.raises(InputError, match="Too large"):
        for _ in in_batches(decode()):
            ahead.append(len(decoded))
    assert ahead == [0, 2, 2, 4, 4, 5]
