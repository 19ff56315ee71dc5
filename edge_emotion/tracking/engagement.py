"""Decides whether a person is engaged: they have come near, face the device, and have stayed a moment."""

from edge_emotion.evidence import Box
from edge_emotion.settings import Settings
from edge_emotion.tracking.visits import is_visiting

ENGAGE_SECONDS = 1.0
"""How long someone must be near and face the device. A passer-by's glance is shorter."""
AWAY_SECONDS = 4.0
"""How long an engaged person may look away or be hidden, as when they search their bag."""
FAR_SECONDS = 1.0
"""How long they may be far off, or outside the zone."""
STILL_NEAR = 0.75
"""An engaged person is near until their face shrinks to this share of `near_face_size`."""


class EngagementDetector:
    """Follows one face. It is easier to stay engaged than to become so, which keeps the state from flickering."""

    def __init__(self, settings: Settings, time: float) -> None:
        self._settings = settings
        self.engaged = False
        self._last_absent = time
        """The last time at which they were not both near and facing."""
        self._last_near = time
        self._last_facing = time

    def update(self, time: float, box: Box, facing: bool, alive: bool) -> None:
        """Take one reading. A face that is not known to be `alive` may be a picture, and is not engaged."""
        least_height = self._settings.near_face_size * (STILL_NEAR if self.engaged else 1.0)
        near = box[3] >= least_height and is_visiting(box, self._settings)
        if near:
            self._last_near = time
        if facing:
            self._last_facing = time
        if not (near and facing):
            self._last_absent = time
        if not alive:
            self.engaged = False
        elif self.engaged:
            self.engaged = time - self._last_near < FAR_SECONDS and time - self._last_facing < AWAY_SECONDS
        else:
            self.engaged = time - self._last_absent >= ENGAGE_SECONDS - 1e-6
