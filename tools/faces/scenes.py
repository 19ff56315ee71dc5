"""Pictures with their faces: boxes from the manifest where it has them, the rest from the teachers."""

import json
import logging
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge_emotion.perception.face.pose import yaw_and_pitch_of
from edge_emotion.perception.face.preprocess import Region, face_region, resize
from tools.common.environments import FACE_TEACHERS, python_with
from tools.common.workspace import Row, Workspace, read_grey
from tools.faces.label import RESULT

log = logging.getLogger(__name__)
MIRRORED_POINTS = [1, 0, 2, 4, 3]
SCENES = "scenes/images.csv"
PORTRAITS = "faces/portraits.csv"
CROPS = "faces/ferplus.csv"
GENKI = "photos/genki.csv"
ANIMALS = "photos/animals.csv"
ANIMALS_WITH_PEOPLE = {"007", "012", "032", "048", "052", "053", "066", "078", "089", "092", "106", "115", "218"}
"""The photos of animals that also show someone's head. This list is model-labelled."""
MESH_GAINS = (1.17, 0.75)
MESH_OFFSETS = (0.0, 1.0)
"""These bring the mesh's yaw and pitch to the scale of GENKI's labels on `train`.

The best fit for pitch has a gain of 0.5, because the mesh takes some of a face's build for pitch. That would
halve every nod, so the gain is as high as the error on GENKI allows.
"""


@dataclass(frozen=True)
class Face:
    """One labelled face. With `ignore`, finding it counts neither way."""

    region: Region
    points: np.ndarray | None = None
    """Eyes, nose tip and mouth corners."""
    mouth: float | None = None
    """The gap between the lips as a share of the region's side. Known only where the mesh fitted."""
    ignore: bool = False
    yaw: float | None = None
    pitch: float | None = None
    """In degrees. Yaw is known wherever the points are, and pitch only where the mesh fitted or GENKI gives it."""

    def mirrored(self, width: int) -> "Face":
        region = Region(width - self.region.x, self.region.y, self.region.side, -self.region.angle)
        points = None if self.points is None else self.points[MIRRORED_POINTS] * (-1, 1) + (width, 0)
        return replace(self, region=region, points=points, yaw=None if self.yaw is None else -self.yaw)


@dataclass(frozen=True)
class Scene:
    """A picture with all its faces."""

    grey: np.ndarray
    faces: list[Face]
    manifest: str
    label: str
    masks: bool = False
    """Whether most people in it wear medical masks. Which of them do is not known."""

    def mirrored(self) -> "Scene":
        faces = [face.mirrored(self.grey.shape[1]) for face in self.faces]
        return replace(self, grey=cv2.flip(self.grey, 1), faces=faces)


def _teacher_labels(space: Workspace) -> dict[str, list[dict[str, Any]]]:
    if not (space.work / RESULT).exists():
        log.info("labelling faces with the teachers, in an environment of their own")
        python = python_with(space.work / "teachers", FACE_TEACHERS)
        subprocess.run([python, "-m", "tools.faces.label", space.data, space.work], check=True)
    return json.loads((space.work / RESULT).read_text())


def _box_region(x: float, y: float, width: float, height: float) -> Region:
    return Region(x + width / 2, y + height / 2, height / 1.05)


def _mesh_pose(anchors: np.ndarray) -> np.ndarray:
    """Yaw and pitch in degrees, from the two sides of the face, the forehead and the base of the nose."""
    across = anchors[1] - anchors[0]
    across /= np.linalg.norm(across)
    down = anchors[3] - anchors[2]
    down -= across * (down @ across)
    backward = np.cross(across, down)
    angles = np.degrees([np.arcsin(across[2]), np.arctan2(-down[2], backward[2])])
    return angles * MESH_GAINS + MESH_OFFSETS


def _taught(found: dict[str, Any]) -> Face:
    if "mesh" in found:
        mesh = np.array(found["mesh"])
        region = face_region(mesh)
        upper, lower = region.from_picture(mesh[5:])[:, 1]
        yaw, pitch = _mesh_pose(np.array(found["anchors"]))
        return Face(region, mesh[:5], max(float(lower - upper), 0.0), yaw=yaw, pitch=pitch)
    points = np.array(found["points"])
    yaw, _ = yaw_and_pitch_of(points)
    return Face(_box_region(*found["box"]), points, ignore=found["score"] < 0.7, yaw=yaw)


