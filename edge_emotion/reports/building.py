"""Makes a report from one event log, or from many."""

import math
import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from typing import Any, TypeVar

from edge_emotion.reports.device_log import DeviceLog
from edge_emotion.reports.local_time import local_text, parse_range
from edge_emotion.reports.log_settings import aggregate_threshold, zone_of
from edge_emotion.reports.notes import notes_on
from edge_emotion.reports.result import DeviceReport, Gap, Period, Report, SiteReport
from edge_emotion.reports.totals import Totals
from edge_emotion.reports.weeks import weeks_of

Key = TypeVar("Key")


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
    return _report([DeviceLog(Path(log_dir), since, until, timezone, min_visitors)])


def build_fleet_report(
    folders: Sequence[Path],
    first: str | None = None,
    last: str | None = None,
    timezone: tzinfo | None = None,
    obey_privacy_mode: bool = False,
) -> Report:
    """Report on one or more logs. The range is as a user writes it, and holds in each device's own zone.

    With `obey_privacy_mode`, a device that last ran in mode `aggregate` shows nothing of its earlier single visits.
    """
    logs = []
    for folder in folders:
        zone = timezone or zone_of(folder)
        threshold = aggregate_threshold(folder) if obey_privacy_mode else None
        logs.append(DeviceLog(folder, *parse_range(first, last, zone), zone, threshold, prefer_totals=len(folders) > 1))
        if len(folders) > 1:  # They would take most of the memory.
            logs[-1].log.hours.forget_totals()
    notes = []
    demos = [log for log in logs if log.log.demo_only]
    if demos and any(log.log.is_real for log in logs):
        logs = [log for log in logs if log not in demos]
        notes.append(f"Logs that hold only the demo, left out: {', '.join(log.name for log in demos)}.")
    namesakes = Counter((log.site, log.name) for log in logs)
    for log in logs:
        if namesakes[log.site, log.name] > 1:
            log.name = f"{log.name} ({log.folder})"
    if max(namesakes.values()) > 1:
        notes.append("Some logs have the same name and site. If one is a copy of another, its visits count twice.")
    report = _report(sorted(logs, key=lambda log: (log.site or "", log.name)))
    return replace(report, notes=(*report.notes, *notes))


def _report(logs: Sequence[DeviceLog]) -> Report:
    latest = max(log.last_seen or -math.inf for log in logs)
    devices = tuple(_device_report(log, latest) for log in logs)
    whole = Totals.sum(log.whole for log in logs)
    by_site: defaultdict[str | None, list[DeviceLog]] = defaultdict(list)
    for log in logs:
        by_site[log.site].append(log)
    zones = {device.timezone for device in devices}
    extents = [extent for log in logs if (extent := log.extent(latest))]
    hours = sorted(logs[0].log.hours.totals.items()) if len(logs) == 1 else []
    hours_of_day = sorted(_merged(log.hours_of_day for log in logs).items())
    return Report(
        **_figures(logs),
        timezone=zones.pop() if len(zones) == 1 else "each device's own time",
        voices_only=whole.voices_only,
        skipped_lines=sum(log.log.hours.skipped_lines for log in logs),
        notes=tuple(notes_on(devices, [log.log for log in logs], whole)),
        hours=tuple(totals.period(hour.isoformat(timespec="minutes")) for hour, totals in hours),
        hours_of_day=tuple(totals.period(f"{hour:02}:00") for hour, totals in hours_of_day),
        start=min((device.start for device in devices if device.start), default=None),
        end=max((device.end for device in devices if device.end), default=None),
        ongoing=any(start <= time.time() < end for start, end in extents),
        gaps=devices[0].gaps if len(devices) == 1 else (),
        sites=tuple(SiteReport(name=site, **_figures(each)) for site, each in by_site.items() if any(by_site)),
        devices=devices,
    )


def _device_report(log: DeviceLog, others_end: float) -> DeviceReport:
    extent = log.extent(others_end)
    stretches = log.gaps(*extent) if extent else []
    gaps = tuple(
        Gap(local_text(start, log.zone), local_text(end, log.zone), round(end) - round(start))
        for start, end in stretches
    )
    return DeviceReport(
        **_figures([log]),
        name=log.name,
        site=log.site,
        timezone=str(log.zone or "local time"),
        release=log.device.release if log.device else None,
        fingerprint=log.device.fingerprint if log.device else None,
        start=local_text(extent[0], log.zone) if extent else None,
        end=local_text(extent[1], log.zone) if extent else None,
        last_seen=None if log.last_seen is None else local_text(log.last_seen, log.zone),
        gaps=gaps,
        silent_seconds=sum(gap.seconds for gap in gaps),
        silent_days=tuple(map(str, log.silent_days(stretches))),
        blind_days=tuple(map(str, log.blind_days())),
    )


def _figures(logs: Sequence[DeviceLog]) -> dict[str, Any]:
    """The fields that a whole report, a site and a device have in common. Days are joined by their local date."""
    total = vars(Totals.sum(log.whole for log in logs).period(""))
    by_day = sorted(_merged(log.days for log in logs).items())
    days: tuple[Period, ...] = tuple(totals.period(str(day)) for day, totals in by_day)
    return {**{name: total[name] for name in total if name != "start"}, "days": days, "weeks": weeks_of(logs)}


def _merged(parts: Iterable[Mapping[Key, Totals]]) -> dict[Key, Totals]:
    merged: defaultdict[Key, Totals] = defaultdict(Totals)
    for part in parts:
        for key, totals in part.items():
            merged[key].merge(totals)
    return merged
