"""Tell a voice at the device from the rest of the room: a television, other people's talk, an announcement.

A near voice is louder than the room has lately been, and has little reverberation. Only levels are kept, for 30 s.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from edge_emotion.evidence import Nearness
from edge_emotion.perception.voice.loudness import BANDS, BLOCK_SECONDS, band_power, decibels
from edge_emotion.perception.voice.timeline import SoundTimeline

KEPT_SECONDS = 30
RECENT_SECONDS = 15
SECOND = round(1 / BLOCK_SECONDS)
SILENCE_DB = -100.0
FAINT_DB = -50.0
LOUD_DB = -28.0
"""No fainter voice is near, and a louder one needs less proof. Each level is what a tenth of the blocks exceed."""
ABOVE_NOISE_DB = 6.0
ABOVE_TALK_DB = 10.0
"""Talk varies more than noise does, so a voice must stand further above it."""
AUDIBLE_DB = 4.0
INTERRUPTING_DB = 2.0
"""More is asked of a few blocks than of a whole turn, as noise has its peaks too."""
BELOW_VISITOR_DB = 15.0
"""A voice this much fainter than the last near one is someone else's."""
BUSY_WINDOW_SECONDS = 8.0
BUSY_SECONDS = 6.0
"""A visitor asks and waits. A voice that is not loud and fills this much of that window is a broadcast."""
SAME_TALK_SECONDS = 3.0
MIN_DECAY_DB = 7.3
"""In 80 ms, at the ends of syllables. A near voice falls by 10 to 25 dB, and one across a hall by 5 to 7."""
DECAY_HEADROOM_DB = 15.0
"""With less above the room, noise hides the decay."""
NEAR_VOICE_SECONDS = 0.9
"""A soft last syllable, and then the pause that ends a turn."""
BELOW_PEAK_DB = 16.0


class _PastTurn(NamedTuple):
    start: float
    end: float
    nearness: Nearness


