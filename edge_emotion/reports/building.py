"""Makes a report from an event log."""

import os
from collections import defaultdict
from datetime import tzinfo
from pathlib import Path

from edge_emotion.reports.hours import Hours
from edge_emotion.reports.log_files import first_moment, log_files, read_lines
from edge_emotion.reports.log_reader import LogReader
from edge_emotion.reports.result import Report
from edge_emotion.reports.totals import Totals

MARGIN_SECONDS = 86_400
"""Files are read from this long before the range to this long after it, since a visit is logged only as it ends."""


def build_report(
    log_dir: str | os.PathLike[str],
    since: float | None = None,
    until: float | None = None,
    timezone: tzinfo | None = None,
) -> Report:
    """Report on the visits that began between two Unix times, in a time zone or else in this machine's.

    Raises `InputError` if the log cannot be read. A log with no events gives a report with no visits.
    """
    hours = Hours(since, until, timezone)
    reader = LogReader(hours)
    files = log_files(Path(log_dir))
    starts = [first_moment(file) for file in files]
    for file, start, end in zip(files, starts, [*starts[1:], None], strict=False):
        too_early = start is not None and end is not None and start <= end < hours.since - MARGIN_SECONDS
        too_late = start is not None and start > hours.until + max(MARGIN_SECONDS, reader.longest_bucket)
        if not (too_early or too_late):
            reader.read(read_lines(file))
    reader.finish()

    by_hour = sorted(hours.totals.items())
    days: defaultdict[str, Totals] = defaultdict(Totals)
    hours_of_day: defaultdict[str, Totals] = defaultdict(Totals)
    whole = Totals()
    for hour, totals in by_hour:
        days[hour.date().isoformat()].merge(totals)
        hours_of_day[f"{hour:%H}:00"].merge(totals)
        whole.merge(totals)
    total = whole.period("")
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
        voices_only=reader.voices_only,
        skipped_lines=reader.skipped_lines,
        notes=_notes(reader, total.held_back),
        hours=tuple(totals.period(hour.isoformat(timespec="minutes")) for hour, totals in by_hour),
        days=tuple(days[day].period(day) for day in sorted(days)),
        hours_of_day=tuple(hours_of_day[hour].period(hour) for hour in sorted(hours_of_day)),
    )


def _notes(reader: LogReader, held_back: int) -> tuple[str, ...]:
    notes = []
    if reader.aggregates:
        notes.append(
            "The device kept only totals for stretches of time, and nothing of single visits."
            " A typical stay that spans several stretches is therefore an estimate."
        )
    if held_back:
        notes.append(
            f"Stretches with too few visitors to tell without singling anyone out: {held_back:,}."
            " Their visitors are left out, so the true count may be higher."
        )
    if reader.old_visits:
        notes.append(
            f"Visits from an older version's log: {reader.old_visits:,}. It does not say who left happier,"
            " and it counts passers-by and voices with no face too."
        )
    if reader.voices_only:
        notes.append(f"Voices with no face, left out because the camera was working: {reader.voices_only:,}.")
    if reader.skipped_lines:
        notes.append(f"Lines of the log that were damaged or were no events, left out: {reader.skipped_lines:,}.")
    return tuple(notes)
