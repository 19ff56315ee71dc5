"""The aggregates from before the dashboard started, read from the event log, so that a restart loses no totals."""

from contextlib import suppress
from pathlib import Path

from edge_emotion.clients.state import Line
from edge_emotion.errors import InputError
from edge_emotion.reports.log_files import DAMAGE, log_files, parse_line, read_lines

RECENT_SECONDS = 86_400


def logged_aggregates(log_dir: str, before: float) -> list[Line]:
    """Those of the day up to the Unix time `before`, oldest first, each with the time at which it was `received`.

    A log that cannot be read gives none. The history page says why.
    """
    since = before - RECENT_SECONDS
    found = []
    with suppress(InputError, OSError):
        recent = [file for file in log_files(Path(log_dir)) if file.stat().st_mtime >= since]
        for line in (line for file in recent for line in read_lines(file) if b'"aggregate"' in line):
            with suppress(*DAMAGE):
                event, moment = parse_line(line)
                if event["type"] == "aggregate" and since <= moment < before and 0 <= event["start"] <= event["time"]:
                    found.append({**event, "received": moment})
    return sorted(found, key=lambda aggregate: aggregate["received"])
