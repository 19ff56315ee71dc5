"""Pictures with their faces: boxes from the manifest where it has them, the rest from the teachers."""

import json
import logging
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edge_emotion.perception.face.preprocess import Region, face_region
from tools.common.environments import FACE_TEACHERS, python_with
from tools.common.workspace import Row, Workspace, read_grey
from tools.faces.label import RESULT

log = logging.getLogger(__name__)
MIRRORED_POINTS = [1, 0, 2, 4, 3]


@dataclass(frozen=True)
class Face:
    region: Region
    points: np.ndarray | None = None
    """Eyes, nose tip and mouth corners."""
    mouth: float | None = None
    """The gap between the lips as a share of the region's side. Known only where the mesh fitted."""
    ignore: bool = False

    def mirrored(self, width: int) -> "Face":
        region = Region(width - self.region.x, self.region.y, self.region.side, -self.region.angle)
        points = None if self.points is None else self.points[MIRRORED_POINTS] * (-1, 1) + (width, 0)
        return Face(region, points, self.mouth, self.ignore)


@dataclass(frozen=True)
class Scene:
    grey: np.ndarray
    faces: list[Face]
    manifest: str
    label: str

    def mirrored(self) -> "Scene":
        faces = [face.mirrored(self.grey.shape[1]) for face in self.faces]
        return Scene(np.ascontiguousarray(self.grey[:, ::-1]), faces, self.manifest, self.label)


def _teacher_labels(space: Workspace) -> dict[str, list[dict[str, Any]]]:
    if not (space.work / RESULT).exists():
        log.info("labelling faces with the teachers, in an environment of their own")
        python = python_with(space.work / "teachers", FACE_TEACHERS)
        subprocess.run([python, "-m", "tools.faces.label", space.data, space.work], check=True)
    return json.loads((space.work / RESULT).read_text())


def _box_region(x: float, y: float, width: float, height: float) -> Region:
    return Region(x + width / 2, y + height / 2, height / 1.05)


def _taught(found: dict[str, Any]) -> Face:
    if found["mesh"]:
        mesh = np.array(found["mesh"])
        region = face_region(mesh)
        upper, lower = region.from_picture(mesh[5:])[:, 1]
        return Face(region, mesh[:5], max(float(lower - upper), 0.0))
    return Face(_box_region(*found["box"]), np.array(found["points"]), ignore=found["score"] < 0.7)


def _same(one: Region, other: Region) -> bool:
    return bool(np.hypot(one.x - other.x, one.y - other.y) < 0.35 * one.side and 0.6 < one.side / other.side < 1.7)


def _merged(boxes: list[Row], taught: list[Face]) -> list[Face]:
    """The manifest says which faces there are; the teachers add their key points."""
    faces = []
    for box in boxes:
        region = _box_region(*(float(box[key]) for key in ("x", "y", "width", "height")))
        match = next((face for face in taught if _same(region, face.region) and not face.ignore), Face(region))
        faces.append(Face(match.region, match.points, match.mouth, box["ignore"] == "1"))
    unlisted = [face for face in taught if not any(_same(face.region, known.region) for known in faces)]
    return faces + [Face(face.region, ignore=True) for face in unlisted]


def load_scenes(space: Workspace, split: str) -> list[Scene]:
    labels, boxes = _teacher_labels(space), defaultdict(list)
    for box in space.rows("scenes/boxes.csv"):
        boxes[box["path"]].append(box)
    scenes = []
    for manifest in ("scenes/images.csv", "faces/portraits.csv", "faces/ferplus.csv"):
        for row in space.rows(manifest, split):
            found = labels.get(str(Path(row["path"]).relative_to(space.data)))
            if found is None:
                continue
            grey, faces = read_grey(row["path"]), [_taught(each) for each in found]
            if row.get("truth") == "boxes":
                faces = _merged(boxes[row["path"]], faces)
            elif "ferplus" in manifest:
                whole, fitted = _box_region(0, 0, *grey.shape), faces[0].region
                if not (_same(whole.scaled(0.8), fitted.scaled(0.8)) and 0.8 < fitted.side / len(grey) < 1.25):
                    continue  # The mesh went astray.
            scenes.append(Scene(grey, faces, manifest, row.get("label", "")))
    return scenes


def sampling_shares(manifests: list[str], shares: dict[str, float]) -> np.ndarray:
    """A chance for each item, such that each manifest gets its share of the draws."""
    names, index, counts = np.unique(manifests, return_inverse=True, return_counts=True)
    chances = (np.array([shares[name] for name in names]) / counts)[index]
    return chances / chances.sum()