def _same(one: Region, other: Region) -> bool:
    return bool(np.hypot(one.x - other.x, one.y - other.y) < 0.35 * one.side and 0.6 < one.side / other.side < 1.7)


def _merged(boxes: list[Row], taught: list[Face]) -> list[Face]:
    """The manifest says which faces there are; the teachers add their key points."""
    faces = []
    for box in boxes:
        region = _box_region(*(float(box[key]) for key in ("x", "y", "width", "height")))
        match = next((face for face in taught if _same(region, face.region) and not face.ignore), Face(region))
        faces.append(replace(match, ignore=box["ignore"] == "1"))
    unlisted = [face for face in taught if not any(_same(face.region, known.region) for known in faces)]
    return faces + [Face(face.region, ignore=True) for face in unlisted]


def _with_labelled_pose(faces: list[Face], row: Row) -> list[Face]:
    """GENKI's labels are for the largest face. They and the mesh are about as noisy, so each counts for half."""
    sure = [face for face in faces if not face.ignore]
    if not sure:
        return faces
    main = max(sure, key=lambda face: face.region.side)
    yaw = float(row["yaw"])
    pitch = float(row["pitch"])
    if main.yaw is not None and main.pitch is not None:
        yaw = (yaw + main.yaw) / 2
        pitch = (pitch + main.pitch) / 2
    return [replace(face, yaw=yaw, pitch=pitch) if face is main else face for face in faces]


def _fingerprint(grey: np.ndarray) -> np.ndarray:
    """Two copies of one picture have fingerprints whose dot product is nearly 1."""
    thumbnail = resize(grey, 12, 12).ravel().astype(float)
    thumbnail -= thumbnail.mean()
    return thumbnail / (np.linalg.norm(thumbnail) + 1e-6)


def load_scenes(space: Workspace, split: str, manifests: Iterable[str] = (SCENES, PORTRAITS, CROPS)) -> list[Scene]:
    labels = _teacher_labels(space)
    boxes = defaultdict(list)
    for box in space.rows("scenes/boxes.csv"):
        boxes[box["path"]].append(box)
    animals = np.stack([_fingerprint(read_grey(row["path"])) for row in space.rows(ANIMALS)])
    scenes = []
    for manifest in manifests:
        for row in space.rows(manifest, split):
            path = Path(row["path"])
            found = labels.get(str(path.relative_to(space.data)))
            if found is None:
                continue
            grey = read_grey(row["path"])
            faces = [_taught(each) for each in found]
            if row.get("truth") == "boxes":
                faces = _merged(boxes[row["path"]], faces)
            elif row.get("truth") == "unlabelled" and (animals @ _fingerprint(grey)).max() > 0.97:
                continue  # A copy of an animal's photo. The teachers take some animals for people.
            elif manifest == GENKI:
                faces = _with_labelled_pose(faces, row)
            elif manifest == CROPS and not _fills_crop(faces[0].region, grey):
                continue  # The mesh went astray.
            scenes.append(Scene(grey, faces, manifest, row.get("label", ""), masks=path.parent.name == "masks"))
    return scenes


def _fills_crop(fitted: Region, grey: np.ndarray) -> bool:
    whole = _box_region(0, 0, *grey.shape)
    return _same(whole.scaled(0.8), fitted.scaled(0.8)) and 0.8 < fitted.side / len(grey) < 1.25


def animal_rows(space: Workspace, split: str) -> list[Row]:
    """The photos of animals with nobody in them."""
    return [row for row in space.rows(ANIMALS, split) if Path(row["path"]).stem not in ANIMALS_WITH_PEOPLE]


def load_animals(space: Workspace, split: str) -> list[Scene]:
    return [Scene(read_grey(row["path"]), [], ANIMALS, "") for row in animal_rows(space, split)]


def sampling_shares(manifests: list[str], shares: dict[str, float]) -> np.ndarray:
    """A chance for each item, such that each manifest gets its share of the draws."""
    names, index, counts = np.unique(manifests, return_inverse=True, return_counts=True)
    chances = (np.array([shares[name] for name in names]) / counts)[index]
    return chances / chances.sum()
