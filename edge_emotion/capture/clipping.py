"""Tell whether speech is clipped, because the microphone's gain is too high."""

import numpy as np

MIN_CEILING = 0.1
"""A mixer may turn clipped sound down, so the ceiling need not be full scale. Below this, it is more likely a hum."""
CLIPPED_SHARE = 0.28
"""Clean speech has about 7% of its loud samples near its ceiling, and speech 12 dB past clipping about 38%."""


def is_clipped(speech: np.ndarray) -> bool:
    """Whether these mono samples pile up at a ceiling. A steady tone does so too, so pass only speech.

    A codec or a resampler leaves ripples on the flat tops, so this counts the samples near the ceiling, not at it.
    """
    magnitudes = np.abs(speech - speech.mean())
    if magnitudes.max() < MIN_CEILING:
        return False
    rank = int(0.999 * len(magnitudes))
    ceiling = np.partition(magnitudes, rank)[rank]
    near_ceiling = np.count_nonzero(magnitudes > 0.75 * ceiling)
    loud = np.count_nonzero(magnitudes > 0.25 * ceiling)
    return bool(ceiling >= MIN_CEILING and near_ceiling > CLIPPED_SHARE * loud)
