"""How well each mouth in view follows the sound, at each delay that the sound may have."""

from collections import deque
from collections.abc import Iterable, Sequence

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
        self._history = deque(history)

    def add(self, time: float, gap: float) -> None:
        if self._history and time <= self._history[-1][0]:
            return
        self._history.append((time, gap))
        while time - self._history[0][0] > KEPT_STEPS * STEP_SECONDS:
            self._history.popleft()

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gap between the lips at these times, and whether it was seen then."""
        if not self._history:
            return np.zeros(len(times)), np.zeros(len(times), bool)
        seen_at, gaps = np.array(self._history).T
        frame_gaps = np.diff(seen_at, prepend=-np.inf, append=np.inf)
        return np.interp(times, seen_at, gaps), frame_gaps[np.searchsorted(seen_at, times)] <= MAX_FRAME_GAP_SECONDS


def lip_features(log: SpeechLog, mouths: Sequence[Mouth], spans: Sequence[tuple[int, int]]) -> np.ndarray:
    """The input of the model of lips: (spans, mouths, delays, features). A span is a first and a last step.

    All of them are 0 for a mouth that was not seen, which is then no evidence either way.
    """
    firsts, lasts = np.array(spans).T
    first = max(firsts.min() - MARGIN_STEPS, log.first)
    stop = min(lasts.max() + MARGIN_STEPS + 1, log.stop)
    steps = np.arange(first, stop)[:, None]
    in_span = ((steps >= firsts - MARGIN_STEPS) & (steps <= lasts + MARGIN_STEPS)).astype(float)
    spoken = ((steps >= firsts) & (steps <= lasts)).astype(float)

    lip_steps = np.arange(first - DELAY_STEPS[-1], stop - DELAY_STEPS[0]) - LIPS_LEAD_STEPS
    measured = np.array([mouth.at((lip_steps + 0.5) * STEP_SECONDS) for mouth in mouths])
    gaps = _smoothed(measured[:, 0], 3)
    syllables = gaps - _smoothed(gaps, SYLLABLE_STEPS)
    series = np.array([measured[:, 1], gaps, syllables, _smoothed(np.abs(syllables), 5)])
    seen, gaps, syllables, motion = np.lib.stride_tricks.sliding_window_view(series, stop - first, -1)[:, :, ::-1]
    opening = _smoothed(log.opening(first, stop), 3)

    count = seen @ in_span
    whole = _correlation(gaps, opening, seen, in_span, count)
    quick = _correlation(syllables, opening - _smoothed(opening, SYLLABLE_STEPS), seen, in_span, count)
    # Each moment is capped before the average, so that one twitch does not make a still mouth a moving one.
    moving = (seen * motion / (motion + MOVING)) @ spoken / np.maximum(seen @ spoken, 1)
    terms = np.stack([np.ones_like(moving), moving, moving**2, whole, quick, whole * moving, quick * moving], -1)
    seconds = np.minimum(count * STEP_SECONDS, MAX_SECONDS)[..., None]
    features = np.concatenate([terms * np.sqrt(seconds), terms[..., :3] * np.minimum(seconds, 1.0)], -1)
    return features.transpose(2, 0, 1, 3)


def speaking_odds(features: np.ndarray, weights: np.ndarray, mouthing_share: float) -> np.ndarray:
    """The log odds of each mouth's motion if it speaks, against a listener's, who is still or mouths other words."""
    listening = features @ weights + np.log([1 - mouthing_share, mouthing_share])
    return -np.logaddexp(listening[..., 0], listening[..., 1])


def _smoothed(values: np.ndarray, width: int) -> np.ndarray:
    """A moving average along the last axis."""
    length = values.shape[-1]
    sums = np.cumsum(values[..., np.arange(-(width // 2) - 1, length + width // 2).clip(0, length - 1)], -1)
    return (sums[..., width:] - sums[..., :-width]) / width


def _correlation(
    lips: np.ndarray, sound: np.ndarray, seen: np.ndarray, in_span: np.ndarray, count: np.ndarray
) -> np.ndarray:
    """The correlation over the steps of each span in which the mouth was seen."""
    visible = seen * lips
    sums = [
        visible @ in_span,
        (visible * lips) @ in_span,
        seen @ (sound[:, None] * in_span),
        seen @ (sound[:, None] ** 2 * in_span),
        visible @ (sound[:, None] * in_span),
    ]
    lips_mean, lips_square, sound_mean, sound_square, product = np.array(sums) / np.maximum(count, 1)
    lips_deviation = np.sqrt(np.maximum(lips_square - lips_mean**2, 0))
    sound_deviation = np.sqrt(np.maximum(sound_square - sound_mean**2, 0))
    return (product - lips_mean * sound_mean) / (lips_deviation * sound_deviation + 1e-7)
