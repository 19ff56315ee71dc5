"""The hourly totals that outlive the events: the files `totals-2026-03.json` in a log's folder.

Each holds one entry for each event file that began in that month. An entry depends on its own file alone, so it can
be made again at any time, and a visit counts once whatever the clock did: from its event file, or else from the entry.
docs/reports.md describes the format.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from edge_emotion.events import LABELS
from edge_emotion.reports.hours import Hours
from edge_emotion.reports.log_files import DAMAGE, LAST_MOMENT, EventFile, unreadable
from edge_emotion.reports.stretches import Stretch, joined
from edge_emotion.reports.totals import Totals

VERSION = 1
COLUMNS = (
    *("start", "visits", "held_back", "voices_only", "rebuilt", "lost_events"),
    *("up_seconds", "paused_seconds", "blind_seconds", "aggregated"),
    *("judged", "happier", "timed", "median_seconds", *LABELS),
)
"""Rows of plain numbers are far quicker to load than objects, which tells in a report over many logs."""


@dataclass(frozen=True)
class Entry:
    """What is kept of one event file."""

    size: int
    next_file: str | None
    """These two say what the entry was made from. If either changes, it is made again."""
    demo: bool
    running: list[Stretch]
    covered: list[Stretch]
    hours: list[list[float]]
    """A row of `COLUMNS` for each hour. It is empty for a demo."""

    @staticmethod
    def of(hours: Hours, size: int, next_file: str | None, min_visitors: int) -> "Entry":
        rows = [_row(hour.timestamp(), totals.anonymous(min_visitors)) for hour, totals in sorted(hours.totals.items())]
        return Entry(size, next_file, False, _rounded(hours.running), _rounded(hours.covered), rows)

    @staticmethod
    def merged(entries: Sequence["Entry"]) -> "Entry":
        """One entry for several files that have expired."""
        by_start: defaultdict[float, Totals] = defaultdict(Totals)
        for entry in entries:
            for row in entry.hours:
                by_start[row[0]].merge(_totals(row))
        rows = [_row(start, totals.anonymous(1)) for start, totals in sorted(by_start.items())]
        running = joined(chain(*(entry.running for entry in entries)))
        covered = joined(chain(*(entry.covered for entry in entries)))
        return Entry(0, None, False, running, covered, rows)

    def is_made_from(self, file: EventFile, following: EventFile | None) -> bool:
        return (self.size, self.next_file) == (file.size, following.path.name if following else None)

    def totals(self, since: float, until: float) -> Iterator[tuple[float, Totals]]:
        """The hours whose middle lies in the range, each with that middle."""
        for row in self.hours:
            if since <= (middle := row[0] + 1800) < until:
                yield middle, _totals(row)


def _rounded(stretches: list[Stretch]) -> list[Stretch]:
    return [(round(start, 1), round(end, 1)) for start, end in joined(stretches)]


def _row(start: float, totals: Totals) -> list[float]:
    median, timed = totals.group_stays[0] if totals.group_stays else (0, 0)
    figures = (
        *(start, totals.visits, totals.held_back, totals.voices_only, totals.rebuilt, totals.lost_events),
        *(totals.up_seconds, totals.paused_seconds, totals.blind_seconds, totals.aggregated),
        *(totals.judged, totals.happier, timed, median, *totals.label_sums),
    )
    return [int(figure) if figure == int(figure) else round(figure, 2) for figure in figures]


def _totals(row: list[float]) -> Totals:
    visits, held_back, voices_only, rebuilt, lost_events = map(int, row[1:6])
    up, paused, blind, aggregated, judged, happier, timed, median = row[6:14]
    return Totals(
        visits=visits,
        held_back=held_back,
        voices_only=voices_only,
        rebuilt=rebuilt,
        lost_events=lost_events,
        up_seconds=up,
        paused_seconds=paused,
        blind_seconds=blind,
        aggregated=bool(aggregated),
        judged=int(judged),
        happier=happier,
        label_sums=row[14:],
        group_stays=[(median, int(timed))] if timed else [],
    )


def totals_files(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted(folder.glob("totals-????-??.json"))


def encode_entries(entries: Mapping[str, Entry]) -> bytes:
    files = {name: vars(entry) for name, entry in entries.items()}
    return json.dumps({"version": VERSION, "columns": COLUMNS, "files": files}, separators=(",", ":")).encode() + b"\n"


def read_entries(file: Path) -> dict[str, Entry] | None:
    """The entries by their event file's name, or None if the file is damaged or is of a later version."""
    try:
        content = json.loads(file.read_bytes())
        if content["version"] != VERSION:
            return None
        return {name: _checked(Entry(**entry)) for name, entry in content["files"].items()}
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise unreadable(file, error) from None
    except DAMAGE:
        return None


def _checked(entry: Entry) -> Entry:
    entry.running[:] = [(start, end) for start, end in entry.running]
    entry.covered[:] = [(start, end) for start, end in entry.covered]
    numbers = [0, *chain(*entry.hours, *entry.running, *entry.covered)]
    plausible = math.isfinite(sum(numbers)) and -LAST_MOMENT < min(numbers) <= max(numbers) < LAST_MOMENT
    if not plausible or any(len(row) != len(COLUMNS) for row in entry.hours):
        raise ValueError
    return entry
