"""With the setting `people`, ids belong to seats, so that someone who returns to theirs has the same id."""

import math
from collections.abc import Collection

from edge_emotion.evidence import Box
from edge_emotion.tracking.identity import distance

SEAT_REACH = 1.5
"""While there are seats to spare, a face that is further than this from every free one gets a new seat. In faces."""


class Seats:
    """Knows where each id's face was last, and nothing of how it looked."""

    def __init__(self, count: int) -> None:
        self._places: dict[str, Box | None] = {}
        """None for a seat that only a voice has had."""
        self._count = count

    def note(self, id: str, box: Box) -> None:
        self._places[id] = box

    def choose(self, box: Box | None, taken: Collection[str | None]) -> str | None:
        """The id for a face at `box`, or for a voice with none. None if every seat is `taken`."""
        free = {id: _distance(place, box) for id, place in self._places.items() if id not in taken}
        nearest = min(free, key=free.__getitem__, default=None)
        if len(self._places) < self._count and (nearest is None or free[nearest] > SEAT_REACH):
            nearest = f"p{len(self._places) + 1}"
            self._places[nearest] = box
        return nearest


def _distance(place: Box | None, box: Box | None) -> float:
    if place is None and box is None:
        return 0.0
    if place is None:  # A face that is far from every other seat may be that of the voice.
        return 2 * SEAT_REACH
    return math.inf if box is None else distance(place, box)
