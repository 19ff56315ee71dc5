"""The last seconds of sound, as mel power on the stream's timeline."""

import math

import numpy as np

from edge_emotion.capture.conditioning import MonoResampler
from edge_emotion.capture.rings import Ring
from edge_emotion.perception.voice.features import BANDS, FFT_SIZE, HOP, SAMPLE_RATE, WINDOW_FRAMES, mel_power

FRAME_SECONDS = HOP / SAMPLE_RATE
AHEAD_SECONDS = 3.0
"""How far sound may be written ahead of where it is read."""
GAP_SECONDS = 0.25
"""Timestamps that are off by less than this are jitter. By more, sound was lost, and no window spans the gap."""


class SoundTimeline:
    """A ring buffer of mono sound that is written and read by time."""

    def __init__(self, keep_seconds: float = 0.0) -> None:
        """It holds the voice model's window, or `keep_seconds` of samples if that is more."""
        frames = WINDOW_FRAMES + round(AHEAD_SECONDS / FRAME_SECONDS)
        kept = max(frames * HOP, round((keep_seconds + AHEAD_SECONDS) * SAMPLE_RATE))
        self._samples = Ring(kept)
        self._mel = Ring(frames, BANDS)
        self._resampler: MonoResampler | None = None
        self._received = 0
        """How many samples have come, at their own rate. A sum of seconds would drift over months."""
        self.end = -math.inf
        """The time just after the newest sample."""

    def write(self, samples: np.ndarray, sample_rate: int, time: float) -> None:
        """Add float (samples, channels) that begin at `time`."""
        if not self._resampler or not self.continues(samples, sample_rate, time):
            self.wipe()
            self._resampler = MonoResampler(sample_rate, samples.shape[1], SAMPLE_RATE)
        self._samples.write(self._resampler(samples))
        self._received += len(samples)
        # Each block sets the time anew, so a sound card's drift cannot add up over months.
        self.end = time + len(samples) / sample_rate

    @property
    def start(self) -> float:
        """The time of the first sample of this unbroken run."""
        return self.end - self._received / self._resampler.format[0] if self._resampler else self.end

    def continues(self, samples: np.ndarray, sample_rate: int, time: float) -> bool:
        """Whether these go on from the sound so far. If not, writing them wipes it."""
        same_format = self._resampler is not None and self._resampler.format == (sample_rate, samples.shape[1])
        return same_format and abs(time - self.end) <= GAP_SECONDS

    def samples(self, start: float, end: float) -> np.ndarray:
        """A copy of the mono sound between two times, with zeros for what is not held."""
        first = round((start - self.start) * SAMPLE_RATE)
        return self._samples.read(first, first + round((end - start) * SAMPLE_RATE))

    def wipe(self) -> None:
        self._resampler = None
        self._received = 0
        self.end = -math.inf
        self._samples.clear()
        self._mel.clear()

    def window(self, time: float) -> tuple[np.ndarray, np.ndarray] | None:
        """The mel frames up to `time` and their times; None if no sound reaches that far."""
        if time > self.end + AHEAD_SECONDS / 2:
            return None
        self._mel.write(mel_power(self._samples.read(self._mel.written * HOP, self._samples.written)))
        first = self.start + FFT_SIZE / SAMPLE_RATE / 2
        stop = min(math.floor((time - first) / FRAME_SECONDS), self._mel.written)
        if stop <= 0:
            return None
        frames = np.arange(stop - WINDOW_FRAMES, stop)
        return self._mel.read(stop - WINDOW_FRAMES, stop), first + frames * FRAME_SECONDS

    def level_db(self, time: float) -> float | None:
        """The level of the last tenth of a second, in decibels below full scale."""
        stop = self._samples.written - max(round((self.end - time) * SAMPLE_RATE), 0) if self._resampler else 0
        if stop <= 0 or time > self.end + AHEAD_SECONDS / 2:
            return None
        samples = self._samples.read(max(stop - SAMPLE_RATE // 10, 0), stop)
        samples -= samples.sum() / len(samples)
        return 10 * math.log10(float(samples @ samples) / len(samples) + 1e-10)
