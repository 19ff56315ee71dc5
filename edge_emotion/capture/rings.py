"""Buffers that are allocated once and overwrite their oldest content."""

import threading

import numpy as np


class Ring:
    """The newest rows of an endless sequence, addressed by their place in that sequence.

    One thread may write while another reads, without a lock, so an audio callback never waits:
    `written` moves only after the rows are in place. The reader must stay well clear of the oldest rows.
    """

    def __init__(self, capacity: int, *row_shape: int) -> None:
        self._rows = np.zeros((capacity, *row_shape), np.float32)
        self.written = 0

    def write(self, rows: np.ndarray) -> None:
        capacity, end = len(self._rows), self.written + len(rows)
        rows = rows[-capacity:]
        at = (end - len(rows)) % capacity
        first = min(len(rows), capacity - at)
        self._rows[at : at + first] = rows[:first]
        if first < len(rows):
            self._rows[: len(rows) - first] = rows[first:]
        self.written = end

    def read(self, start: int, stop: int) -> np.ndarray:
        """A copy of rows `start` to `stop`. Rows that the ring does not hold read as zeros."""
        capacity, written = len(self._rows), self.written
        low, high = max(start, written - capacity, 0), min(stop, written)
        at = low % capacity
        first = min(high - low, capacity - at)
        if first == stop - start > 0:  # They are all held, and in one piece.
            return self._rows[at : at + first].copy()
        result = np.zeros((max(stop - start, 0), *self._rows.shape[1:]), np.float32)
        if low < high:
            result[low - start : low - start + first] = self._rows[at : at + first]
            result[low - start + first : high - start] = self._rows[: high - low - first]
        return result

    def clear(self) -> None:
        self._rows.fill(0)
        self.written = 0


class FrameRing:
    """Three slots between a camera's thread and its reader: one being filled, the newest, one being read."""

    def __init__(self) -> None:
        self._filling: np.ndarray | None = None
        self._newest: np.ndarray | None = None
        self._reading: np.ndarray | None = None
        self._time: float | None = None
        self._changed = threading.Condition()
        self._replaced = 0

    @property
    def free_slot(self) -> np.ndarray | None:
        """The array to capture into; None until each slot has held a frame."""
        return self._filling

    def put(self, picture: np.ndarray, time: float, dropped: int = 0) -> None:
        """Publish a frame: `free_slot`, filled, or a new array. `dropped` frames before it were never decoded."""
        with self._changed:
            self._replaced += dropped
            self._replaced += self._time is not None and self._reading is not None
            self._filling, self._newest, self._time = self._newest, picture, time
            self._changed.notify_all()

    def wait(self, timeout: float) -> bool:
        """Whether there is a frame to take, now or within the timeout."""
        with self._changed:
            return self._changed.wait_for(lambda: self._time is not None, timeout)

    def take(self) -> tuple[np.ndarray, float, int] | None:
        """The newest frame, its time, and how many it replaced since the last was taken.

        The frame stays intact until the next is taken.
        """
        with self._changed:
            if self._newest is None or self._time is None:
                return None
            taken, self._replaced = (self._newest, self._time, self._replaced), 0
            self._reading, self._newest, self._time = self._newest, self._reading, None
            return taken

    def wipe(self) -> None:
        with self._changed:
            self._time = None
            for slot in (self._filling, self._newest, self._reading):
                if slot is not None:
                    slot.fill(0)
