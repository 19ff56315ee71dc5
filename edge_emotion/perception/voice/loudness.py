"""How loud sound is in the bands of speech, from one fiftieth of a second to the next."""

import numpy as np

from edge_emotion.perception.voice.features import SAMPLE_RATE

BLOCK = SAMPLE_RATE // 50
BLOCK_SECONDS = BLOCK / SAMPLE_RATE
_EDGES = [4, 7, 10, 13, 16, 20, 25, 30, 36, 44, 53, 65, 80]
"""Bins of 50 Hz, so the bands reach from 200 to 4,000 Hz. Hum and rumble lie below them."""
BANDS = len(_EDGES) - 1
_WINDOW = np.hanning(BLOCK).astype(np.float32)
_SCALE = 2 / (BLOCK * float(_WINDOW @ _WINDOW))


def band_power(samples: np.ndarray) -> np.ndarray:
    """(blocks, BANDS): the mean square in each band, of each whole block of mono samples."""
    blocks = samples[: len(samples) // BLOCK * BLOCK].reshape(-1, BLOCK)
    spectrum = np.fft.rfft(blocks * _WINDOW)
    return _SCALE * np.add.reduceat(spectrum.real**2 + spectrum.imag**2, _EDGES, 1)[:, :-1]


def decibels(power: np.ndarray) -> np.ndarray:
    """Below full scale. Digital silence is -100."""
    return 10 * np.log10(power + 1e-10)


def block_levels(samples: np.ndarray) -> np.ndarray:
    return decibels(band_power(samples).sum(1))
