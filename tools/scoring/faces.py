"""python -m tools.scoring.faces: head pose, and the pictures that are hard for the face channel.

Every picture goes through the product's face reader. The tilted, small, backlit and shadowed faces are synthetic:
they are made from GENKI's photos and the rooms.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from edge_emotion.evidence import Sighting
from edge_emotion.perception.face.preprocess import Region, crop, resize
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.tracking.fusion import top_label
from tools.common.workspace import Row, Workspace, read_grey
from tools.faces.scenes import GENKI, PORTRAITS, SCENES, animal_rows
from tools.scoring.command import scoring_command
from tools.scoring.figures import Figures, share

HEAD_COUNT = 100
HEAD_MARGIN = 1.8
"""A cut-out head is this many times as high as its face."""


class _Reader:
    """Reads still pictures, each as the first frame of a stream. With `still`, it reads them as `analyze` does."""

    def __init__(self, settings: Settings, still: bool = False) -> None:
        self._still = still
        self._settings = settings
        self._bundle = Bundle.of(settings)

    def stream(self) -> FaceReader:
        return FaceReader(self._bundle, self._settings.max_people, still=self._still)

    def faces(self, grey: np.ndarray) -> list[Sighting]:
        """The largest first."""
        return sorted(self.stream().look(grey, 0.0), key=lambda face: -face.box[2] * face.box[3])

    def label(self, face: Sighting) -> str | None:
        if face.expression is None:
            return None
        return top_label(face.expression.scores, face.expression.quality, self._settings.min_confidence)

    def finds_in_middle(self, grey: np.ndarray) -> bool:
        boxes = (face.box for face in self.faces(grey))
        return any(x < 0.5 < x + width and y < 0.5 < y + height for x, y, width, height in boxes)


def _heads(space: Workspace, reader: _Reader, split: str) -> list[np.ndarray]:
    """Upright squares around the faces of GENKI's first photos."""
    heads = []
    for row in space.rows(GENKI, split)[:HEAD_COUNT]:
        grey = read_grey(row["path"])
        if faces := reader.faces(grey):
            x, y, width, height = faces[0].box * np.tile(grey.shape[::-1], 2)
            region = Region(x + width / 2, y + height / 2, HEAD_MARGIN * height, np.radians(float(row["roll"])))
            heads.append(crop(grey, region, 192))
    return heads


def _scenes(space: Workspace, split: str, folder: str) -> list[Row]:
    return [row for row in space.rows(SCENES, split) if Path(row["path"]).parent.name == folder]


def _rooms(space: Workspace, split: str) -> list[np.ndarray]:
    return [read_grey(row["path"]) for row in _scenes(space, split, "rooms")]


