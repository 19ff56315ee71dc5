"""Samples to Whisper's input, which has its own bands and scale."""

from functools import cache

import numpy as np

from edge_emotion.perception.voice.features import HOP, SAMPLE_RATE

FFT_SIZE = 400
BANDS = 80
RANGE = 8.0
"""In powers of ten below the peak."""


@cache
def _filters() -> np.ndarray:
    """Triangles of equal area on Slaney's mel scale: straight up to 1 kHz, which is 15 mel, and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2 / 1000) / step, BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
    peaks = 2 / (edges[2:] - edges[:-2])
    return np.array([np.interp(hertz, edges[at : at + 3], [0, peaks[at], 0]) for at in range(BANDS)], np.float32)


def spectrogram(samples: np.ndarray, frames: int) -> np.ndarray:
    """(1, BANDS, frames) for 16 kHz samples, with silence after them."""
    padded = np.pad(np.pad(samples, (0, FFT_SIZE)), (FFT_SIZE // 2, 0), "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, FFT_SIZE)[::HOP][:frames]
    spectrum = np.fft.rfft(windows * np.hanning(FFT_SIZE + 1)[:-1])
    power = np.zeros((BANDS, frames), np.float32)
    power[:, : len(windows)] = _filters() @ (spectrum.real**2 + spectrum.imag**2).astype(np.float32).T
    logarithm = np.log10(np.maximum(power, 1e-10))
    return ((np.maximum(logarithm, logarithm.max() - RANGE) + 4) / 4).astype(np.float32)[None]