class Room:
    """Follows the levels of one microphone."""

    def __init__(self, sound: SoundTimeline) -> None:
        self._sound = sound
        self._power = np.full((KEPT_SECONDS * SECOND, BANDS), np.nan, np.float32)
        """Of each block, the newest last. NaN where nothing was heard."""
        self._stop: int | None = None
        """The number of the block after the newest. Block 0 begins at time 0."""
        self._followed = 0
        """The number of the block up to which the sound counts. Those from `_stop` on are still to be measured."""
        self._began = 0.0
        self._silenced: deque[tuple[float, float]] = deque(maxlen=64)
        self._turns: deque[_PastTurn] = deque(maxlen=64)

    def follow(self, time: float) -> None:
        """Take the sound up to this time. It is measured a second at a time, or when it is asked about."""
        end = min(time, self._sound.end)
        if not math.isfinite(end):
            return
        stop = math.floor(end / BLOCK_SECONDS) - 2  # The resampler holds the newest samples back.
        if self._stop is None:
            self._stop = min(max(round(self._sound.start / BLOCK_SECONDS), stop - 3 * SECOND), stop)
            self._began = self._stop * BLOCK_SECONDS
        self._followed = stop
        if stop - self._stop >= SECOND:
            self.catch_up()

    def catch_up(self) -> None:
        """Measure all that was followed. Call it before the sound is wiped."""
        stop = self._followed
        if self._stop is None or stop <= self._stop:
            return
        count = min(stop - self._stop, len(self._power))
        times = np.arange(stop - count, stop) * BLOCK_SECONDS
        power = band_power(self._sound.samples(times[0], stop * BLOCK_SECONDS))
        for start, until in ((-math.inf, self._sound.start), *self._silenced):
            if until > times[0]:
                power[(start - BLOCK_SECONDS < times) & (times < until)] = np.nan
        self._power = np.concatenate([self._power[count:], power])
        self._stop = stop

    def leave_out(self, start: float, end: float) -> None:
        """The sound between these times was silenced, which says nothing of the room."""
        if self._silenced and start - self._silenced[-1][1] < BLOCK_SECONDS:
            start = self._silenced.pop()[0]
        self._silenced.append((start, end))

    def judge(self, start: float, end: float) -> Nearness:
        """Of the speech between these times."""
        level = _typical_peak(self._levels(start, end))
        background = self._background_db(start)
        visitor = self._visitor_db(start)
        stands_out = level >= max(background + AUDIBLE_DB, visitor - BELOW_VISITOR_DB)
        near = level >= self._least_near_db(start, background)
        if near and level < LOUD_DB:
            near = start - self._began >= 1 and self._talk_seconds(start, end) < BUSY_SECONDS
        if near and level >= background + DECAY_HEADROOM_DB:
            near = self._decay_db(start, end + 0.2) >= MIN_DECAY_DB
        return Nearness(near, stands_out, level)

    def remember(self, start: float, end: float, nearness: Nearness) -> None:
        """Take a turn that has ended. One that was not near is part of the room."""
        self._turns.append(_PastTurn(start, end, nearness))

    def least_voice_db(self, time: float) -> float:
        """The level that a voice must reach after this time to interrupt the device."""
        if not math.isfinite(time):
            return FAINT_DB
        return self._least_near_db(time, self._background_db(time)) + INTERRUPTING_DB

    def is_drowned(self, times: np.ndarray) -> np.ndarray:
        """Which of these moments hold only the room's sound, just before or after a near voice."""
        start = times[0] - NEAR_VOICE_SECONDS
        background = self._background_db(start)
        levels = np.nan_to_num(self._levels(start, times[-1] + NEAR_VOICE_SECONDS), nan=SILENCE_DB)
        places = ((times - start) / BLOCK_SECONDS).astype(int)
        peaks = _running_max(levels, round(NEAR_VOICE_SECONDS / BLOCK_SECONDS))[places]
        own = _running_max(levels, 2)[places]
        ceiling = background + ABOVE_TALK_DB
        return (peaks > ceiling + AUDIBLE_DB) & (own < np.clip(peaks - BELOW_PEAK_DB, background + AUDIBLE_DB, ceiling))

    def _least_near_db(self, time: float, background: float) -> float:
        talk = [turn for turn in self._turns if not turn.nearness.near and turn.end > time - SAME_TALK_SECONDS]
        least = max(FAINT_DB, background + ABOVE_NOISE_DB, self._visitor_db(time) - BELOW_VISITOR_DB)
        if sum(turn.end - turn.start for turn in talk) < 1:
            return least
        return max(least, background + ABOVE_TALK_DB, min(turn.nearness.level_db for turn in talk) + ABOVE_NOISE_DB)

    def _background_db(self, time: float) -> float:
        """How loud the room was before this time: its usual second with no near voice, or a voice that never stops."""
        time = math.floor(time / BLOCK_SECONDS) * BLOCK_SECONDS
        start = time - KEPT_SECONDS
        levels = np.sort(self._levels(start, time).reshape(KEPT_SECONDS, SECOND), axis=1)
        heard = np.sum(~np.isnan(levels), axis=1)
        seconds = levels[np.arange(KEPT_SECONDS), heard * 9 // 10]
        begins = start + np.arange(KEPT_SECONDS)
        usable = heard >= SECOND // 2
        steady = np.sort(np.concatenate([seconds[usable], np.full(int(np.sum(begins < self._began)), SILENCE_DB)]))
        for turn in self._turns:
            if turn.nearness.near:
                usable &= (begins + 1 <= turn.start) | (begins >= turn.end)
        usual = np.sort(seconds[usable][-RECENT_SECONDS:])
        return max(
            float(steady[len(steady) // 10]) if len(steady) > KEPT_SECONDS / 2 else SILENCE_DB,
            float(usual[(len(usual) - 1) // 2]) if len(usual) else SILENCE_DB,
        )

    def _visitor_db(self, time: float) -> float:
        levels = [
            turn.nearness.level_db for turn in self._turns if turn.nearness.near and turn.end > time - KEPT_SECONDS
        ]
        return min(levels[-3:], default=SILENCE_DB)

    def _talk_seconds(self, start: float, end: float) -> float:
        since = end - BUSY_WINDOW_SECONDS
        spans = [(start, end), *((turn.start, turn.end) for turn in self._turns)]
        return sum(max(until - max(begin, since), 0) for begin, until in spans)

    def _decay_db(self, start: float, end: float) -> float:
        """How fast the low, middle and high bands fall where they fall fastest."""
        power = np.add.reduceat(self._blocks(start, end), [0, 4, 8], axis=1)
        levels = decibels(power[~np.isnan(power[:, 0])])
        levels = (levels[1:] + levels[:-1]) / 2
        drops = np.sort(levels[:-4] - levels[4:], axis=0)
        return float(drops[len(drops) * 95 // 100].mean()) if len(drops) else math.inf

    def _levels(self, start: float, end: float) -> np.ndarray:
        return decibels(self._blocks(start, end).sum(1))

    def _blocks(self, start: float, end: float) -> np.ndarray:
        self.catch_up()
        first = round(start / BLOCK_SECONDS) - (self._stop or 0) + len(self._power)
        places = first + np.arange(round((end - start) / BLOCK_SECONDS))
        held = (places >= 0) & (places < len(self._power))
        return np.where(held[:, None], self._power.take(places, axis=0, mode="clip"), np.nan)


def _typical_peak(levels: np.ndarray) -> float:
    heard = np.sort(levels[~np.isnan(levels)])
    return float(heard[len(heard) * 9 // 10]) if len(heard) else SILENCE_DB


def _running_max(levels: np.ndarray, reach: int) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(np.pad(levels, reach, "edge"), 2 * reach + 1).max(1)