def pasted(head: np.ndarray, background: np.ndarray, face_height: float, degrees: float = 0.0) -> np.ndarray:
    """A copy of the background with the head in its middle, turned anticlockwise."""
    side = round(HEAD_MARGIN * face_height)
    height, width = background.shape
    matrix = cv2.getRotationMatrix2D((side / 2, side / 2), degrees, 1.0)
    matrix[:, 2] += ((width - side) // 2, (height - side) // 2)
    small = resize(head, side, side)
    return cv2.warpAffine(small, matrix, (width, height), background.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def _share_found(
    reader: _Reader, heads: list[np.ndarray], backgrounds: list[np.ndarray], face_height: float, degrees: float = 0.0
) -> str:
    """Paste each head on the next background, tilted to the left and to the right in turn, and look for it."""
    found = []
    for index, head in enumerate(heads):
        picture = pasted(head, backgrounds[index % len(backgrounds)], face_height, degrees * (-1) ** index)
        found.append(reader.finds_in_middle(picture))
    return share(found)


def pose(space: Workspace, settings: Settings, split: str) -> Figures:
    reader = _Reader(settings)
    rows = space.rows(GENKI, split)
    # GENKI's roll is positive clockwise, and ours anticlockwise.
    truth = np.array([(float(row["yaw"]), float(row["pitch"]), -float(row["roll"])) for row in rows])
    faces = [reader.faces(read_grey(row["path"])) for row in rows]
    found = np.array([bool(each) for each in faces])
    ours = np.array([each[0].head for each in faces if each])
    yield "GENKI, face found", share(found)
    for name, measured, labelled in zip(("yaw", "pitch", "roll"), ours.T, truth[found].T, strict=True):
        error = np.abs(measured - labelled).mean()
        guess = np.abs(labelled - labelled.mean()).mean()
        correlation = np.corrcoef(measured, labelled)[0, 1]
        yield f"{name}, mean error", f"{error:.2f}°, r {correlation:.2f}; always answering the mean gives {guess:.2f}°"


def tilt(space: Workspace, settings: Settings, split: str) -> Figures:
    reader = _Reader(settings)
    heads = _heads(space, reader, split)
    rooms = [resize(room, 640, 480) for room in _rooms(space, split)]
    for degrees in (0, 45, 60, 70, 90):
        yield f"tilted by {degrees}°, found", _share_found(reader, heads, rooms, 120, degrees)


def small(space: Workspace, settings: Settings, split: str) -> Figures:
    reader = _Reader(settings)
    heads = _heads(space, reader, split)
    for width, height in ((640, 480), (1920, 1080)):
        rooms = [resize(room, width, height) for room in _rooms(space, split)]
        for name, backgrounds in (("a plain wall", [np.full((height, width), 128, np.uint8)]), ("rooms", rooms)):
            for parts in (20, 15):
                found = _share_found(reader, heads, backgrounds, height / parts)
                yield f"1/{parts} of the height at {height}p, on {name}, found", found


def _silhouette(head: np.ndarray) -> np.ndarray:
    """The head with white all around an oval that holds the head."""
    side = len(head)
    oval = np.zeros_like(head)
    cv2.ellipse(oval, (side // 2, side // 2), (round(0.28 * side), round(0.4 * side)), 0, 0, 360, [255], -1)
    return np.maximum(head, 255 - oval)


def backlit(space: Workspace, settings: Settings, split: str) -> Figures:
    reader = _Reader(settings)
    window = np.full((480, 640), 255, np.uint8)
    dark = [(0.15 * head).astype(np.uint8) for head in _heads(space, reader, split)]
    for name, figures in (("head and surroundings", dark), ("head alone", [_silhouette(each) for each in dark])):
        for face_height in (60, 140):
            found = _share_found(reader, figures, [window], face_height)
            yield f"{name} at 15% brightness on white, face of {face_height} pixels, found", found


def shadowed(space: Workspace, settings: Settings, split: str) -> Figures:
    """The brightness of each portrait falls to 12% across its middle."""
    reader = _Reader(settings, still=True)
    portraits = [read_grey(row["path"]) for row in space.rows(PORTRAITS, split)[:HEAD_COUNT]]
    for grey in portraits:
        grey[:, grey.shape[1] // 2 :] = 0.12 * grey[:, grey.shape[1] // 2 :]
    yield "portraits with one half at 12% brightness, found", share([bool(reader.faces(grey)) for grey in portraits])


def masks(space: Workspace, settings: Settings, split: str) -> Figures:
    """The largest face of each picture. Most of these people wear a mask, and are calm."""
    reader = _Reader(settings, still=True)
    found = [reader.faces(read_grey(row["path"])) for row in _scenes(space, split, "masks")]
    labels = [reader.label(faces[0]) for faces in found if faces]
    yield "masks, face found", share([bool(faces) for faces in found])
    yield "masks, labelled", share([label is not None for label in labels])
    yield (
        "masks, labelled but not neutral or happy",
        share([label not in (None, "neutral", "happy") for label in labels]),
    )
    for name, rows in (("portraits", space.rows(PORTRAITS, split)), ("GENKI", space.rows(GENKI, split))):
        bare = [faces[0] for row in rows if (faces := reader.faces(read_grey(row["path"])))]
        quality = np.mean([face.expression.quality for face in bare if face.expression])
        labelled = share([reader.label(face) is not None for face in bare])
        yield f"bare faces, {name}, found", f"{len(bare)} of {len(rows)}"
        yield f"bare faces, {name}, labelled", f"{labelled}; mean quality {quality:.3f}"


def nobody(space: Workspace, settings: Settings, split: str) -> Figures:
    """The animals have no `valid`, so there this reads `train`, which the models learned from."""
    reader = _Reader(settings, still=True)
    animals = animal_rows(space, "train" if split == "valid" else split)
    for name, rows in (("animals", animals), ("empty rooms", _scenes(space, split, "rooms"))):
        found = [reader.faces(read_grey(row["path"])) for row in rows]
        yield f"{name} labelled", share([any(map(reader.label, faces)) for faces in found])
        yield f"{name} with a face found", share([bool(faces) for faces in found])


def _cuts(space: Workspace, reader: _Reader, split: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pairs of a room with a face somewhere in it, and an empty room."""
    rooms = [resize(room, 640, 480) for room in _rooms(space, split)]
    random = np.random.default_rng(0)
    for head in 5 * _heads(space, reader, split):
        before, after = (rooms[index] for index in random.integers(len(rooms), size=2))
        shift = random.integers(-120, 120, 2)
        yield np.roll(pasted(head, before, random.uniform(50, 160)), shift, (0, 1)), after


def cuts(space: Workspace, settings: Settings, split: str) -> Figures:
    reader = _Reader(settings)
    stayed = []
    for before, after in _cuts(space, reader, split):
        stream = reader.stream()
        if stream.look(before, 0.0, read=False):
            stayed.append(any(stream.look(after, step / 15, search=False, read=False) for step in range(1, 6)))
    yield "cuts to an empty room after which a face is still followed", share(stayed)


if __name__ == "__main__":
    scoring_command(pose, tilt, small, backlit, shadowed, masks, nobody, cuts)()
