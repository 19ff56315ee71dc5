"""Suggests `--rotate` for a camera that is mounted on its side or upside down."""

import numpy as np

from edge_emotion.capture.conditioning import rotated, to_grey, with_aspect
from edge_emotion.events import Check
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.privacy.mask import masked
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings

UPRIGHT_DEGREES = 45
"""A face that is tilted by more would be nearer to upright after a quarter turn."""


def check_rotation(picture: np.ndarray, settings: Settings) -> Check:
    """Look for an upright face in a camera's picture, first as the settings turn it, and then each other way."""
    bundle = Bundle.of(settings)
    # The mask goes on first, so that no model sees what it hides, whichever way the picture is turned next.
    grey = masked(with_aspect(rotated(to_grey(picture), settings.rotate), settings.aspect), settings.mask)
    if _clearest_upright_face(bundle, grey):
        return Check("rotation", True, "A face is in view, and upright.")
    qualities = {turn: _clearest_upright_face(bundle, rotated(grey, turn)) for turn in (90, 180, 270)}
    turn = max(qualities, key=qualities.__getitem__)
    if not qualities[turn]:
        return Check("rotation", None, "No face is in view. Stand before the camera to check which way up it is.")
    wanted = (settings.rotate + turn) % 360
    remedy = f"Use --rotate {wanted}, or `rotate = {wanted}` in the settings file."
    if settings.mask:
        remedy += " Then set the mask again, as it refers to the turned picture."
    return Check("rotation", False, f"An upright face is found only when the picture is turned. {remedy}")


def _clearest_upright_face(bundle: Bundle, grey: np.ndarray) -> float:
    """The quality of the clearest upright face, or 0 if there is none."""
    sightings = FaceReader(bundle, Settings.max_people).look(grey, 0.0)
    upright = [each for each in sightings if each.head and abs(each.head[2]) <= UPRIGHT_DEGREES]
    return max((each.expression.quality for each in upright if each.expression), default=0.0)
