"""Whether the turns that were found are the true ones."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from tools.turns.scenes import Scene

MIN_COVERED = 0.5
MIN_PURITY = 0.75
UNSEEN = "unseen"


class Found(NamedTuple):
    """One utterance. `person` is the place of its speaker's face, from the left, or `UNSEEN`."""

    person: Hashable
    start: float
    end: float
    time: float


def overlap(found: Found, start: float, end: float) -> float:
    return max(min(found.end, end) - max(found.start, start), 0.0)


def is_right(found: Sequence[Found], person: Hashable, start: float, end: float) -> bool:
    """A turn is right if more than half of it is in utterances that go to its speaker and lie mostly inside it."""
    own = [each for each in found if each.person == person]
    pure = [each for each in own if overlap(each, start, end) >= MIN_PURITY * (each.end - each.start)]
    others = sum(overlap(each, start, end) for each in found if each.person != person)
    covered = sum(overlap(each, start, end) for each in pure)
    heard = sum(overlap(each, start, end) for each in found)
    return covered > max(MIN_COVERED * heard, others, (end - start) / 3)


def right_turns(scene: Scene, case: str, found: Sequence[Found]) -> list[bool]:
    """With a speaker out of view, only that speaker's turns count."""
    if case == "unseen":
        return [is_right(found, UNSEEN, turn.start, turn.end) for turn in scene.turns if turn.person == 1]
    return [is_right(found, turn.person, turn.start, turn.end) for turn in scene.turns]


def waits(found: Sequence[Found]) -> np.ndarray:
    """The seconds from the end of each utterance to its event."""
    return np.array([each.time - each.end for each in found])
