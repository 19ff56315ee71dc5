"""What `stream` can put between the loop and the output."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol

from edge_emotion.events import Event

if TYPE_CHECKING:
    from edge_emotion.pipeline.loop import Loop


class Stage(Protocol):
    """It is made before the lock-down, and so must import and open what the lock would refuse."""

    def __call__(self, events: Iterator[Event], loop: "Loop") -> Iterator[Event]: ...
