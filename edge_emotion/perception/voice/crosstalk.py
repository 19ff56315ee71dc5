"""Splits sound in which each channel is one person's microphone, and silences what each picks up of the others."""

import numpy as np

BLOCK_SECONDS = 0.02
FALL_DB_PER_SECOND = 15.0
"""A channel's level is held, and falls this slowly, so that two who talk at once do not cut each other's syllables."""
CROSSTALK_DB = 7.0
"""A channel that is this far below the loudest hears only another's voice."""


class CrosstalkGate:
    """Follows the level of each channel."""

    def __init__(self, channels: int) -> None:
        self.channels = channels
        self._power = np.zeros(channels)
        self._gains = np.ones(channels)

    def split(self, samples: np.ndarray, sample_rate: int) -> list[np.ndarray]:
        """From float (samples, channels) to a (samples, 1) for each channel."""
        gated = samples.copy()
        length = round(BLOCK_SECONDS * sample_rate)
        for first in range(0, len(gated), length):
            block = gated[first : first + length]
            kept = 10 ** (-FALL_DB_PER_SECOND * len(block) / sample_rate / 10)
            self._power = np.maximum(block.var(0), kept * self._power)
            gains = (self._power >= self._power.max() * 10 ** (-CROSSTALK_DB / 10)).astype(float)
            block *= np.linspace(self._gains, gains, len(block))
            self._gains = gains
        return [gated[:, channel : channel + 1] for channel in range(gated.shape[1])]
