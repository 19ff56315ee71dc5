"""Makes a report from an event log."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from pathlib import Path

from edge_emotion.reports import wording
from edge_emotion.reports.hours import Hours
from edge_emotion.reports.local_time import local_text, parse_range
from edge_emotion.reports.log_files import LAST_MOMENT
from edge_emotion.reports.log_folder import LogTotals
from edge_emotion.reports.result import Gap, Report
from edge_emotion.reports.stretches import Stretch, joined, uncovered
from edge_emotion.reports.totals import Totals
from edge_emotion.reports.uptime import HEARTBEAT_SECONDS

ALIVE_SECONDS = 1.25 * HEARTBEAT_SECONDS
"""A daemon whose last line is no older than this may well be running still."""


def build_report(
    log_dir: str | os.PathLike[str],
    since: float | None = None,
    until: float | None = None,
    timezone: tzinfo | None = None,
    min_visitors: int | None = None,
) -> Report:
    """Report on the visits that began between two Unix times, in a time zone or else in this machine's.

    With `min_visitors`, it tells no more than privacy mode `aggregate` would have, in whatever mode the log was
    written. Raises `InputError` if the log cannot be read. A log with no events gives a report with no visits.
    """
    log = LogTotals(Path(log_dir), since, until, timezone, min_visitors)
    by_hour = sorted(log.hours.totals.items())
    days: defaultdict[str, Totals] = defaultdict(Totals)
    hours_of_day: defaultdict[str, Totals] = defaultdict(Totals)
    for hour, totals in by_hour:
        days[hour.date().isoformat()].merge(totals)
        hours_of_day[f"{hour.hour:02}:00"].merge(totals)
    whole = Totals.sum(days.values())
    total = whole.period("")

    now = time.time()
    extent = _extent(log.hours, since, until)
    ongoing = extent is not None and extent[0] <= now < extent[1]
    gaps = tuple(
        Gap(local_text(start, timezone), local_text(end, timezone), round(end) - round(start))
        for start, end in (_gaps(log.hours, *extent, now) if extent else ())
    )
    return Report(
        timezone=str(timezone or "local time"),
        visits=total.visits,
        median_seconds=total.median_seconds,
        happier_share=total.happier_share,
        shares=total.shares,
        up_seconds=total.up_seconds,
        paused_seconds=total.paused_seconds,
        blind_seconds=total.blind_seconds,
        held_back=total.held_back,
        voices_only=whole.voices_only,
        skipped_lines=log.hours.skipped_lines,
        notes=(*_gap_notes(gaps, whole), *_privacy_notes(log, whole), *_log_notes(log, whole)),
        hours=tuple(totals.period(hour.isoformat(timespec="minutes")) for hour, totals in by_hour),
        days=tuple(days[day].period(day) for day in sorted(days)),
        hours_of_day=tuple(hours_of_day[hour].period(hour) for hour in sorted(hours_of_day)),
        aggregated=total.aggregated,
        start=local_text(extent[0], timezone) if extent else None,
        end=local_text(extent[1], timezone) if extent else None,
        ongoing=ongoing,
        gaps=gaps,
    )


def _extent(hours: Hours, since: float | None, until: float | None) -> Stretch | None:
    """The report's range. It begins with the log unless told otherwise, and one with only a start ends with today."""
    running = joined(hours.running)
    start = min((each for each, _ in running), default=math.inf) if since is None else hours.since
    end = max((each for _, each in running), default=-math.inf) if until is None else until
    if since is not None and until is None:
        end = max(end, parse_range(None, "today", hours.timezone)[1] or end)
    return (start, min(end, LAST_MOMENT)) if start <= min(end, LAST_MOMENT) else None


def _gaps(hours: Hours, start: float, end: float, now: float) -> list[Stretch]:
    """The future is no gap. Nor is the time that a running daemon has yet to log, such as its current bucket."""
    running = joined(hours.running)
    to_come = [(max([now, *(last for _, last in running)]), math.inf)]
    for first, last in running:
        if first <= now <= last + ALIVE_SECONDS:
            told = [each for _, each in hours.covered if first <= each <= last]
            to_come.append((max(told, default=first), max(now, last)))
    return uncovered([*hours.covered, *to_come], start, end)


def _gap_notes(gaps: Sequence[Gap], whole: Totals) -> Iterator[str]:
    if gaps:
        longest = sorted(gaps, key=lambda gap: -gap.seconds)[: wording.NAMED_GAPS]
        named = "; ".join(wording.stretch(gap.start, gap.end) for gap in gaps if gap in longest)
        others = f"; and {len(gaps) - len(longest):,} more, none longer" if len(gaps) > len(longest) else ""
        yield (
            f"There is no data for {wording.duration(sum(gap.seconds for gap in gaps))}, in which the device was off"
            f" or its log holds nothing. Whoever came then is not counted: {named}{others}."
        )
    if whole.lost_events:
        yield f"Events that could not be logged, as on a full disk: {whole.lost_events:,}."


def _privacy_notes(log: LogTotals, whole: Totals) -> Iterator[str]:
    if whole.aggregated:
        kept = (
            "For part of this time, the device kept only totals for stretches of time."
            if log.single_visits
            else "These are only totals for stretches of time, and tell nothing of single visits."
        )
        yield f"{kept} Each stretch counts once it has ended, and a typical stay over several is an estimate."
    if whole.held_back:
        yield (
            f"Stretches with too few visitors to tell without singling anyone out: {whole.held_back:,}."
            " If anyone came in them, they are left out of the count."
        )
    if log.expired_visits:
        yield (
            f"Visits that are known only from hourly totals, as their events have expired: {log.expired_visits:,}."
            " Their typical stay is an estimate, and of a quiet hour only the count was kept."
        )


def _log_notes(log: LogTotals, whole: Totals) -> Iterator[str]:
    if any(start < log.hours.until and end > log.hours.since for start, end in log.hours.erased):
        yield "Part of this time was erased from the log."
    if log.demo_only:
        yield "This log holds only the demo, so its visitors are synthetic."
    if log.demo_left_out:
        yield "The demo was run on this log too. Its visitors and its running time are left out."
    if whole.rebuilt:
        yield (
            f"Visits from an older version's log: {whole.rebuilt:,}. It does not say who left happier,"
            " and it counts passers-by and voices with no face too."
        )
    if whole.voices_only:
        yield f"Voices with no face, left out because they may be visitors who were seen: {whole.voices_only:,}."
    if log.hours.skipped_lines:
        yield f"Lines of the log that were damaged or were no events, left out: {log.hours.skipped_lines:,}."
    if log.damaged_totals:
        yield f"Hourly totals that are damaged or are of a later release, left out: {', '.join(log.damaged_totals)}."
