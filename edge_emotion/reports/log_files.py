"""Finds the files of an event log, and reads their lines."""

import json
import os
import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from pathlib import Path

from edge_emotion.errors import InputError
from edge_emotion.events import SCHEMA
from edge_emotion.migrations.event_log import Line, is_unmarked_demo

BLOCK_BYTES = 65_536
MAX_LINE_BYTES = 100_000
HEAD_LINES = 10
MAX_SECONDS = 3.2e8
"""Ten years. No time on a stream's timeline is longer, so a line that says so is damaged."""
LAST_MOMENT = 7.3e9
"""The year 2201, as Unix time."""
DAMAGE = (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError)
"""What reading a torn or foreign line can raise."""
MAX_DEPTH = 2
"""How far below a folder to look for logs: in each site's folder, and there in each device's."""

_LOG_FILE = re.compile(r"events-\d{8}T.*\.jsonl|totals-\d{4}-\d\d\.json|log-settings\.json")
_decode = json.JSONDecoder().raw_decode  # Twice as fast as `json.loads` on short lines.


def log_files(log: Path) -> list[Path]:
    """The files of a log's folder, oldest first, or the one file that is named."""
    try:
        if log.is_file():
            return [log]
        return sorted(file for file in log.iterdir() if file.suffix == ".jsonl" and file.is_file())
    except OSError as error:
        raise unreadable(log, error) from None


def log_folders(given: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The logs that are given, or that lie in or below a folder that is given, each once.

    Raises `InputError` if any of those given has no log.
    """
    found: dict[Path, Path] = {}
    for path in map(Path, given):
        logs = [path] if path.is_file() else _logs_in(path, MAX_DEPTH)
        if not logs:
            raise InputError(
                f"There is no event log in {os.fspath(path)}, or in the folders in it. Give the folder that the daemon"
                " or `collect` has as its --log-dir."
            )
        for log in logs:
            found.setdefault(log.resolve(), log)
    return list(found.values())


def _logs_in(folder: Path, depth: int) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
        inner = [each for each in entries if depth and not each.name.startswith((".", "lost+found")) and each.is_dir()]
    except OSError as error:
        raise unreadable(folder, error) from None
    logs = [log for each in inner for log in _logs_in(each, depth - 1)]
    # A log's files may have been renamed. But any other folder may hold JSON Lines too.
    is_log = any(_LOG_FILE.fullmatch(each.name) for each in entries) or any(
        first_lines(read_lines(each)) for each in entries if each.suffix == ".jsonl" and each.is_file()
    )
    return [folder, *logs] if is_log else logs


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
        raise unreadable(file, error) from None


def parse_line(line: bytes) -> Line:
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


@dataclass(frozen=True)
class EventFile:
    """One file of a log, and what its first lines say of it."""

    path: Path
    size: int
    first_line: Line | None
    """None if it does not begin with an event."""
    demo: bool


def first_lines(lines: Iterable[bytes]) -> list[Line]:
    """The events at the head of a file."""
    head = []
    for line in islice(lines, HEAD_LINES):
        with suppress(*DAMAGE):
            head.append(parse_line(line))
    return head


def survey(
    paths: Iterable[Path], known_demos: Container[str] = (), read: Callable[[Path], Iterable[bytes]] = read_lines
) -> list[EventFile]:
    """Look at the head of each file. The daemon never mixes a demo and real visitors in one."""
    files = []
    unmarked_demo = False
    for path in paths:
        try:
            size = path.stat().st_size
        except OSError:  # It has expired meanwhile.
            continue
        head = first_lines(read(path))
        events = [event for event, _ in head]
        marked = any(event.get("demo") for event in events)
        unmarked_demo = not marked and is_unmarked_demo(events, unmarked_demo)
        demo = marked or unmarked_demo or path.name in known_demos
        files.append(EventFile(path, size, head[0] if head else None, demo))
    return files


def unreadable(path: Path, error: OSError) -> InputError:
    if isinstance(error, PermissionError):
        remedy = "Join the log's group, and log in again: sudo usermod -aG edge-emotion $USER"
    elif isinstance(error, FileNotFoundError):
        remedy = "The daemon keeps a log only if it is given a folder for it, with --log-dir or the setting log_dir."
    else:
        remedy = "Give the folder that the daemon has as its log_dir."
    return InputError(f"The event log at {os.fspath(path)} cannot be read: {error.strerror}. {remedy}")
