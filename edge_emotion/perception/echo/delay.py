"""Find how late the microphone hears the loudspeaker, by cross-correlation with the phase transform (GCC-PHAT)."""

import numpy as np

from edge_emotion.perception.voice.features import SAMPLE_RATE

MAX_DELAY_SECONDS = 1.9
"""A wireless loudspeaker can lag by a second, the sound system adds its buffers, and playback is placed early."""
WINDOW_SECONDS = 0.5
MAX_DELAY = round(MAX_DELAY_SECONDS * SAMPLE_RATE)
WINDOW = round(WINDOW_SECONDS * SAMPLE_RATE)
MIN_PROMINENCE = 6.0
"""The peak against the correlation before it. Two unrelated voices seldom reach this."""
_FFT_SIZE = 40_960
_BEFORE = 2400
_MEMORY = 0.85
_BAND = slice(200 * _FFT_SIZE // SAMPLE_RATE, 6000 * _FFT_SIZE // SAMPLE_RATE)
_TAPER = np.minimum(np.minimum(np.arange(WINDOW), np.arange(WINDOW)[::-1]) / 160, 1)
"""A hard edge would correlate with the edges of the playback."""


class DelayFinder:
    """Adds up the correlation of one window after another, as in a hall a single one may not show the echo."""

    def __init__(self) -> None:
        self._correlation = np.zeros(MAX_DELAY + 1)
        """For each delay."""

    def find(self, heard: np.ndarray, played: np.ndarray, strict: bool = False) -> int | None:
        """The delay in samples, or None if no echo shows.

        `heard` is the last `WINDOW` samples, and `played` ends at the same time and begins `MAX_DELAY` sooner.
        Be `strict` when no new echo is expected, as a voice like the device's can pass for one.
        """
        cross = np.fft.rfft(played, _FFT_SIZE) * np.fft.rfft(heard * _TAPER, _FFT_SIZE).conj()
        whitened = np.zeros_like(cross)
        whitened[_BAND] = cross[_BAND] / (np.abs(cross[_BAND]) + 1e-12)
        self._correlation = _MEMORY * self._correlation + np.fft.irfft(whitened, _FFT_SIZE)[MAX_DELAY::-1]
        power = self._correlation**2
        delay = int(power.argmax())
        # The room's reflections come after the peak, so chance shows only before it.
        chance = max(power[max(delay - _BEFORE, 0) : delay + 1].mean(), power.mean())
        prominence = 2 * MIN_PROMINENCE if strict else MIN_PROMINENCE
        return delay if power[delay] > prominence**2 * chance else None
