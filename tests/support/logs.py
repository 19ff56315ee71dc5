"""Event logs as the daemon writes them, and reports on them."""

import json
from dataclasses import replace
from datetime import datetime, timezone

from edge_emotion import LABELS, Status, Visit
from edge_emotion.daemon.log_totals import TotalsKeeper
from edge_emotion.reports.building import build_report
from edge_emotion.reports.device import Device
from edge_emotion.reports.local_time import parse_range
from edge_emotion.reports.log_settings import encode_log_settings
from edge_emotion.settings import Settings

UTC = timezone.utc
HOUR = 3600
DAY = 24 * HOUR
MORNING = datetime(2026, 3, 2, 9, tzinfo=UTC).timestamp()
DEVICE = Device("kiosk-1", "High Street", "UTC", "0.3.0", "0123456789ab")
STARTED = Status(0.0, "privacy", "ok", "")


def only(label):
    return {each: float(each == label) for each in LABELS}


def visit(start, seconds=10.0, label="neutral", gain=0.0, seen=True):
    return Visit(start + seconds + 2, "p1", start, seconds, seen, 0.0, only(label), 0.0, gain, seen)


def uptime(time, state="ok"):
    return Status(time, "uptime", state, "")


def line(event, started=MORNING, without=(), **more):
    at = datetime.fromtimestamp(started + event.time, UTC).isoformat(timespec="milliseconds")
    fields = {key: value for key, value in event.to_dict().items() if key not in without}
    return json.dumps({**fields, "at": at, **more}) + "\n"


def write(folder, events, started=MORNING, without=(), **more):
    file = folder / f"events-{datetime.fromtimestamp(started + events[0].time, UTC):%Y%m%dT%H%M%S.%f}Z.jsonl"
    file.write_text("".join(line(event, started, without, **more) for event in events))
    return file


def report(folder, first=None, last=None, zone=UTC, **options):
    return build_report(folder, *parse_range(first, last, zone), zone, **options)


def run_of(seconds, events=(), first=STARTED):
    """A run of the daemon with its `uptime` statuses."""
    beats = [uptime(float(time)) for time in range(0, seconds, 120)]
    return [first, *sorted([*beats, *events], key=lambda event: event.time), uptime(float(seconds), "stopped")]


def name_log(folder, **device):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "log-settings.json").write_bytes(encode_log_settings(Settings(), replace(DEVICE, **device)))


def expire_all(folder):
    files = list(folder.glob("events-*"))
    TotalsKeeper(folder, 5, 400).keep(files)
    for file in files:
        file.unlink()


def device_log(fleet, name, site, events, ended, release="0.3.0"):
    """A folder as `collect` makes it, whose last event was logged at the Unix time `ended`."""
    folder = fleet / f"{site}.{name}"
    folder.mkdir()
    # A zone in which it is about noon, so that the last hours are all today.
    zone = f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"
    device = Device(name, site, zone, release, "3fa1c09b77e2")
    (folder / "log-settings.json").write_bytes(encode_log_settings(Settings(), device))
    write(folder, events, ended - events[-1].time)
