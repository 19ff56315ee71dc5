"""Samples to the voice model's input. Training does the same for whole batches, with the same filters."""

from functools import cache

import numpy as np

SAMPLE_RATE = 16_000
FFT_SIZE = 512
HOP = 160
BANDS = 64
WINDOW_FRAMES = 288
"""The length of the speech gate's input: 2.9 s."""
UTTERANCE_FRAMES = 224
"""The length of the voice model's input: 2.2 s of speech, with the pauses taken out."""
STEP_FRAMES = 8
"""The gate gives one output for this many frames: 80 ms."""
RANGE_DB = 60.0


@cache
def taper() -> np.ndarray:
    window = np.hanning(FFT_SIZE + 1)[:-1]
    # Scaled so that the bands of a frame add up to the mean square of its samples.
    return (window * np.sqrt(2 / (FFT_SIZE * np.sum(window**2)))).astype(np.float32)


@cache
def mel_filters() -> np.ndarray:
    low, high = np.log1p(np.array([60.0, 7600.0]) / 700)
    edges = 700 * np.expm1(np.linspace(low, high, BANDS + 2))
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.array(triangles, np.float32).T


def mel_power(samples: np.ndarray) -> np.ndarray:
    """Power in each mel band, (frames, BANDS), for every whole frame of 16 kHz samples."""
    if len(samples) < FFT_SIZE:
        return np.zeros((0, BANDS), np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(samples, FFT_SIZE)[::HOP]
    spectrum = np.fft.rfft(frames * taper())
    return (spectrum.real**2 + spectrum.imag**2).astype(np.float32) @ mel_filters()


def log_mel(power: np.ndarray) -> np.ndarray:
    """Decibels below the window's peak, from -1 to 1, as (1, BANDS, frames).

    The microphone's gain and distance must not look like emotion, so the level is taken out.
    """
    relative = power / max(float(power.max()), 1e-12) + 10 ** (-RANGE_DB / 10)
    return (np.log10(relative) * (20 / RANGE_DB) + 1).astype(np.float32).T[None]


def looped(window: np.ndarray) -> np.ndarray:
    """The end of an utterance's log-mel, repeated if need be until it fills the voice model's input.

    Silence as padding would change the model's statistics with the utterance's length, and repeating it does not.
    """
    length = min(window.shape[-1], UTTERANCE_FRAMES)
    return window[..., -length:][..., np.arange(UTTERANCE_FRAMES) % length]
