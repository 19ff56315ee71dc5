"""The kinds of file that the commands write, and how an earlier output of each kind is recognised.

A file is recognised by its content, so this holds after it is moved, and on any file system. A text is known by how
it begins. A picture, a video or a sound ends in a stamp, which players pass over and editors drop.
"""

import hashlib
import os
import re
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

SAMPLE_BYTES = 16_384
"""How much is read of each end of a file to recognise it."""
FINGERPRINT_BYTES = 1 << 20


@dataclass(frozen=True)
class Kind:
    name: str
    """What to call it in a message."""
    beginning: str = ""
    """A regular expression for the start of a text."""
    stamp: bytes = b""

    def describes(self, path: str) -> bool:
        """Whether the file at `path` is an output of this kind."""
        head, tail = _ends(path, SAMPLE_BYTES)
        if self.stamp:
            return self.stamp in tail
        return bool(self.beginning and re.match(self.beginning, head.decode(errors="replace"), re.DOTALL))


def table(name: str, columns: Sequence[str], more: str = "(?!)") -> Kind:
    """A CSV file with the same first three columns, and none but `columns` or those that match `more`.

    So a table to which someone has added a column of their own is theirs, and is not replaced.
    """
    known = "|".join([*map(re.escape, columns[3:]), more])
    return Kind(name, rf"{re.escape(','.join(columns[:3]))}(,({known}))*\r\n")


ADAPTATION = Kind("adaptation", r'\{"type":"adaptation",')
ANSWERS = Kind("file of answers", r'\[\n \{\n  "video_id": [^\n]*\n  "ground_truth": [^\n]*\n  "model_response": ')
DOCTOR_REPORT = Kind("report of the doctor", r"# edge-emotion doctor\n")
EVALUATION_REPORT = Kind("evaluation report", r"<!doctype html>.*<title>Evaluation: ")
VISIT_REPORT = Kind("visit report", r"<!doctype html>.*<title>Visitor report")
SCORES = table(
    "table of scores",
    ("name", "truth", "answer", "correct", "reason", "confidence"),
    more=r'"?(score_|[a-z]+_score_|corpus_)[^,\r]*|[a-z]+_answer',
)
PLOT = Kind("plot", stamp=b"edge-emotion plot")
SPOKEN_REPLY = Kind("spoken reply", stamp=b"edge-emotion spoken reply")
ANY_MARKED_COPY = Kind("marked copy", stamp=b"edge-emotion marked copy of ")


def marked_copy(source: str) -> Kind:
    """The marked copy of this recording. It is known by its size and its two ends, since names are used again."""
    head, tail = _ends(source, FINGERPRINT_BYTES)
    content = b"%d" % os.path.getsize(source) + head + tail if head else os.urandom(16)
    fingerprint = hashlib.sha256(content).hexdigest()[:32].encode()
    return Kind(f"marked copy of {source}", stamp=ANY_MARKED_COPY.stamp + fingerprint)


def stamped_png(picture: bytes, kind: Kind) -> bytes:
    """With the stamp as a text chunk before the closing one."""
    chunk = b"tEXtComment\0" + kind.stamp
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return picture[:-12] + framed + picture[-12:]


def stamped_wav(sound: bytes, kind: Kind) -> bytes:
    """With the stamp as a last chunk, of the type that readers skip."""
    stamp = kind.stamp + b"\0" * (len(kind.stamp) % 2)
    body = sound[8:] + b"JUNK" + struct.pack("<I", len(stamp)) + stamp
    return b"RIFF" + struct.pack("<I", len(body)) + body


def mp4_stamp(kind: Kind) -> bytes:
    """A box of free space, to add at the end of an MP4 file."""
    return struct.pack(">I", 8 + len(kind.stamp)) + b"free" + kind.stamp


def _ends(path: str, size: int) -> tuple[bytes, bytes]:
    """The first and the last bytes of a file. Nothing, if it is not a plain file that can be read."""
    if not os.path.isfile(path):
        return b"", b""
    try:
        with open(path, "rb") as file:
            head = file.read(size)
            file.seek(max(os.path.getsize(path) - size, 0))
            return head, file.read(size)
    except OSError:
        return b"", b""
