"""Head poses over time, for scoring gestures: real ones from RAVDESS's face points, and synthetic gestures."""

from pathlib import Path

import numpy as np

from tools.common.workspace import Workspace

FRAME_RATE = 15
RIGID_POINTS = {
    **{0: (-72, 5, -75), 16: (72, 5, -75), 1: (-70, 25, -73), 15: (70, 25, -73)},
    **{36: (-45, 0, -12), 45: (45, 0, -12), 39: (-17, 1, -5), 42: (17, 1, -5)},
    **{27: (0, -2, 6), 28: (0, 11, 14), 29: (0, 24, 22), 30: (0, 36, 27), 31: (-13, 46, 8), 35: (13, 46, 8)},
}
"""Those of the 68 points that speech and expression hardly move, on a typical head: right, down and forward, in mm."""
PITCH_SCALE = 0.75
"""The product's pitch follows GENKI's labels, which are about this share of the geometric angle."""
JITTER_DEGREES = 0.7
"""The noise that is added to every pose, for the key-point model's own."""
LEAD_IN_SECONDS = 1.0


def poses_from_points(points: np.ndarray) -> np.ndarray:
    """Yaw, pitch and roll in degrees for each frame's 68 points, by fitting a scaled orthographic camera."""
    model = np.array(list(RIGID_POINTS.values()), float)
    seen = points[:, list(RIGID_POINTS)].astype(float)
    projection = np.linalg.pinv(model - model.mean(0)) @ (seen - seen.mean(1, keepdims=True))
    left, _, right = np.linalg.svd(projection, full_matrices=False)
    axes = left @ right  # For each frame, where the model's three axes point in the picture.
    yaw = np.arcsin(axes[:, 2, 0])
    pitch = -PITCH_SCALE * np.arcsin(axes[:, 2, 1])
    roll = -np.arctan2(axes[:, 0, 1], axes[:, 0, 0])
    return np.degrees(np.stack([yaw, pitch, roll], 1))


def talkers(space: Workspace, split: str) -> list[np.ndarray]:
    """The poses of each RAVDESS clip of a split."""
    with np.load(space.data / "clips/ravdess_landmarks.npz") as file:
        clips = np.split(file["points"], np.cumsum(file["frames"])[:-1])
        points = dict(zip(file["clip"], clips, strict=True))
    rows = [row for row in space.rows("voices/emotion.csv", split) if row["corpus"] == "ravdess"]
    return [poses_from_points(points[Path(row["path"]).stem]) for row in rows]


def synthetic_gesture(name: str, cycles: int, random: np.random.Generator, rate: float = FRAME_RATE) -> np.ndarray:
    """Poses that rest for `LEAD_IN_SECONDS`, make one gesture, and rest again.

    It has 1.5 to 3 cycles a second, each up to a fifth smaller than the last, on a slow drift. A nod dips by 12 to 25
    degrees, and a single one by 16 to 28. A shake spans 15 to 40. A fifth of the motion may leak into the other axis.
    """
    hertz = random.uniform(1.5, 3.0)
    times = np.arange(0, 2 * LEAD_IN_SECONDS + cycles / hertz, 1 / rate) + random.uniform(0, 1 / rate)
    phase = ((times - LEAD_IN_SECONDS) * hertz).clip(0, cycles)
    fading = random.uniform(0.8, 1.0) ** phase
    leak = random.uniform(-0.2, 0.2)
    if name == "nod":
        depth = random.uniform(16, 28) if cycles == 1 else random.uniform(12, 25)
        motion = -PITCH_SCALE * depth * fading * (1 - np.cos(2 * np.pi * phase)) / 2
        direction = (leak, 1.0, 0.0)
    else:
        motion = random.choice([-1, 1]) * random.uniform(15, 40) * fading * np.sin(2 * np.pi * phase) / 2
        direction = (1.0, leak, 0.0)
    drift = random.uniform(-10, 10, 3) + np.outer(times, random.uniform(-2, 2, 3))
    return np.outer(motion, direction) + drift


def with_jitter(poses: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return poses + random.normal(0, JITTER_DEGREES, poses.shape)
