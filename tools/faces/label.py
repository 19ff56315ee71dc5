"""Ask the teachers, YuNet and MediaPipe's face mesh, where the faces and their key points are.

They need older libraries than the product does, so this file runs in an environment of its own.
Usage: python -m tools.faces.label DATA WORK
"""

import json
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge_emotion.perception.face.preprocess import Region, crop
from tools.common.workspace import Workspace

RESULT = "face-labels.json"
CROPS = 9000
"""Expression crops add open mouths and grimaces; more of them would outweigh the scenes."""
MESH_SIDE = 192
# Mesh points to average, for: two eyes, the nose tip, two mouth corners, the inner upper and lower lip.
MESH_POINTS = ([33, 133], [362, 263], [4], [61], [291], [13], [14])
# Mesh points to average, for: the two sides of the face, the forehead and the base of the nose.
# No expression moves them much, so they show how the head is turned.
ANCHOR_POINTS = ([33, 133, 127, 234], [362, 263, 356, 454], [10, 109, 338], [2, 98, 327])


class Teachers:
    """YuNet finds the faces, and the mesh refines those that it can."""

    def __init__(self) -> None:
        import mediapipe
        import yuface

        self._detect = yuface.detect
        self._mesh = mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=True)

    def mesh(self, picture: np.ndarray, region: Region) -> dict[str, Any]:
        """Seven points in the picture as `mesh`, and four in space as `anchors`. Empty where no mesh fits."""
        cut = cv2.cvtColor(crop(picture, region, MESH_SIDE), cv2.COLOR_BGR2RGB)
        found = self._mesh.process(cut).multi_face_landmarks
        if not found:
            return {}
        landmarks = found[0].landmark

        def middles(groups: tuple[list[int], ...]) -> np.ndarray:
            places = [[(landmarks[i].x, landmarks[i].y, landmarks[i].z) for i in group] for group in groups]
            return np.array([np.mean(group, 0) for group in places])

        points = region.to_picture(middles(MESH_POINTS)[:, :2] - 0.5)
        return {"mesh": points.round(2).tolist(), "anchors": middles(ANCHOR_POINTS).round(4).tolist()}

    def faces(self, picture: np.ndarray, margin: int = 0) -> list[dict[str, Any]]:
        """Each face's score, box, five points and, where the mesh agrees with YuNet, seven finer points."""
        padded = cv2.copyMakeBorder(picture, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
        faces = []
        for score, box, flat in zip(*self._detect(padded, conf=0.3), strict=True):
            x, y, width, height = (box - (margin, margin, 0, 0)).tolist()
            points = flat.reshape(5, 2) + 0.5 - margin
            fitted = {}
            if score > 60 and height >= 28:
                fitted = self.mesh(picture, Region(x + width / 2, y + height / 2, 1.7 * height))
            if fitted and np.abs(points - fitted["mesh"][:5]).mean() > 0.07 * height:
                fitted = {}
            faces.append({"score": score / 100, "box": [x, y, width, height], "points": points.tolist(), **fitted})
        return faces


def label(space: Workspace) -> None:
    teachers = Teachers()
    labels: dict[str, Any] = {}

    def each(manifest: str, limit: int | None = None) -> Any:
        for row in [row for row in space.rows(manifest) if row["split"] != "test"][:limit]:
            yield str(Path(row["path"]).relative_to(space.data)), cv2.imread(row["path"]), row

    for name, picture, row in each("scenes/images.csv"):
        labels[name] = [] if row["truth"] == "no_faces" else teachers.faces(picture)
    for manifest in ("faces/portraits.csv", "photos/genki.csv"):
        for name, picture, _ in each(manifest):
            labels[name] = teachers.faces(picture, margin=48)
    for name, picture, _ in each("faces/ferplus.csv", CROPS):
        side = len(picture)
        if fitted := teachers.mesh(picture, Region(side / 2, side / 2, 1.6 * side)):
            labels[name] = [{"score": 1.0, "box": [0, 0, side, side], "points": fitted["mesh"][:5], **fitted}]
    space.work.mkdir(parents=True, exist_ok=True)
    (space.work / RESULT).write_text(json.dumps(labels))


if __name__ == "__main__":
    label(Workspace(Path(sys.argv[1]), Path(sys.argv[2])))
