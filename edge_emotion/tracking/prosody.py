"""How someone speaks, against how they spoke before."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge_emotion.events import Cue
from edge_emotion.evidence import Contour

NOW_SECONDS = 2.0
KEPT_BATCHES = 50
"""About half a minute of speech."""
MIN_VOICED_SECONDS = 0.2
MIN_COMPARED_SECONDS = 0.6
QUIET_DB = 22.0
"""This far below the loud vowels, nothing is being said."""
PAUSE_SECONDS = (0.15, 1.0)
"""A shorter silence is a consonant, and a longer one ends the utterance."""
SYLLABLE_DB = 2.0
"""How far a syllable's peak stands above the dips beside it."""
CHANGES = {
    "pitch": (3.0, "higher", "lower"),
    "pitch_range": (5.5, "more varied in pitch", "flatter in pitch"),
    "loudness": (5.0, "louder", "softer"),
    "rate": (1.6, "faster", "slower"),
    "pauses": (0.28, "more broken by pauses", "less broken by pauses"),
}
"""The least change that is a cue, and its words. Plain reading wanders by less about nine times in ten."""


@dataclass(frozen=True)
class Prosody:
    """The measures of one stretch of speech."""

    pitch: float
    """The median, in semitones above 1 Hz."""
    pitch_range: float
    """Semitones from the lowest tenth to the highest."""
    loudness: float
    """Decibels."""
    rate: float
    """Syllables a second, pauses left out."""
    pauses: float
    """Their share of the time."""
    voiced_seconds: float

    @property
    def hertz(self) -> float:
        return 2 ** (self.pitch / 12)


def prosody(contours: Sequence[Contour]) -> Prosody | None:
    """None if too little of it has a pitch."""
    if not contours:
        return None
    times, hertz, levels = (
        np.concatenate(each) for each in zip(*((c.times, c.pitch, c.level) for c in contours), strict=True)
    )
    voiced = hertz > 0
    if not voiced.any():
        return None
    heard = levels > _share(np.sort(levels[voiced]), 0.9) - QUIET_DB
    voiced &= heard
    if (seconds := int(voiced.sum()) * Contour.STEP_SECONDS) < MIN_VOICED_SECONDS:
        return None
    pitches = 12 * np.log2(np.sort(hertz[voiced]))
    median = _share(pitches, 0.5)
    pitches = pitches[np.abs(pitches - median) < 10]  # What lies an octave off was measured wrongly.
    steps = np.diff(times[heard])
    talking = float(steps[steps < PAUSE_SECONDS[0]].sum()) + Contour.STEP_SECONDS
    paused = float(steps[(steps >= PAUSE_SECONDS[0]) & (steps <= PAUSE_SECONDS[1])].sum())
    return Prosody(
        median,
        _share(pitches, 0.9) - _share(pitches, 0.1),
        _share(np.sort(levels[voiced]), 0.7),
        _syllables(levels, voiced) / talking,
        paused / (paused + talking),
        seconds,
    )


def _share(ordered: np.ndarray, share: float) -> float:
    return float(ordered[round(share * (len(ordered) - 1))])


def _syllables(levels: np.ndarray, voiced: np.ndarray) -> int:
    """Voiced peaks of the level that are the highest within 60 ms, and have a dip within 100 ms on each side."""
    padded = np.concatenate([levels[:1].repeat(5), levels, levels[-1:].repeat(5)])
    peaks = np.flatnonzero(voiced & (levels > padded[4:-6]) & (levels >= padded[6:-4]))
    around = padded[peaks[:, None] + np.arange(11)] - levels[peaks, None]
    dips = np.maximum(around[:, :5].min(1), around[:, 6:].min(1))
    return int(((around[:, 2:9].max(1) <= 0) & (dips <= -SYLLABLE_DB)).sum())


def voice_cues(now: Prosody | None, before: Prosody | None, whole: Prosody | None = None) -> tuple[Cue, ...]:
    """The pitch of the `whole`, or else of `now`, and each marked change if there is enough speech to compare."""
    if (whole := whole or now) is None:
        return ()
    pitch = Cue("voice", "pitch_hz", f"at about {5 * round(whole.hertz / 5)} Hz", round(whole.hertz, 1))
    if not (now and before) or min(now.voiced_seconds, before.voiced_seconds) < MIN_COMPARED_SECONDS:
        return (pitch,)
    cues = []
    for name, (least, more, less) in CHANGES.items():
        change = getattr(now, name) - getattr(before, name)
        if abs(change) >= least:
            cues.append(Cue("voice", name, more if change > 0 else less, round(change, 2)))
    return (*(cues or [Cue("voice", "unchanged", "much as before", None)]), pitch)


class ProsodyBaseline:
    """One speaker: the last two seconds against the speech before them."""

    def __init__(self) -> None:
        self._contours: deque[Contour] = deque(maxlen=KEPT_BATCHES)
        self._before: Prosody | None = None
        self._added = 0
        self._cues: tuple[Cue, ...] = ()

    def add(self, contour: Contour) -> None:
        self._contours.append(contour)
        since = contour.times[-1] - NOW_SECONDS
        kept = list(self._contours)
        older = sum(each.times[-1] <= since for each in kept)
        self._added += 1
        # Once there is much of it, the earlier speech hardly changes from one batch to the next.
        if older < KEPT_BATCHES // 5 or self._added % 4 == 0:
            self._before = prosody(kept[:older])
        self._cues = voice_cues(prosody(kept[older:]), self._before)

    def cues(self, time: float) -> tuple[Cue, ...]:
        return self._cues if self._contours and time - self._contours[-1].times[-1] < NOW_SECONDS else ()


class WholeProsody:
    """A recording: the second half of its speech against the first. Of a long one, the two ends."""

    def __init__(self) -> None:
        self._first: list[Contour] = []
        self._last: deque[Contour] = deque(maxlen=10 * KEPT_BATCHES)

    def add(self, contour: Contour) -> None:
        (self._first if len(self._first) < 10 * KEPT_BATCHES else self._last).append(contour)

    @property
    def cues(self) -> tuple[Cue, ...]:
        kept = [*self._first, *self._last]
        half = math.ceil(len(kept) / 2)
        return voice_cues(prosody(kept[half:]), prosody(kept[:half]), prosody(kept))
