"""What the loudspeaker played, laid beside the microphone's samples."""

from collections import deque

import numpy as np

from edge_emotion.capture.conditioning import MonoResampler
from edge_emotion.capture.rings import Ring
from edge_emotion.perception.voice.features import SAMPLE_RATE

AHEAD_SECONDS = 60
"""How far playback may be pushed ahead of the microphone. The longest reply is shorter."""
EARLY_SECONDS = 0.4
"""Playback is placed this much before its time. Timestamps can be so far off that the echo seems to come first."""
JITTER_SECONDS = 0.1
AUDIBLE = 0.003
MAX_RUNS = 32


class _Run:
    """An unbroken stretch of playback. It is placed once, as a canceller cannot follow the jitter of timestamps."""

    def __init__(self, sample_rate: int, channels: int, time: float) -> None:
        self.resampler = MonoResampler(sample_rate, channels, SAMPLE_RATE)
        self.samples = Ring((AHEAD_SECONDS + 4) * SAMPLE_RATE)
        self.start = self.end = time
        self.first: int | None = None
        """The microphone's sample at which it begins."""
        self.audible = 0
        """How many samples there are up to the last that can be heard."""


class Reference:
    """Playback is written by time, and read by the number of the microphone's sample."""

    def __init__(self, echo_samples: int) -> None:
        """Playback is kept until `echo_samples` after its last sound."""
        self._echo_samples = echo_samples
        self._runs: deque[_Run] = deque(maxlen=MAX_RUNS)

    def write(self, samples: np.ndarray, sample_rate: int, time: float) -> None:
        """Add float (samples, channels) that begin at `time`."""
        audible = len(samples) and np.abs(samples).max() > AUDIBLE
        run = self._runs[-1] if self._runs else None
        if not run or run.resampler.format != (sample_rate, samples.shape[1]) or abs(time - run.end) > JITTER_SECONDS:
            if not audible:
                return
            run = _Run(sample_rate, samples.shape[1], time)
            self._runs.append(run)
        run.samples.write(run.resampler(samples))
        run.end = time + len(samples) / sample_rate
        if audible:
            run.audible = run.samples.written

    def advance(self, sample: int, time: float) -> int | None:
        """Say that this sample of the microphone is at this time. Gives the start of the playback that may echo now."""
        for run in self._runs:
            if run.first is None:
                run.first = sample + round((run.start - EARLY_SECONDS - time) * SAMPLE_RATE)
        while self._runs and (self._runs[0].first or 0) + self._runs[0].audible + self._echo_samples < sample:
            self._runs.popleft()
        return max((run.first for run in self._runs if run.first is not None and run.first <= sample), default=None)

    def read(self, start: int, stop: int) -> np.ndarray:
        played = np.zeros(stop - start, np.float32)
        for run in self._runs:
            if run.first is not None:
                played += run.samples.read(start - run.first, stop - run.first)
        return played

    def cut(self, time: float) -> None:
        """What was written for after this time will not be played."""
        for run in self._runs:
            kept = max(round((time - run.start) * SAMPLE_RATE), 0)
            if kept < run.samples.written:
                earlier = run.samples.read(max(kept - 4 * SAMPLE_RATE, 0), kept)
                run.samples.clear()
                run.samples.written = kept - len(earlier)
                run.samples.write(earlier)
                run.audible = min(run.audible, kept)
                run.end = -np.inf

    def unplace(self) -> None:
        """The microphone had a gap, so its samples count from another time."""
        for run in self._runs:
            run.first = None
