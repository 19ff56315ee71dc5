"""What the preview shows. The loop's thread fills it, and a screen's thread draws it."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from edge_emotion.events import Event, Person, Reading, Status
from edge_emotion.outputs.escaping import printable

WIDEST = 1280


class Tag(NamedTuple):
    """A box, in a screen's own units, and the words for it."""

    left: int
    top: int
    right: int
    bottom: int
    text: str


def _text(person: Person) -> str:
    verdict = f"{person.label} {person.confidence:.0%}" if person.label else (person.reason or "").replace("_", " ")
    return f"{person.id} {verdict}" + (", turned away" if person.facing is False else "")


class Scene:
    """The latest picture and people, shared safely between the loop and the screen that draws them."""

    def __init__(self, paused: Callable[[], bool]) -> None:
        """`paused` is asked, as the status that says so may be held up behind a slow reader."""
        self._paused = paused
        self._lock = threading.Lock()
        self._picture: np.ndarray | None = None
        self._people: tuple[Person, ...] = ()
        self._trouble = ""
        self.version = 0
        """Goes up whenever there is something new to draw."""

    def look(self, grey: np.ndarray) -> None:
        """Take a new picture. It is copied, as the original is the loop's."""
        scale = WIDEST / max(grey.shape)
        size = max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1)
        self._replace(cv2.resize(grey, size) if scale < 1 else grey.copy())

    def take(self, event: Event) -> None:
        if isinstance(event, Reading):
            self._people = event.people
        elif isinstance(event, Status) and event.source == "camera":
            self._trouble = "" if event.state == "ok" else printable(event.message)
            if self._trouble:
                self.wipe()  # The last picture of a dead camera would pass for a live one.
        elif isinstance(event, Status) and event.state == "paused":
            self.wipe()
        self.version += 1

    def wipe(self) -> None:
        self._people = ()
        self._replace(None)

    def _replace(self, picture: np.ndarray | None) -> None:
        with self._lock:
            if self._picture is not None:
                self._picture.fill(0)
            self._picture = picture
        self.version += 1

    @property
    def paused(self) -> bool:
        return self._paused()

    @property
    def caption(self) -> str:
        """Why there is no picture, for when there is none."""
        return "Paused." if self.paused else self._trouble or "No picture."

    def fitted(self, width: int, height: int, tallness: int = 1) -> np.ndarray | None:
        """The picture, as large as fits and in its own shape, for pixels that are `tallness` times as tall as wide."""
        if self.paused:
            self.wipe()
        with self._lock:
            if self._picture is None:
                return None
            rows, columns = self._picture.shape
            scale = min(width / columns, height * tallness / rows)
            size = max(round(columns * scale), 1), max(round(rows * scale / tallness), 1)
            return cv2.resize(self._picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)

    def tags(self, width: int, height: int) -> list[Tag]:
        """For a picture of this size. Each corner lies within it."""

        def at(share: float, size: int) -> int:
            return min(max(int(share * size), 0), size - 1)

        boxes = [(person.box, _text(person)) for person in self._people if person.box]
        return [
            Tag(at(x, width), at(y, height), at(x + across, width), at(y + down, height), text)
            for (x, y, across, down), text in boxes
        ]
