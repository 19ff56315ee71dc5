"""How often a voice goes to the right mouth, on RAVDESS's sound and its recorded face points."""

from pathlib import Path

import numpy as np

from edge_emotion.evidence import Sighting
from edge_emotion.perception.face.preprocess import face_region
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.perception.voice.reader import VoiceReader
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.tracking.tracker import Tracker
from tools.common.workspace import Workspace
from tools.scoring.figures import Figures, share
from tools.voice.clips import read_sound

FRAME_RATE = 15
JITTER = 0.002
"""The key-point model's noise on a still mouth."""


def mouth_gaps(space: Workspace) -> dict[str, np.ndarray]:
    """For each clip, the gap between the lips in each frame, as the product measures it."""
    with np.load(space.data / "clips/ravdess_landmarks.npz") as file:
        names, frames, points = file["clip"], file["frames"], file["points"].astype(float)
    five = np.stack([points[:, 36:42].mean(1), points[:, 42:48].mean(1), *points[:, [30, 48, 54]].swapaxes(0, 1)], 1)
    gaps = (points[:, 65:68, 1] - points[:, 61:64, 1]).mean(1).clip(0) / [face_region(each).side for each in five]
    return dict(zip(names, np.split(gaps, np.cumsum(frames)[:-1]), strict=True))


def _heard_from(voice: VoiceReader, sound: np.ndarray, mouths: list[np.ndarray], settings: Settings) -> set[int | None]:
    """Which of the mouths, set side by side, were ever given the voice; None stands for a person with no box."""
    tracker, timeline, speakers = Tracker(settings), SoundTimeline(), set()
    block = SAMPLE_RATE // 5
    for turn in range(len(sound) // block):
        timeline.write(sound[turn * block :][:block, None], SAMPLE_RATE, turn / 5)
        for frame in range(3 * turn, 3 * turn + 3):
            seen = [
                Sighting((place / 2, 0.3, 0.2, 0.3), gaps[frame % len(gaps)], None) for place, gaps in enumerate(mouths)
            ]
            tracker.see(frame / FRAME_RATE, seen)
        now = (turn + 1) / 5
        window = timeline.window(now)
        tracker.hear(now, voice.listen(*window) if window else None)
        speakers |= {person.box and round(2 * person.box[0]) for person in tracker.update(now)[1] if person.voice}
    return speakers  # type: ignore[return-value]


def speakers(space: Workspace, settings: Settings, split: str) -> Figures:
    gaps, random = mouth_gaps(space), np.random.default_rng(0)
    voice = VoiceReader(Bundle(settings.models))
    rows = [row for row in space.rows("voices/emotion.csv", split) if row["corpus"] == "ravdess"]
    right: dict[str, list[bool]] = {}
    for row in rows:
        own, sound = gaps[Path(row["path"]).stem], read_sound(row["path"])
        own, still = own + random.normal(0, JITTER, len(own)), random.normal(0.01, JITTER, len(own))
        other = gaps[Path(rows[random.integers(len(rows))]["path"]).stem]
        other = np.roll(other, random.integers(len(other)))
        cases: dict[str, tuple[list[np.ndarray], int | None]] = {
            "beside a still face": ([still, own], 1),
            "beside a face that mouths other speech": ([other, own], 1),
            "out of view, with a still face in view": ([still], None),
            "out of view, with a face that mouths other speech": ([other], None),
        }
        for case, (mouths, expected) in cases.items():
            right.setdefault(case, []).append(_heard_from(voice, sound, mouths, settings) == {expected})
    for case, hits in right.items():
        yield f"voice only ever given to the speaker, {case}", share(hits)
