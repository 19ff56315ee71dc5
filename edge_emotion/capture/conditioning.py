"""Whatever a source or a host program hands over, as the grey pictures and mono sound that we read."""

import math

import cv2
import numpy as np
import soxr

from edge_emotion.capture.packets import MAX_CHANNELS, check_picture_size, check_sample_rate
from edge_emotion.errors import InputError

MAX_ENLARGEMENT = 4
"""Correcting a picture's shape gives it at most this many times its pixels."""
OFFSET_TOLERANCE = 0.005
"""A channel's DC offset is taken out to within this, so sound that has none is left exactly as it is."""


def _describe(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} with shape {value.shape}"
    return "None" if value is None else f"a {type(value).__name__}"


def check_picture(picture: np.ndarray) -> None:
    valid = isinstance(picture, np.ndarray) and picture.dtype == np.uint8 and picture.size > 0
    if not valid or picture.ndim < 2 or picture.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(
            f"A frame must be a uint8 array of shape (height, width, 3) in BGR order, but it is {_describe(picture)}."
            " Pass what OpenCV's read() returns on success; grey (height, width) and BGRA work too."
        )
    check_picture_size(picture.shape[1], picture.shape[0])


def to_grey(picture: np.ndarray) -> np.ndarray:
    """A BGR, BGRA or grey picture as grey."""
    if picture.shape[2:] in ((), (1,)):
        return np.ascontiguousarray(picture.reshape(picture.shape[:2]))
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def rotated(picture: np.ndarray, degrees: int) -> np.ndarray:
    """The picture turned clockwise by 0, 90, 180 or 270 degrees."""
    turns = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
    return cv2.rotate(picture, turns[degrees]) if degrees else picture


def with_aspect(picture: np.ndarray, aspect: float | None) -> np.ndarray:
    """The picture stretched until its width is `aspect` times its height. None leaves it as it is."""
    height, width = picture.shape[:2]
    if aspect is None or abs(width - aspect * height) < 1:
        return picture
    stretch = max(aspect * height / width, width / (aspect * height))
    pixels = width * height * min(stretch, MAX_ENLARGEMENT)
    size = (max(round(math.sqrt(pixels * aspect)), 1), max(round(math.sqrt(pixels / aspect)), 1))
    return cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)


def check_samples(samples: np.ndarray) -> None:
    valid = isinstance(samples, np.ndarray) and samples.ndim in (1, 2)
    valid = valid and (samples.dtype.kind == "f" or samples.dtype in (np.int16, np.int32, np.uint8))
    if not valid or (samples.ndim == 2 and not 1 <= samples.shape[1] <= MAX_CHANNELS):
        raise InputError(
            "Samples must be a float, int16, int32 or uint8 array of shape (samples,) or (samples, channels), with"
            f" {MAX_CHANNELS} channels at most, but they are {_describe(samples)}. Convert or transpose them."
        )


def to_float(samples: np.ndarray) -> np.ndarray:
    """Samples as float32 (samples, channels), with full scale at 1."""
    rows = samples[:, None] if samples.ndim == 1 else samples
    if samples.dtype == np.float32:
        return np.array(rows)  # A copy, since `replace_bad_samples` works in place.
    with np.errstate(over="ignore"):
        scaled = rows.astype(np.float32)
    if samples.dtype == np.uint8:
        return (scaled - 128) / 128
    return scaled if samples.dtype.kind == "f" else scaled / np.float32(np.iinfo(samples.dtype).max + 1)


def replace_bad_samples(samples: np.ndarray) -> str | None:
    """Silence, in place, samples that are no sound: NaN, infinite or absurd. Say what is wrong, if anything."""
    if np.abs(samples).max(initial=0) <= 16:
        return None
    broken = ~(np.abs(samples) <= 2**16)
    samples[broken] = 0
    if broken.any():
        return "The sound holds NaN or infinite samples, which were read as silence. Check its source."
    return "The sound is far above full scale, so its level is wrong. Scale float samples to run from -1 to 1."


class MonoResampler:
    """One unbroken run of float samples, as mono at another rate."""

    def __init__(self, sample_rate: int, channels: int, output_rate: int) -> None:
        check_sample_rate(sample_rate)
        self.format = (sample_rate, channels)
        self._weight = 0.0
        self._means = np.zeros(channels, np.float32)
        """Each channel's mean over the last seconds, which hold `_weight` samples."""
        self._offsets = np.zeros(channels, np.float32)
        self._products = np.zeros((channels, channels), np.float32)
        self._stream = None if sample_rate == output_rate else soxr.ResampleStream(sample_rate, output_rate, 1)

    def __call__(self, samples: np.ndarray, last: bool = False) -> np.ndarray:
        decay = 0.5 ** (len(samples) / self.format[0])
        channels = np.ascontiguousarray(samples.T)  # numpy is many times quicker along rows.
        self._follow_offsets(channels, decay)
        shares = self._channel_shares(channels, decay)
        mono = np.dot(shares, channels) - self._offsets @ shares
        return self._stream.resample_chunk(mono, last) if self._stream else mono

    def _follow_offsets(self, channels: np.ndarray, decay: float) -> None:
        if length := channels.shape[1]:
            self._weight = decay * self._weight + length
            self._means += (channels.sum(1) - length * self._means) / self._weight
            np.copyto(self._offsets, self._means, where=np.abs(self._means - self._offsets) > OFFSET_TOLERANCE)

    def _channel_shares(self, channels: np.ndarray, decay: float) -> np.ndarray:
        """Each channel's share of the mix. One that is dead, stuck or wired against the loudest gets none."""
        if len(channels) == 1:
            return np.ones(1, np.float32)
        centred = channels - self._means[:, None]
        self._products *= decay
        self._products += centred @ centred.T
        products = self._products.tolist()  # On so few numbers, numpy's calls cost more than the sums.
        energies = [row[channel] for channel, row in enumerate(products)]
        most = max(energies)
        with_loudest = products[energies.index(most)]
        used = [
            energy >= 0.01 * most and product >= -0.5 * most
            for energy, product in zip(energies, with_loudest, strict=True)
        ]
        return np.array([each / max(sum(used), 1) for each in used], np.float32)
