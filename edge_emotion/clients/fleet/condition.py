"""Whether a device works now, and since when, as its event log tells."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from edge_emotion.events import LOOP_SOURCES
from edge_emotion.reports.log_files import DAMAGE, log_files, parse_line, read_lines
from edge_emotion.reports.uptime import HEARTBEAT_SECONDS

STATES = ("silent", "stopped", "blind", "faulty", "unknown", "paused", "working")
"""The most pressing first."""
SILENT_SECONDS = 2.5 * HEARTBEAT_SECONDS
WATCHED_SOURCES = ("camera", "microphone", "log", "settings")
MAX_FILES = 40
"""A run of the daemon is followed back through this many files, which is usually as many days."""
_HEARTBEAT = re.compile(rb'"source": "uptime", "state": "(\w+)"')


class Condition(NamedTuple):
    state: str
    """One of `STATES`."""
    since: float | None
    """Unix time."""
    remark: str = ""


class _Status(NamedTuple):
    moment: float
    source: str
    state: str
    message: str


class _FileSummary(NamedTuple):
    statuses: tuple[_Status, ...]
    """Without the heartbeats that repeat the one before. A line that names the device gives one of source `device`."""
    begins_run: bool
    last_moment: float | None


def condition_of(folder: Path, now: float) -> Condition:
    """Raises `InputError` if the log cannot be read."""
    summaries, is_ahead = _latest_run(folder, now)
    last = next((each.last_moment for each in reversed(summaries) if each.last_moment), None)
    if is_ahead and (last is None or now - last > SILENT_SECONDS):
        return Condition("faulty", None, "Its log is dated in the future. Set its clock.")
    if last is None:
        return Condition("unknown", None, "No event has come yet.")
    statuses = _holding([status for each in summaries for status in each.statuses])
    uptime = statuses.get("uptime", _Status(last, "uptime", "ok", ""))
    if uptime.state == "stopped":
        return Condition("stopped", uptime.moment, "The daemon was stopped, and has not started again.")
    if now - last > SILENT_SECONDS:
        return Condition("silent", last, "Nothing has come since. Check its power, its network and its clock.")
    faults = [statuses[source] for source in WATCHED_SOURCES if source in statuses and statuses[source].state != "ok"]
    remark = " ".join(fault.message for fault in faults)
    if uptime.state == "blind":
        return Condition("blind", uptime.moment, remark)
    if faults:
        return Condition("faulty", min(fault.moment for fault in faults), remark)
    return Condition("paused" if uptime.state == "paused" else "working", uptime.moment)


def _holding(statuses: list[_Status]) -> dict[str, _Status]:
    """For each source, the status that holds at the end, dated from when its state began."""
    holding: dict[str, _Status] = {}
    for status in statuses:
        before = holding.get(status.source)
        if before and before.state == status.state:
            status = status._replace(moment=before.moment)
        elif (status.source, status.state) == ("stream", "paused") or (before and status.source == "device"):
            # A pause or new settings close the devices. Those that fail again say so again.
            holding = {source: each for source, each in holding.items() if source not in LOOP_SOURCES}
        holding[status.source] = status
    return holding


def _latest_run(folder: Path, now: float) -> tuple[list[_FileSummary], bool]:
    """The files since the daemon last started, oldest first, and whether any was left out as being of the future."""
    files = []
    for file in log_files(folder):
        with suppress(OSError):  # It has expired meanwhile.
            files.append((file, file.stat()))
    summaries: list[_FileSummary] = []
    is_ahead = False
    for file, found in reversed(files[-MAX_FILES:]):
        summary = _summary(file, found.st_size, found.st_mtime_ns)
        if (summary.last_moment or now) > now + SILENT_SECONDS:
            is_ahead = True
            continue
        summaries.insert(0, summary)
        if summary.begins_run:
            break
    return summaries, is_ahead


@lru_cache(10_000)
def _summary(file: Path, _size: int, _changed: int) -> _FileSummary:
    statuses = []
    begins_run = False
    heartbeat = b""
    last_line = b""
    for line in read_lines(file):
        last_line = line if line.endswith(b"}") else last_line
        beat = _HEARTBEAT.search(line)
        is_news = b'"type": "status"' in line and not (beat and beat[1] == heartbeat)
        heartbeat = beat[1] if beat else heartbeat
        if is_news or b'"device": ' in line:
            with suppress(*DAMAGE):
                event, moment = parse_line(line)
                if "device" in event:
                    statuses.append(_Status(moment, "device", str(event["device"]["fingerprint"]), ""))
                statuses.append(_Status(moment, *(str(event[name]) for name in ("source", "state", "message"))))
                begins_run |= event["source"] == "privacy" and event["time"] == 0
    last_moment = statuses[-1].moment if statuses else None
    with suppress(*DAMAGE):
        last_moment = parse_line(last_line)[1]
    return _FileSummary(tuple(statuses), begins_run, last_moment)
