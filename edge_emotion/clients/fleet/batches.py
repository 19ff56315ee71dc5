"""Reads a file of the device's log in batches, from a position that was noted earlier."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from edge_emotion.clients.fleet.protocol import Position
from edge_emotion.clients.state import Line
from edge_emotion.reports.log_files import DAMAGE, MAX_LINE_BYTES, parse_line

BATCH_BYTES = 65_536


def read_batch(file: Path, start: Position) -> tuple[list[Line], Position]:
    """The next events, and the position after them. It is `start` if there are none. Raises `OSError`."""
    events = []
    end = start
    size = 0
    for event, end in events_after(file, start):
        events += [event] if event else []
        size += end.length
        if size >= BATCH_BYTES:
            break
    return events, end


def events_after(file: Path, start: Position) -> Iterator[tuple[Line | None, Position]]:
    """Each whole line with the position after it. A damaged line is None."""
    moment = start.moment
    with file.open("rb") as opened:
        opened.seek(_offset_of(start, opened))
        for line in _whole_lines(opened):
            event = None
            with suppress(*DAMAGE):
                event, moment = parse_line(line)
            yield event, Position(opened.tell(), len(line), zlib.crc32(line), moment)


def _whole_lines(opened: BinaryIO) -> Iterator[bytes]:
    """The last line is left for later while it is being written. One that is too long comes in pieces."""
    while (line := opened.readline(MAX_LINE_BYTES)).endswith(b"\n") or len(line) == MAX_LINE_BYTES:
        yield line


def _offset_of(position: Position, opened: BinaryIO) -> int:
    """If the file has been edited, go on after the same line, or else at the first that was logged later."""
    opened.seek(position.offset - position.length)
    if zlib.crc32(opened.read(min(position.length, MAX_LINE_BYTES))) == position.checksum:
        return position.offset
    offset = opened.seek(0)
    for line in _whole_lines(opened):
        with suppress(*DAMAGE):
            if parse_line(line)[1] > position.moment:
                break
        offset = opened.tell()
        if zlib.crc32(line) == position.checksum:
            break
    return offset
