"""Finds the main picture of a HEIC or AVIF file, and how its tiles fit together.

FFmpeg decodes each tile, thumbnail and depth map as a stream, but PyAV does not say which is which.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

from edge_emotion.capture.files.byte_reader import ByteReader
from edge_emotion.capture.files.messages import UPRIGHT, Matrix

_META_WITHIN_BYTES = 1_000_000
_VERSION_AND_FLAGS_BYTES = 4


@dataclass(frozen=True)
class MainPicture:
    """`item` and `tiles` are the ids of FFmpeg's streams. There are no tiles if the picture is in one piece."""

    item: int
    tiles: tuple[int, ...]
    """Row by row."""
    width: int
    height: int
    matrix: Matrix


def main_picture(file: ByteReader) -> MainPicture | None:
    """None if this is no still HEIF picture, or if its description is damaged."""
    if file.read_at(4, 4) != b"ftyp":
        return None
    try:
        top = dict(_boxes(file.read_at(0, _META_WITHIN_BYTES)))
        if b"moov" in top:
            return None  # An animation, whose main picture is only a poster.
        meta = dict(_boxes(top[b"meta"][_VERSION_AND_FLAGS_BYTES:]))
        item = int.from_bytes(meta[b"pitm"][_VERSION_AND_FLAGS_BYTES:], "big")
        properties = list(_properties(meta[b"iprp"], item))
        width, height = struct.unpack_from(">4xII", dict(properties)[b"ispe"])
        return MainPicture(item, _tiles(meta.get(b"iref", b""), item), width, height, _orientation(properties))
    except (LookupError, struct.error):
        return None


def _boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield the type and content of each box."""
    position = 0
    while position + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, position)
        if size < 8:
            return  # Only the media data has such a size, and it comes last.
        yield kind, data[position + 8 : position + size]
        position += size


def _tiles(references: bytes, item: int) -> tuple[int, ...]:
    for kind, content in _boxes(references[_VERSION_AND_FLAGS_BYTES:]):
        id_format = "I" if references[0] else "H"
        source, count = struct.unpack_from(f">{id_format}H", content)
        if kind == b"dimg" and source == item:
            return struct.unpack_from(f">{count}{id_format}", content, struct.calcsize(f">{id_format}H"))
    return ()


def _properties(item_properties: bytes, item: int) -> Iterator[tuple[bytes, bytes]]:
    """Yield one item's properties, in the order in which they apply."""
    boxes = dict(_boxes(item_properties))
    listed = list(_boxes(boxes[b"ipco"]))
    associations = boxes[b"ipma"]
    entry_format = ">IB" if associations[0] else ">HB"
    index_format, index_mask = ("H", 0x7FFF) if associations[3] & 1 else ("B", 0x7F)
    position = _VERSION_AND_FLAGS_BYTES + 4  # Past the count of entries.
    while position < len(associations):
        owner, count = struct.unpack_from(entry_format, associations, position)
        position += struct.calcsize(entry_format)
        indexes = struct.unpack_from(f">{count}{index_format}", associations, position)
        position += count * struct.calcsize(index_format)
        if owner == item:
            yield from (listed[(index & index_mask) - 1] for index in indexes if index & index_mask)


def _orientation(properties: list[tuple[bytes, bytes]]) -> Matrix:
    a, b, c, d = UPRIGHT
    for kind, content in properties:
        if kind == b"irot":
            for _ in range(content[0] & 3):  # Quarter turns, anticlockwise.
                a, b, c, d = b, -a, d, -c
        elif kind == b"imir" and content[0] & 1:  # Left and right change places.
            a, c = -a, -c
        elif kind == b"imir":
            b, d = -b, -d
    return a, b, c, d
