"""Clips of one person speaking, each with the motion of their lips."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.perception.face.preprocess import face_region
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.pipeline.scheduler import turn_number
from edge_emotion.runtime.bundle import Bundle
from tools.common.workspace import Row, Workspace
from tools.voice.clips import read_sound

FRAME_RATE = 15
BLOCK = SAMPLE_RATE // 50
RAVDESS_CLIPS = 300
"""So many are taken from each split."""


@dataclass(frozen=True)
class Clip:
    speaker: str
    label: str
    sound: np.ndarray
    start: float
    end: float
    """When the speech begins and ends."""
    lip_times: np.ndarray
    gaps: np.ndarray
    jitter: float
    """The noise to add to the gaps, where they do not come from the product's own key-point model."""


def clips_of(space: Workspace, corpus: str, split: str) -> list[Clip]:
    """`corpus` is ravdess, grid or javanese."""
    read = _ravdess if corpus == "ravdess" else _videos
    return space.cached(f"turns-{corpus}-{split}", lambda: read(space, corpus, split))


def video_rows(space: Workspace, corpus: str, split: str) -> list[Row]:
    rows = [row for row in space.rows("talking/emotion.csv", split) if row["corpus"] == corpus]
    return rows + space.rows("everyday/grid.csv", split) if corpus == "grid" else rows


def _ravdess(space: Workspace, corpus: str, split: str) -> list[Clip]:
    with np.load(space.data / "clips/ravdess_landmarks.npz") as file:
        names = file["clip"]
        faces = dict(zip(names, np.split(file["points"].astype(float), np.cumsum(file["frames"])[:-1]), strict=True))
    rows = [row for row in space.rows("voices/emotion.csv", split) if row["corpus"] == corpus]
    clips = []
    for index in np.random.default_rng(0).permutation(len(rows))[:RAVDESS_CLIPS]:
        points = faces[Path(rows[index]["path"]).stem]
        eyes = [points[:, 36:42].mean((0, 1)), points[:, 42:48].mean((0, 1))]
        side = face_region(np.array([*eyes, *points[:, [30, 48, 54]].mean(0)])).side
        gaps = (points[:, 65:68, 1] - points[:, 61:64, 1]).mean(1).clip(0) / side
        clips.append(_clip(rows[index], np.arange(len(gaps)) / FRAME_RATE, gaps, jitter=0.002))
    return clips


def _videos(space: Workspace, corpus: str, split: str) -> list[Clip]:
    bundle = Bundle()
    clips = []
    for row in video_rows(space, corpus, split):
        reader = FaceReader(bundle, 1)
        turn = -1
        lips = []
        with MediaFile(row["path"], sound=False) as file:
            for frame in file:
                if isinstance(frame, Frame) and turn_number(frame.time, FRAME_RATE) > turn:
                    turn = turn_number(frame.time, FRAME_RATE)
                    lips += [(frame.time, each.mouth) for each in reader.look(frame.grey(), frame.time, read=False)]
        times, gaps = np.array(lips).T
        clips.append(_clip(row, times, gaps, jitter=0.0))
    return clips


def _clip(row: Row, lip_times: np.ndarray, gaps: np.ndarray, jitter: float) -> Clip:
    """The speech is what is within 25 dB of the peak, and clear of the background."""
    sound = read_sound(row["path"])
    power = np.convolve(sound[: len(sound) // BLOCK * BLOCK].reshape(-1, BLOCK).var(1), np.ones(3) / 3, "same")
    threshold = min(max(power.max() / 300, 8 * np.quantile(power, 0.1)), power.max() / 4)
    first, last = np.flatnonzero(power >= threshold)[[0, -1]] * BLOCK / SAMPLE_RATE
    level = np.sqrt(power[power >= threshold].mean())
    label = row.get("label", "")
    return Clip(row["speaker"], label, 0.05 * sound / level, first, last + 0.02, lip_times, gaps, jitter)
