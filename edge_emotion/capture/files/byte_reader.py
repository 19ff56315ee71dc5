"""Reads an open file from a position of its own."""

import os


class ByteReader:
    """A file object for FFmpeg and for our parsers. Several can share one descriptor, as none moves its position.

    It has no name, in which FFmpeg would see protocols (`a:b.wav`) and patterns (`%d.jpg`).
    """

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._position = 0

    @property
    def size(self) -> int:
        return os.fstat(self._descriptor).st_size

    def read_at(self, position: int, count: int) -> bytes:
        """Read up to `count` bytes, without moving."""
        return os.pread(self._descriptor, count, position)

    def read(self, count: int) -> bytes:
        data = self.read_at(self._position, count)
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (self.size if whence == os.SEEK_END else self._position if whence == os.SEEK_CUR else 0)
        if not 0 <= position < 2**62:
            return -1  # A damaged header can point anywhere; FFmpeg copes with a refusal.
        self._position = position
        return position
