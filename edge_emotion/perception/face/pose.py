"""Head pose from the five key points.

Angles are in degrees. Positive is turned to the picture's right, chin up, and anticlockwise in the picture.
"""

import math

import numpy as np

from edge_emotion.perception.face.preprocess import Region, face_region

# These bring the result close to the pose that the key-point model is taught.
WIDTH_PER_NOSE_DEPTH = 1.7
LEVEL_NOSE_HEIGHT = 0.55
"""How far down the nose tip is, from the eyes to the mouth, when the head is level."""
PITCH_PER_NOSE_HEIGHT = -70.0


def roll_of(region: Region) -> float:
    return -math.degrees(region.angle)


def yaw_and_pitch_of(points: np.ndarray) -> tuple[float, float]:
    """A rough pose from where the nose tip lies between the eyes and the mouth corners."""
    left, right, nose, mouth_left, mouth_right = face_region(points).from_picture(points[:5])
    eyes = (left + right) / 2
    mouth = (mouth_left + mouth_right) / 2
    # As the head turns, the nose moves aside with the sine of the yaw, and the face narrows with its cosine.
    aside = nose[0] - (eyes[0] + mouth[0]) / 2
    width = (right[0] - left[0] + mouth_right[0] - mouth_left[0]) / 2
    yaw = math.degrees(math.atan2(WIDTH_PER_NOSE_DEPTH * aside, max(width, 0.0)))
    nose_height = (nose[1] - eyes[1]) / max(mouth[1] - eyes[1], 1e-6)
    pitch = PITCH_PER_NOSE_HEIGHT * (nose_height - LEVEL_NOSE_HEIGHT)
    return yaw, min(max(float(pitch), -90.0), 90.0)
