"""Who is who from one frame to the next. Only place and size are used: nothing here can recognise a face."""

import math
from collections.abc import Sequence

from edge_emotion.evidence import Box

REACH = 0.9
"""How far a face may be from where it was expected, in face sizes."""
REACH_PER_SECOND = 1.2
"""The reach grows by this while the face is hidden."""
COAST_SECONDS = 0.6
"""A hidden face is expected to move on for this long, so that two who pass each other keep their ids."""


class Motion:
    """Where one face is and where it is heading."""

    def __init__(self, time: float, box: Box) -> None:
        self.time, self.box = time, box
        self._velocity = (0.0, 0.0)

    def update(self, time: float, box: Box) -> None:
        if (elapsed := time - self.time) > 0:
            share = 1 - math.exp(-elapsed / 0.25)
            x, y = (
                old + share * ((now - before) / elapsed - old)
                for old, now, before in zip(self._velocity, _centre(box), _centre(self.box), strict=True)
            )
            self._velocity = (x, y)
        self.time, self.box = time, box

    def mismatch(self, time: float, box: Box) -> float:
        """Under 1 if this could be the same face; the lower the likelier."""
        hidden, (x, y), (new_x, new_y) = time - self.time, _centre(self.box), _centre(box)
        coast = min(hidden, COAST_SECONDS)
        width, height = max(box[2], self.box[2]), max(box[3], self.box[3])
        distance = math.hypot(
            (x + coast * self._velocity[0] - new_x) / width, (y + coast * self._velocity[1] - new_y) / height
        )
        growth = abs(math.log(box[3] / self.box[3]))
        # A face that was there a moment ago has the better claim than one that has long been hidden.
        return (distance + growth) / (REACH + REACH_PER_SECOND * hidden) + min(0.3 * hidden, 0.3)


def _centre(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def match(motions: Sequence[Motion], time: float, boxes: Sequence[Box]) -> dict[int, int]:
    """For each box that continues a known face, the index of that face. The best pairs are made first."""
    pairs = [(motion.mismatch(time, box), b, m) for m, motion in enumerate(motions) for b, box in enumerate(boxes)]
    matches: dict[int, int] = {}
    for mismatch, box_index, motion_index in sorted(pairs):
        if mismatch < 1 and box_index not in matches and motion_index not in matches.values():
            matches[box_index] = motion_index
    return matches
