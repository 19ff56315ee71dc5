"""Tells from a file's structure that it was cut off, in the formats for which its decoder does not report it."""

import struct
from collections.abc import Callable

from edge_emotion.capture.files.byte_reader import ByteReader

_MATROSKA_SEGMENT = 0x18538067
_MATROSKA_CLUSTER = 0x1F43B675
_MP3_KILOBITS = {
    True: (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
    False: (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
}
"""The bit rate for each index in a frame's header, by whether the frame is of MPEG-1."""
_OGG_HEADER_BYTES = 27
_OGG_MAX_PAGE_BYTES = 65_307


def is_cut_off(file: ByteReader, format_name: str) -> bool:
    """`format_name` is FFmpeg's or Pillow's. False if the format gives no sign."""
    return format_name in _CHECKS and _CHECKS[format_name](file)


def has_open_length(file: ByteReader) -> bool:
    """Whether this is a sound file that was written to a pipe, so that its header holds no true length."""
    start = file.read_at(0, 4096)
    if start.startswith(b"caff"):
        return b"data" + b"\xff" * 8 in start
    if start.startswith(b"RIFF") and start[8:12] == b"WAVE":
        length = int.from_bytes(start[4:8], "little")
    elif start.startswith(b"FORM"):
        length = int.from_bytes(start[4:8], "big")
    else:
        return False
    # FFmpeg writes 0 or the largest unsigned number. SoX and arecord write one near the largest signed one.
    return length in (0, 2**32 - 1) or 0x7F00_0000 <= length <= 0x8001_0000


def _matroska_is_cut(file: ByteReader) -> bool:
    """Whether an element runs past the end. A browser gives its segment and clusters no size, so we look inside."""
    size = file.size
    position = 0
    while position < size:
        header = file.read_at(position, 12).ljust(12, b"\x80")
        id_bytes = 9 - header[0].bit_length()
        if id_bytes > 4 or not header[id_bytes]:
            return False  # This is padding or damage, and no element.
        length_bytes = 9 - header[id_bytes].bit_length()
        element = int.from_bytes(header[:id_bytes], "big")
        unknown = 2 ** (7 * length_bytes) - 1
        length = int.from_bytes(header[id_bytes : id_bytes + length_bytes], "big") & unknown
        position += id_bytes + length_bytes
        if length == unknown and element in (_MATROSKA_SEGMENT, _MATROSKA_CLUSTER):
            continue
        position += length
        if element == _MATROSKA_SEGMENT:
            break
    return position > size


def _mp3_is_cut(file: ByteReader) -> bool:
    """Whether the last frame is incomplete, or there are fewer frames than the encoder's Xing header counts."""
    position = 0
    while (tag := file.read_at(position, 10)).startswith(b"ID3"):
        position += 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(tag[6:])))
    first_frame = file.read_at(position, 64)
    xing = max(first_frame.find(b"Xing"), first_frame.find(b"Info"))
    has_count = 0 < xing < len(first_frame) - 12 and first_frame[xing + 7] & 1
    promised = int.from_bytes(first_frame[xing + 8 : xing + 12], "big") if has_count else 0
    frames = 0
    while length := _mp3_frame_length(file.read_at(position, 4)):
        position += length
        frames += 1
    left = file.size - position
    return left < 0 or (left < 4 and frames < promised)


def _mp3_frame_length(header: bytes) -> int:
    """The length in bytes of the Layer III frame with this header, or 0 if it is none."""
    if len(header) < 4 or header[0] != 0xFF or header[1] & 0xE6 != 0xE2:
        return 0
    version = header[1] >> 3 & 3
    is_mpeg1 = version == 3
    sample_rate = (44_100, 48_000, 32_000, 0)[header[2] >> 2 & 3] // {3: 1, 2: 2}.get(version, 4)
    bit_rate = 1000 * _MP3_KILOBITS[is_mpeg1][header[2] >> 4]
    if not sample_rate or not bit_rate:
        return 0
    padding = header[2] >> 1 & 1
    return (144 if is_mpeg1 else 72) * bit_rate // sample_rate + padding


def _ogg_is_cut(file: ByteReader) -> bool:
    """Whether the last page is incomplete."""
    tail = file.read_at(max(file.size - _OGG_MAX_PAGE_BYTES, 0), _OGG_MAX_PAGE_BYTES)
    start = tail.rfind(b"OggS\0")
    if start < 0:
        return False
    page = tail[start:]
    if len(page) < _OGG_HEADER_BYTES:
        return True
    body_start = _OGG_HEADER_BYTES + page[_OGG_HEADER_BYTES - 1]
    return len(page) < body_start + sum(page[_OGG_HEADER_BYTES:body_start])


def _heif_is_cut(file: ByteReader) -> bool:
    """Whether the box of media data runs past the end. libheif leaves missing tiles black, and says nothing."""
    position = 0
    while len(header := file.read_at(position, 16)) == 16:
        length, kind, long_length = struct.unpack(">I4sQ", header)
        position += max(long_length if length == 1 else length, 8)
        if kind == b"mdat" or position > file.size:
            break
    return position > file.size


_CHECKS: dict[str, Callable[[ByteReader], bool]] = {
    "HEIF": _heif_is_cut,
    "matroska,webm": _matroska_is_cut,
    "mp3": _mp3_is_cut,
    "ogg": _ogg_is_cut,
}
