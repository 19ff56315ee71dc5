"""Decides whether a person faces the device, from their head pose, and holds the answer steady."""

import math

from edge_emotion.events import Head
from edge_emotion.evidence import Pose
from edge_emotion.settings import Settings

RELEASE_DEGREES = 10.0
"""Someone who faces the device may turn this much past `facing_degrees` and still count."""
PITCH_WEIGHT = 0.7
"""Pitch counts for less than yaw: it differs more between faces at rest, and with a person's height."""
TURN_TO_SECONDS = 0.4
TURN_AWAY_SECONDS = 0.6
"""How long a turn must last. A look that sweeps past the device, or a glance aside, is shorter."""
HIDDEN_SECONDS = 0.3
"""A face that has been out of sight for longer has no pose, and counts as turned away."""


def head_of(pose: Pose) -> Head:
    """A pose as it is reported: to a tenth of a degree."""
    return Head(*(round(float(angle), 1) + 0.0 for angle in pose))  # Adding zero turns -0.0 into 0.0.


class FacingDetector:
    """Follows one face. Separate thresholds and delays for turning to and away keep `facing` from flickering."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pose: Pose | None = None
        self._seen = -math.inf
        self._agreed = -math.inf
        """The last time at which the pose agreed with `facing`."""
        self.head: Head | None = None
        self.facing: bool | None = None
        """None until the face has had a pose."""

    def see(self, time: float, pose: Pose) -> None:
        self._pose = pose
        self._seen = time

    def update(self, time: float, last_look: float) -> None:
        """Set `head` and `facing` for the reading at `time`. `last_look` is when a frame was last looked at."""
        if self._pose is None:
            return
        visible = last_look - self._seen <= HIDDEN_SECONDS
        self.head = head_of(self._pose) if visible else None
        limit = self._settings.facing_degrees + (RELEASE_DEGREES if self.facing else 0.0)
        towards = visible and self._degrees_from_screen(self._pose) <= limit
        hold_seconds = TURN_AWAY_SECONDS if self.facing else TURN_TO_SECONDS
        if self.facing in (None, towards) or time - self._agreed > hold_seconds + 1e-6:
            self.facing = towards
            self._agreed = time

    def _degrees_from_screen(self, pose: Pose) -> float:
        yaw, pitch, _ = pose
        return math.hypot(yaw - self._settings.screen_yaw, PITCH_WEIGHT * (pitch - self._settings.screen_pitch))
