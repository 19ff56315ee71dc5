"""Finds the files of an event log, and reads their lines."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

from edge_emotion.errors import InputError
from edge_emotion.events import SCHEMA

BLOCK_BYTES = 65_536
MAX_LINE_BYTES = 100_000
MAX_SECONDS = 3.2e8
"""Ten years. No time on a stream's timeline is longer, so a line that says so is damaged."""
LAST_MOMENT = 7.3e9
"""The year 2201, as Unix time."""
DAMAGE = (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError)
"""What reading a torn or foreign line can raise."""

_decode = json.JSONDecoder().raw_decode  # Twice as fast as `json.loads` on short lines.


def log_files(log: Path) -> list[Path]:
    """The files of a log's folder, oldest first, or the one file that is named."""
    try:
        if log.is_file():
            return [log]
        return sorted(file for file in log.iterdir() if file.suffix == ".jsonl" and file.is_file())
    except OSError as error:
        raise _unreadable(log, error) from None


def read_lines(file: Path) -> Iterator[bytes]:
    """A line that is too long comes cut short. A file that has expired meanwhile has no lines."""
    return chain.from_iterable(_blocks_of_lines(file))


def _blocks_of_lines(file: Path) -> Iterator[list[bytes]]:
    try:
        with file.open("rb") as opened:
            rest = b""
            while block := opened.read(BLOCK_BYTES):
                *lines, rest = (rest[:MAX_LINE_BYTES] + block).split(b"\n")
                yield lines
            yield [rest]
    except FileNotFoundError:
        return
    except OSError as error:
        raise _unreadable(file, error) from None


def parse_line(line: bytes) -> tuple[dict[str, Any], float]:
    """The event, and when it was logged, as Unix time. Raises one of `DAMAGE` if the line is no logged event."""
    text = line.decode().strip()
    event, end = _decode(text)
    logged = datetime.fromisoformat(event["at"].replace("Z", "+00:00"))
    if end != len(text) or event["schema"] != SCHEMA or logged.tzinfo is None:
        raise ValueError
    moment = logged.timestamp()
    if not (0 <= moment < LAST_MOMENT and 0 <= event["time"] < MAX_SECONDS and isinstance(event["type"], str)):
        raise ValueError
    return event, moment


def first_moment(file: Path) -> float | None:
    """When the file's first event was logged, or None if it does not begin with any."""
    for line in islice(read_lines(file), 10):
        with suppress(*DAMAGE):
            return parse_line(line)[1]
    return None


def _unreadable(path: Path, error: OSError) -> InputError:
    if isinstance(error, PermissionError):
        remedy = "Join the log's group, and log in again: sudo usermod -aG edge-emotion $USER"
    elif isinstance(error, FileNotFoundError):
        remedy = "The daemon keeps a log only if it is given a folder for it, with --log-dir or the setting log_dir."
    else:
        remedy = "Give the folder that the daemon has as its log_dir."
    return InputError(f"The event log at {os.fspath(path)} cannot be read: {error.strerror}. {remedy}")
