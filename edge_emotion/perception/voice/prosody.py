"""The pitch and the level of speech, for finding turns and for `explain`."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from edge_emotion.evidence import Contour, Speech
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.perception.voice.timeline import SoundTimeline

WIDTH = 320
"""In samples at half the rate: a frame holds three periods of the lowest pitch."""
FFT_SIZE = 512
LOWEST_HZ, HIGHEST_HZ = 75, 600
LAGS = np.arange(SAMPLE_RATE // HIGHEST_HZ - 1, SAMPLE_RATE // LOWEST_HZ + 2)
VOICED = 0.6
"""How alike one period and the next must be."""
OCTAVE_COST = 0.04
"""Two periods match as well as one does, so the shorter lag is favoured by this much an octave."""
BATCH_SECONDS = 0.55
"""Frames are measured this many seconds at a time, as numpy's calls cost more than its sums."""
LEAD_SECONDS, MAX_SECONDS = 0.3, 3.0


@cache
def _tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The taper; a matrix from a power spectrum to the mean square and each lag's product; and each lag's cost.

    The lags are at the full sample rate again, which places a peak more finely.
    """
    taper = np.hanning(WIDTH + 2)[1:-1]
    waves = np.cos(np.pi * np.outer(np.arange(FFT_SIZE // 2 + 1), np.r_[0, LAGS]) / FFT_SIZE)
    waves[[0, -1]] /= 2
    own = np.abs(np.fft.rfft(taper, FFT_SIZE)) ** 2 @ waves
    return (
        taper.astype(np.float32),
        (waves / own).astype(np.float32),
        OCTAVE_COST * np.log2(LAGS[1:-1], dtype=np.float32),
    )


def contour(samples: np.ndarray, time: float = 0.0, step_seconds: float = Contour.STEP_SECONDS) -> Contour:
    """Of 16 kHz samples that begin at `time`. The autocorrelation is divided by the window's own (Boersma, 1993)."""
    step = round(step_seconds * SAMPLE_RATE / 2)
    halved = (samples[:-2:2] + 2 * samples[1:-1:2] + samples[2::2]) / 4
    count = max((len(halved) - WIDTH) // step + 1, 0)
    frames, rows = halved[step * np.arange(count)[:, None] + np.arange(WIDTH)], np.arange(count)
    taper, correlate, cost = _tables()
    spectrum = np.fft.rfft((frames - frames.sum(1, keepdims=True) / WIDTH) * taper, FFT_SIZE)
    products = (spectrum.real**2 + spectrum.imag**2).astype(np.float32, copy=False) @ correlate
    power = products[:, 0] + 1e-12
    likeness = products[:, 1:] / power[:, None]
    middle = likeness[:, 1:-1]
    peaks = (middle > likeness[:, :-2]) & (middle >= likeness[:, 2:])
    best = np.where(peaks, middle - cost, -9).argmax(1)
    before, top, after = (likeness[rows, best + offset] for offset in range(3))
    lag = LAGS[1] + best + ((after - before) / (2 * (2 * top - before - after) + 1e-9)).clip(-0.5, 0.5)
    pitch = np.where(peaks[rows, best] & (top > VOICED), SAMPLE_RATE / lag, np.nan)
    times = time + (rows * step + WIDTH / 2) * 2 / SAMPLE_RATE
    return Contour(times, pitch, 10 * np.log10(power))


class ProsodyMeter:
    def __init__(self, sound: SoundTimeline) -> None:
        self._sound, self._measured = sound, -math.inf
        self._speaking = False

    def measure(self, time: float, speech: Speech | None) -> Speech | None:
        """The speech, now and then with the contour of what has been said since the last."""
        began, self._speaking, end = not self._speaking, speech is not None, min(time, self._sound.end)
        if speech is None:
            return None
        start = max(self._measured, end - min(speech.seconds + LEAD_SECONDS if began else math.inf, MAX_SECONDS))
        if end - start < (LEAD_SECONDS if began else BATCH_SECONDS):
            self._measured = start
            return speech
        measured = contour(self._sound.samples(start, end), start)
        self._measured = start + len(measured.times) * Contour.STEP_SECONDS
        return replace(speech, contour=measured)
