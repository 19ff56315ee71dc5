"""How well each mouth in view follows the sound, at each delay that the sound may have."""

from array import array
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from edge_emotion.tracking.turns.speech_log import KEPT_STEPS, STEP_SECONDS, SpeechLog

LIPS_LEAD_STEPS = 1
"""Lips move about 40 ms before their sound."""
DELAY_STEPS = np.arange(-11, 12)
"""The delays of the sound that are tried: a little over 0.4 s either way."""
MARGIN_STEPS = 4
"""A mouth opens before speech and closes after it, so this much to either side is compared too."""
MAX_FRAME_GAP_SECONDS = 0.22
"""Syllables cannot be seen between frames that are further apart."""
SYLLABLE_STEPS = 9
"""What changes faster than an average over this many steps is taken as syllables."""
MOVING = 0.002
"""The size of syllables, as a share of the face's, that is halfway between a still mouth's jitter and clear speech."""
MAX_SECONDS = 4.0
"""A longer stretch is taken as no surer than this."""


class Mouth:
    """The recent motion of one mouth."""

    def __init__(self, history: Iterable[tuple[float, float]] = ()) -> None:
        """Each entry of the `history` is a time, and the gap between the lips then."""
        self._times = array("d")
        self._gaps = array("d")
        """numpy takes these in one copy, where it would convert a list number by number."""
        for time, gap in history:
            self._times.append(time)
            self._gaps.append(gap)

    def add(self, time: float, gap: float) -> None:
        if self._times and time <= self._times[-1]:
            return
        self._times.append(time)
        self._gaps.append(gap)
        while time - self._times[0] > KEPT_STEPS * STEP_SECONDS:
            del self._times[0]
            del self._gaps[0]

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gap between the lips at these times, and whether it was seen then."""
        if not self._times:
            return np.zeros(len(times)), np.zeros(len(times), bool)
        bounded = np.concatenate([[-np.inf], self._times, [np.inf]])
        seen_at = bounded[1:-1]
        frame_gaps = (bounded[1:] - bounded[:-1])[seen_at.searchsorted(times)]
        return np.interp(times, seen_at, self._gaps), frame_gaps <= MAX_FRAME_GAP_SECONDS


def lip_features(log: SpeechLog, mouths: Sequence[Mouth], spans: Sequence[tuple[int, int]]) -> np.ndarray:
    """The input of the model of lips: (spans, mouths, delays, features). A span is a first and a last step.

    All of them are 0 for a mouth that was not seen, which is then no evidence either way.
    """
    first = max(min(span[0] for span in spans) - MARGIN_STEPS, log.first)
    stop = min(max(span[1] for span in spans) + MARGIN_STEPS + 1, log.stop)
    in_span, spoken = np.zeros((2, stop - first, len(spans)))
    for index, (start, last) in enumerate(spans):
        in_span[max(start - MARGIN_STEPS - first, 0) : last + MARGIN_STEPS + 1 - first, index] = 1
        spoken[max(start - first, 0) : last + 1 - first, index] = 1

    lip_steps = np.arange(first - DELAY_STEPS[-1], stop - DELAY_STEPS[0]) - LIPS_LEAD_STEPS
    lip_times = (lip_steps + 0.5) * STEP_SECONDS
    measured = np.array([mouth.at(lip_times) for mouth in mouths])
    was_seen = measured[:, 1]
    gaps = _smoothed(measured[:, 0], 3)
    syllables = gaps - _smoothed(gaps, SYLLABLE_STEPS)
    motion = _smoothed(np.abs(syllables), 5)
    # Each moment is capped before the average, so that one twitch does not make a still mouth a moving one.
    series = np.array([was_seen, motion / (motion + MOVING), gaps, syllables]) * was_seen
    delayed = np.ascontiguousarray(np.lib.stride_tricks.sliding_window_view(series, stop - first, -1)[:, :, ::-1])
    opening = _smoothed(log.opening(first, stop)[None], 3)
    sounds = np.array([opening, opening - _smoothed(opening, SYLLABLE_STEPS)])

    seen = delayed[0]
    count = seen @ in_span
    whole, quick = _correlations(delayed[2:], sounds, seen, in_span, count)
    spoken_count, moved = delayed[:2] @ spoken
    moving = moved / np.maximum(spoken_count, 1)
    terms = np.array([np.ones(moving.shape), moving, moving**2, whole, quick, whole * moving, quick * moving])
    seconds = np.minimum(count * STEP_SECONDS, MAX_SECONDS)
    features = np.concatenate([terms * np.sqrt(seconds), terms[:3] * np.minimum(seconds, 1.0)])
    return features.transpose(3, 1, 2, 0)


def speaking_odds(features: np.ndarray, weights: np.ndarray, mouthing_share: float) -> np.ndarray:
    """The log odds of each mouth's motion if it speaks, against a listener's, who is still or mouths other words."""
    listening = features @ weights + np.log([1 - mouthing_share, mouthing_share])
    return -np.logaddexp(listening[..., 0], listening[..., 1])


def _smoothed(rows: np.ndarray, width: int) -> np.ndarray:
    """A moving average along each row."""
    return cv2.blur(rows, (width, 1), borderType=cv2.BORDER_REPLICATE)


def _correlations(
    lips: np.ndarray, sounds: np.ndarray, seen: np.ndarray, in_span: np.ndarray, count: np.ndarray
) -> np.ndarray:
    """The correlation of each series of `lips` with its sound, over the steps of each span in which the mouth was seen.

    `lips` is (series, mouths, delays, steps), with zeros where the mouth was not seen. `sounds` is (series, 1, steps).
    """
    sound_in_span = sounds[..., None] * in_span
    sums = [
        lips @ in_span,
        (lips * lips) @ in_span,
        seen @ sound_in_span,
        seen @ (sounds[..., None] * sound_in_span),
        lips @ sound_in_span,
    ]
    lips_mean, lips_square, sound_mean, sound_square, product = np.array(sums) / np.maximum(count, 1)
    variances = np.maximum(lips_square - lips_mean**2, 0) * np.maximum(sound_square - sound_mean**2, 0)
    return (product - lips_mean * sound_mean) / (np.sqrt(variances) + 1e-7)
