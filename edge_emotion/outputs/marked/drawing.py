"""Draws what was read onto a colour picture: boxes, labels, head pose and who speaks."""

import math

import cv2
import numpy as np

from edge_emotion.events import Person
from edge_emotion.outputs.plot import COLOURS, Colour
from edge_emotion.results import FaceResult

FONT = cv2.FONT_HERSHEY_SIMPLEX
WHITE = (255, 255, 255)
BLACK = (20, 20, 20)
NO_LABEL = (90, 90, 90)
MIN_SCALE = 0.35
"""The smallest lettering that can still be read."""
SCALE_PER_PIXEL = 1 / 260
"""Lettering grows with the width of the face that it belongs to."""


def draw_marks(picture: np.ndarray, faces: tuple[FaceResult, ...], unseen: tuple[Person, ...]) -> None:
    """Draws in place. The tags go last, so that no box crosses one."""
    height, width = picture.shape[:2]
    boxes = [np.rint(np.multiply(face.sighting.box, (width, height, width, height))).astype(int) for face in faces]
    for face, box in zip(faces, boxes, strict=True):
        _draw_face(picture, face, *box.tolist())
    for face, box in zip(faces, boxes, strict=True):
        _draw_tags(picture, face, *box.tolist())
    scale = max(min(width, height) / 800, MIN_SCALE)
    bottom = height
    for person in unseen:
        text = f"{_verdict(person)}, {'speaking' if person.speaking else 'heard'} out of view"
        bottom -= _draw_tag(picture, text, 0, bottom, scale, _colour(person))


def _colour(person: Person) -> Colour:
    return COLOURS[person.label] if person.label else NO_LABEL


def _verdict(person: Person) -> str:
    if person.label is None:
        return f"{person.id} {(person.reason or '').replace('_', ' ')}"
    return f"{person.id} {person.label} {person.confidence:.0%}"


def _draw_face(picture: np.ndarray, face: FaceResult, x: int, y: int, width: int, height: int) -> None:
    thickness = max(round(width / 90), 1)
    for colour, stroke in ((BLACK, thickness + 2), (_colour(face.person), thickness)):  # Seen on any background.
        cv2.rectangle(picture, (x, y), (x + width, y + height), colour, stroke)
    if face.person.speaking:
        gap = 2 * thickness + 2
        cv2.rectangle(picture, (x - gap, y - gap), (x + width + gap, y + height + gap), WHITE, thickness)
    if face.sighting.head:
        # An arrow shows where the head points, and a line across its foot shows the tilt.
        yaw, pitch, roll = (math.radians(angle) for angle in face.sighting.head)
        centre = np.array([x + width / 2, y + height / 2])
        ahead = 0.8 * width * np.array([math.sin(yaw) * math.cos(pitch), -math.sin(pitch)])
        across = 0.12 * width * np.array([math.cos(roll), -math.sin(roll)])
        foot, tip, left, right = (
            tuple(np.rint(centre + offset).astype(int).tolist()) for offset in (0, ahead, -across, across)
        )
        for colour, stroke in ((BLACK, thickness + 2), (WHITE, thickness)):
            cv2.line(picture, left, right, colour, stroke, cv2.LINE_AA)
            cv2.arrowedLine(picture, foot, tip, colour, stroke, cv2.LINE_AA, tipLength=0.25)


def _draw_tags(picture: np.ndarray, face: FaceResult, x: int, y: int, width: int, height: int) -> None:
    """The label goes above the box, and speech and pose under it. In a crowd, small faces get no pose in figures."""
    scale = max(width * SCALE_PER_PIXEL, MIN_SCALE)
    _draw_tag(picture, _verdict(face.person), x, y, scale, _colour(face.person))
    notes = [("speaking", scale, WHITE)] if face.person.speaking else []
    if face.sighting.head and width * SCALE_PER_PIXEL >= MIN_SCALE:
        pose = "yaw {:+d} pitch {:+d} roll {:+d}".format(*(round(angle) for angle in face.sighting.head))
        notes.append((pose, max(0.6 * scale, MIN_SCALE), BLACK))
    bottom = min(y + height + sum(_tag_size(text, size)[1] for text, size, _ in notes), len(picture))
    for text, size, colour in reversed(notes):
        bottom -= _draw_tag(picture, text, x, bottom, size, colour)


def _stroke(scale: float) -> int:
    return max(round(1.5 * scale), 1)


def _tag_size(text: str, scale: float) -> tuple[int, int]:
    (width, height), _ = cv2.getTextSize(text, FONT, scale, _stroke(scale))
    return width + round(12 * scale), height + round(16 * scale)


def _draw_tag(picture: np.ndarray, text: str, left: int, bottom: int, scale: float, colour: Colour) -> int:
    """Text on a plate, moved to stay inside the picture. Returns the plate's height."""
    width, height = _tag_size(text, scale)
    left = max(min(left, picture.shape[1] - width), 0)
    bottom = max(bottom, height)
    cv2.rectangle(picture, (left, bottom - height), (left + width, bottom), colour, cv2.FILLED)
    blue, green, red = colour
    ink = BLACK if 0.11 * blue + 0.59 * green + 0.3 * red > 140 else WHITE
    origin = (left + round(6 * scale), bottom - round(10 * scale))
    cv2.putText(picture, text, origin, FONT, scale, ink, _stroke(scale), cv2.LINE_AA)
    return height
