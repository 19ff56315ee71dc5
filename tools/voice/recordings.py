"""The training sounds: voices, busy places, recorded noise, music, synthetic sounds, and the echoes of rooms."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge_emotion.perception.voice.features import SAMPLE_RATE, mel_power
from tools.common.workspace import Row, Workspace
from tools.voice.clips import label_indices, read_sound, rows_with_held_out, voice_rows
from tools.voice.synthetic import synthetic_sound

MAX_SAMPLES = 6 * SAMPLE_RATE
"""A longer voice or noise is cut to this."""
SYNTHETIC_SOUNDS = 600


@dataclass
class Recording:
    """One voice."""

    samples: np.ndarray
    """At half precision, which halves the memory that training needs."""
    voiced: np.ndarray
    """For each mel frame: 1 for a voice, 0 for none, and 0.5 at the edges, where either answer will do."""
    power: float
    """The mean square of the samples while the voice sounds."""


@dataclass
class Recordings:
    rows: list[Row]
    voices: list[Recording]
    """One for each row."""
    places: list[np.ndarray]
    noise: list[np.ndarray]
    music: list[np.ndarray]
    synthetic: list[np.ndarray]
    rooms: list[np.ndarray]
    """Impulse responses."""

    def column(self, name: str) -> np.ndarray:
        return np.array([row[name] for row in self.rows])

    @property
    def labels(self) -> np.ndarray:
        return label_indices(self.rows)


def voiced_frames(power: np.ndarray) -> np.ndarray:
    """Where a clean recording of one voice is loud enough to be that voice."""
    level = 10 * np.log10(power[:, 3:].sum(1) + 1e-12)
    peak, floor = np.percentile(level, [97, 5])
    loud = (level > min(max(peak - 28, floor + 8), peak - 12)).astype(np.float32)[:, None]
    voiced = cv2.morphologyEx(loud, cv2.MORPH_OPEN, np.ones((5, 1), np.uint8))
    voiced = cv2.morphologyEx(voiced, cv2.MORPH_CLOSE, np.ones((21, 1), np.uint8))
    return ((voiced + cv2.dilate(voiced, np.ones((15, 1), np.uint8))) / 2)[:, 0]


def _normalized(samples: np.ndarray) -> np.ndarray:
    return (samples * (0.5 / max(float(np.abs(samples).max()), 1e-9))).astype(np.float16)


def _voice(path: str) -> Recording:
    samples = _normalized(read_sound(path)[:MAX_SAMPLES])
    power = mel_power(samples.astype(np.float32))
    voiced = voiced_frames(power)
    return Recording(samples, voiced, float(np.average(power.sum(1), weights=voiced + 1e-6)))


def _read(space: Workspace, split: str) -> Recordings:
    random = np.random.default_rng(space.seed)
    rows = voice_rows(space, split)
    noise = rows_with_held_out(space, "voices/noise.csv", split)
    synthetic_count = space.scaled(SYNTHETIC_SOUNDS)
    return Recordings(
        rows,
        voices=[_voice(row["path"]) for row in rows],
        places=[_normalized(read_sound(row["path"])) for row in space.rows("everyday/places.csv", split)],
        noise=[_normalized(read_sound(row["path"])[:MAX_SAMPLES]) for row in noise],
        music=[_normalized(read_sound(row["path"])) for row in space.rows("speech/music.csv", split)],
        synthetic=[_normalized(synthetic_sound(random)) for _ in range(synthetic_count)],
        rooms=[read_sound(str(path)) for path in sorted((space.data / "voices/rooms").iterdir())],
    )


def load_recordings(space: Workspace, split: str) -> Recordings:
    return space.cached(f"voice-{split}.sounds", lambda: _read(space, split))
