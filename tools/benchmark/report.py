"""The time and memory that `edge-emotion report` takes for a year of one kiosk or of many. The logs are synthetic."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path

import click

from edge_emotion import __version__
from edge_emotion.daemon.log_totals import TotalsKeeper
from edge_emotion.daemon.protocol import encode
from edge_emotion.events import LABELS, Attention, Change, Enter, Event, Leave, Status, Visit
from edge_emotion.reports import log_settings
from edge_emotion.reports.device import Device
from edge_emotion.settings import Settings

DAY = 86_400
FIRST_DAY = datetime(2026, 1, 1, tzinfo=timezone.utc).timestamp()
UPTIME_SECONDS = 120
ZONES = ("Europe/Berlin", "Europe/London", "America/New_York")
MEASURED = """
import sys, time
from edge_emotion.cli.main import main
try:
    main()
finally:
    print(time.process_time(), open("/proc/self/status").read().split("VmHWM:")[1].split()[0], file=sys.stderr)
"""
"""The command measures itself, since the peak that a parent is told includes the parent's own."""


@click.command()
@click.option("--visits", default=1_000_000, show_default=True)
@click.option("--days", default=365, show_default=True)
@click.option("--old", is_flag=True, help="Write the log as it was before there were `visit` events.")
@click.option("--devices", default=1, show_default=True, help="Each has all the visits, and six share a site.")
@click.option("--event-days", type=int, help="Keep only the hourly totals of all but this many days, as a daemon does.")
def report(visits: int, days: int, old: bool, devices: int, event_days: int | None) -> None:
    """Write the logs, and measure one report of them with its page and its CSV file."""
    with tempfile.TemporaryDirectory() as folder:
        write_fleet(Path(folder), visits, days, old, devices, event_days or days)
        megabytes = sum(file.stat().st_size for file in Path(folder).glob("*/*")) / 1e6
        outputs = ["--html", f"{folder}/report.html", "--csv", f"{folder}/report.csv"]
        command = [sys.executable, "-c", MEASURED, "report", folder, *outputs]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds, kilobytes = map(float, done.stderr.split())
    click.echo(
        f"{json.loads(done.stdout)['visits']:,} visits in {megabytes:.0f} MB of log:"
        f" {seconds:.1f} s of processor time, {kilobytes / 1024:.0f} MB at the peak"
    )


def write_fleet(folder: Path, visits: int, days: int, old: bool, devices: int, event_days: int) -> None:
    """The devices differ only in their name, site and zone. Their files are links to those of the first."""
    first = folder / "kiosk-0"
    first.mkdir()
    write_log(first, visits, days, old)
    expired = sorted(first.iterdir())[:-event_days]
    if expired:
        TotalsKeeper(first, Settings.min_visitors, days).keep(sorted(first.iterdir()))
    for file in expired:
        file.unlink()
    for number in reversed(range(devices)):
        log = folder / f"kiosk-{number}"
        if log != first:
            shutil.copytree(first, log, copy_function=os.link)
        device = Device(log.name, f"Shop {number // 6}", ZONES[number // 6 % len(ZONES)], __version__, "0")
        (log / log_settings.NAME).write_bytes(log_settings.encode_log_settings(Settings(), device))


def write_log(folder: Path, visits: int, days: int, old: bool) -> None:
    """One file for each day of one long run, in the daemon's own encoding."""
    chance = random.Random(0)
    for day in range(days):
        numbers = range(visits * day // days, visits * (day + 1) // days)
        events = [event for number in numbers for event in _visitor(chance, f"p{number + 1}", day * DAY, old)]
        if not old:
            ticks = range(day * DAY, (day + 1) * DAY, UPTIME_SECONDS)
            events += [Status(float(tick), "uptime", "ok", "Running.") for tick in ticks]
        name = f"events-{datetime.fromtimestamp(FIRST_DAY + day * DAY, timezone.utc):%Y%m%dT%H%M%S.%f}Z.jsonl"
        (folder / name).write_bytes(b"".join(map(_line, sorted(events, key=lambda event: event.time))))


def _visitor(chance: random.Random, id: str, midnight: float, old: bool) -> Iterator[Event]:
    start = round(midnight + chance.triangular(7, 20, 12) * 3600, 1)
    seconds = round(min(chance.lognormvariate(3, 0.7), 600), 2)
    left = round(start + seconds + 2, 1)
    yield Enter(start, id, "neutral")
    yield Change(round(start + seconds / 2, 1), id, "happy", "neutral")
    if not old:
        happy = round(chance.random() / 2, 3)
        shares = {**dict.fromkeys(LABELS, 0.02), "neutral": round(0.9 - happy, 3), "happy": happy}
        first, last = (round(chance.uniform(-0.3, 0.5), 3) for _ in range(2))
        yield Attention(start, id, True)
        yield Visit(left, id, start, seconds, True, seconds, shares, first, last)
    yield Leave(left, id)


def _line(event: Event) -> bytes:
    at = datetime.fromtimestamp(FIRST_DAY + event.time, timezone.utc).isoformat(timespec="milliseconds")
    return encode({**event.to_dict(), "at": at})
