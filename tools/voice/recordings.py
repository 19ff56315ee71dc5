"""The training sounds as mel power: voices, recorded noise, music, and synthetic sounds."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.signal import fftconvolve

from edge_emotion.perception.voice.features import SAMPLE_RATE, mel_power
from tools.common.workspace import Row, Workspace
from tools.voice.clips import label_indices, read_sound, rows_with_held_out, voice_rows
from tools.voice.synthetic import synthetic_sound

MAX_SAMPLES = 6 * SAMPLE_RATE
"""A longer voice is cut to this, and music is cut into pieces of it."""
SYNTHETIC_SOUNDS = 600


@dataclass
class Recording:
    versions: list[np.ndarray]
    """Mel power as recorded, and for `train` also in an echoing room."""
    voiced: np.ndarray
    """For each frame: 1 for a voice, 0 for none, and 0.5 at the edges, where either answer will do."""

    @property
    def level(self) -> float:
        return float(np.percentile(self.versions[0].sum(1), 85))


@dataclass
class Recordings:
    rows: list[Row]
    voices: list[Recording]
    """One for each row."""
    noise: list[Recording]
    music: list[Recording]
    synthetic: list[Recording]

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


def _in_room(samples: np.ndarray, response: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Reverberate, with the speaker at some distance and the room's echo cut to some length."""
    tail = response[np.abs(response).argmax() :][:12_000]
    tail = tail * np.exp(-np.arange(len(tail)) / random.uniform(800, 6000))
    tail *= 10 ** (random.uniform(-12, 5) / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return fftconvolve(samples, tail.astype(np.float32))[: len(samples)]


def _read(space: Workspace, split: str) -> Recordings:
    random = np.random.default_rng(space.seed)
    rooms = [read_sound(str(path)) for path in sorted((space.data / "voices/rooms").iterdir())]

    def record(samples: np.ndarray, is_voice: bool = False) -> Recording:
        samples = samples[:MAX_SAMPLES]
        versions = [mel_power(samples)]
        if split == "train":
            versions.append(mel_power(_in_room(samples, rooms[random.integers(len(rooms))], random)))
        return Recording(versions, voiced_frames(versions[0]) * is_voice)

    rows = voice_rows(space, split)
    tunes = [read_sound(row["path"]) for row in space.rows("speech/music.csv", split)]
    return Recordings(
        rows,
        voices=[record(read_sound(row["path"]), is_voice=True) for row in rows],
        noise=[record(read_sound(row["path"])) for row in rows_with_held_out(space, "voices/noise.csv", split)],
        music=[record(piece) for tune in tunes for piece in np.array_split(tune, len(tune) // MAX_SAMPLES + 1)],
        synthetic=[record(synthetic_sound(random)) for _ in range(max(round(SYNTHETIC_SOUNDS * space.effort), 1))],
    )


def load_recordings(space: Workspace, split: str) -> Recordings:
    return space.cached(f"voice-{split}.mel", lambda: _read(space, split))
