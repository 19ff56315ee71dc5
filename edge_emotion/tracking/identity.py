"""Matches faces from one frame to the next by place, size and motion. Nothing here can recognise a face."""

import math
from collections.abc import Sequence

from edge_emotion.evidence import Box

REACH = 0.9
"""How far a face may be from where it was expected, in face sizes."""
REACH_PER_SECOND = 1.2
"""The reach grows by this while the face is hidden."""
COAST_SECONDS = 0.6
"""A hidden face is expected to move on for this long, so that two who pass each other keep their ids."""
VELOCITY_SECONDS = 0.25
"""The time constant with which velocity is smoothed."""
WALKING_SPEED = 1.0
"""A face that was lost while it moved sideways at this many of its widths a second was going somewhere."""
RECEDING_RATE = 0.3
"""A face that was lost while it shrank by this share of its size a second was backing away."""
GONE_SECONDS = 0.5
"""A face that was going somewhere counts as having left once it has been hidden for this long."""
BEHIND = 0.5
"""How far back along its way, in face widths, such a face cannot be."""
NEARER = 0.2
"""How much larger, as the log of the ratio, a face that was backing away cannot be."""


class Motion:
    """Where one face is and where it is heading."""

    def __init__(self, time: float, box: Box) -> None:
        self.time = time
        self.box = box
        self._velocity_x = 0.0
        self._velocity_y = 0.0
        self._growth_rate = 0.0
        """The change in the log of the face's height, per second."""

    def update(self, time: float, box: Box) -> None:
        if (elapsed := time - self.time) > 0:
            share = 1 - math.exp(-elapsed / VELOCITY_SECONDS)
            x, y = _centre(self.box)
            new_x, new_y = _centre(box)
            self._velocity_x += share * ((new_x - x) / elapsed - self._velocity_x)
            self._velocity_y += share * ((new_y - y) / elapsed - self._velocity_y)
            self._growth_rate += share * (math.log(box[3] / self.box[3]) / elapsed - self._growth_rate)
        self.time = time
        self.box = box

    def mismatch(self, time: float, box: Box) -> float:
        """Under 1 if this could be the same face; the lower the likelier."""
        hidden = time - self.time
        x, y = _centre(self.box)
        new_x, new_y = _centre(box)
        coast = min(hidden, COAST_SECONDS)
        width = max(box[2], self.box[2])
        height = max(box[3], self.box[3])
        distance = math.hypot(
            (x + coast * self._velocity_x - new_x) / width, (y + coast * self._velocity_y - new_y) / height
        )
        growth = abs(math.log(box[3] / self.box[3]))
        # A face that was there a moment ago has the better claim than one that has long been hidden.
        return (distance + growth) / (REACH + REACH_PER_SECOND * hidden) + min(0.3 * hidden, 0.3)

    @property
    def standing(self) -> bool:
        """Whether the face was staying in its place when it was last seen."""
        return abs(self._velocity_x) < WALKING_SPEED * self.box[2] and self._growth_rate > -RECEDING_RATE

    def has_left(self, last_look: float, box: Box) -> bool:
        """Whether the motion shows that this face went away, so that one which now appears at `box` is another's."""
        if last_look - self.time < GONE_SECONDS:
            return False
        _, top, width, height = self.box
        if abs(self._velocity_x) >= WALKING_SPEED * width:
            x = _centre(self.box)[0]
            out_of_picture = not 0 < x + COAST_SECONDS * self._velocity_x < 1
            behind = (x - _centre(box)[0]) * math.copysign(1, self._velocity_x) > BEHIND * width
            if out_of_picture or behind:
                return True
        cut_by_edge = top <= 0 or top + height >= 1 - 1e-6  # Then the box shrinks as someone ducks or stands up.
        return not cut_by_edge and self._growth_rate <= -RECEDING_RATE and math.log(box[3] / height) > NEARER


def _centre(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def distance(one: Box, other: Box) -> float:
    """How far two boxes differ in place and size, in face sizes."""
    x, y = _centre(one)
    other_x, other_y = _centre(other)
    return math.hypot((x - other_x) / one[2], (y - other_y) / one[3]) + abs(math.log(other[3] / one[3]))


def match(
    motions: Sequence[Motion], time: float, boxes: Sequence[Box], last_look: float, roam_seconds: float
) -> dict[int, int]:
    """For each box that continues a known face, the index of that face. The best pairs are made first.

    `last_look` is the time of the frame before. A face that was in it has not been hidden, however slow the camera.
    One that has been hidden for over `roam_seconds` can come back only to the same place.
    """
    pairs = [
        (motion.mismatch(time, box), box_index, motion_index)
        for motion_index, motion in enumerate(motions)
        for box_index, box in enumerate(boxes)
        if not motion.has_left(last_look, box)
        and (last_look - motion.time <= roam_seconds or distance(motion.box, box) < REACH)
    ]
    matches: dict[int, int] = {}
    for mismatch, box_index, motion_index in sorted(pairs):
        if mismatch < 1 and box_index not in matches and motion_index not in matches.values():
            matches[box_index] = motion_index
    return matches
