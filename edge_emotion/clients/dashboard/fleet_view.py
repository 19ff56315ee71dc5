"""The page at / when the dashboard is given a folder of logs: every device, with those in trouble first."""

from collections import Counter
from contextlib import suppress
from datetime import datetime, tzinfo
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from edge_emotion.clients.fleet.condition import STATES, Condition, condition_of
from edge_emotion.clients.fleet.protocol import LOCK_NAME
from edge_emotion.errors import InputError
from edge_emotion.outputs.pages.rendering import render
from edge_emotion.reports import wording
from edge_emotion.reports.building import build_report
from edge_emotion.reports.device import Device
from edge_emotion.reports.local_time import parse_range
from edge_emotion.reports.log_files import log_folders
from edge_emotion.reports.log_settings import aggregate_threshold, read_device
from edge_emotion.reports.result import Report

TEMPLATES = Path(__file__).with_name("templates")
STATE_NAMES = {"faulty": "Needs a look", "unknown": "Not known"}
UNTROUBLED = ("paused", "working")


class _Row(NamedTuple):
    """One device."""

    name: str
    device: Device | None
    url: str
    condition: Condition
    since: str
    today: Report | None


def fleet_folders(log_dir: str | None) -> dict[str, Path] | None:
    """The logs that lie in this folder, by their path within it. None if it is one device's log, or holds none."""
    if not log_dir:
        return None
    root = Path(log_dir)
    with suppress(InputError):
        folders = log_folders([root])
        return None if folders == [root] else {str(folder.relative_to(root)): folder for folder in folders}
    with suppress(OSError):
        return {} if (root / LOCK_NAME).exists() else None
    return None


def fleet_body(folders: dict[str, Path], now: float) -> str:
    rows = sorted((_row(key, folder, now) for key, folder in folders.items()), key=_most_pressing_first)
    states = Counter(row.condition.state for row in rows)
    return render(
        TEMPLATES / "fleet.html",
        rows=rows,
        states=states,
        troubled=sum(count for state, count in states.items() if state not in UNTROUBLED),
        visits=sum(row.today.visits for row in rows if row.today),
        state_names={state: STATE_NAMES.get(state, state.capitalize()) for state in STATES},
        untroubled=UNTROUBLED,
        wording=wording,
    )


def _row(key: str, folder: Path, now: float) -> _Row:
    device = read_device(folder)
    zone = device.zone if device else None
    today = None
    try:
        condition = condition_of(folder, now)
        today = build_report(folder, *parse_range("today", "today", zone), zone, aggregate_threshold(folder))
    except InputError as error:
        condition = Condition("unknown", None, str(error))
    url = f"/history?{urlencode({'device': key}, errors='surrogateescape')}"
    return _Row(device.name if device else key, device, url, condition, _since(condition.since, now, zone), today)


def _since(moment: float | None, now: float, zone: tzinfo | None) -> str:
    """On the device's own clock, and how long ago that is."""
    if moment is None:
        return ""
    then = datetime.fromtimestamp(moment, zone)
    is_today = then.date() == datetime.fromtimestamp(now, zone).date()
    day = "" if is_today else f"{wording.day_name(str(then.date()))}, "
    days = (now - moment) / 86_400
    length = f"{days:.0f} days" if days >= 2 else wording.duration(max(now - moment, 0))
    unbroken = length.replace(" ", "\N{NO-BREAK SPACE}")
    return f"since {day}{then:%H:%M} ({unbroken})"


def _most_pressing_first(row: _Row) -> tuple[int, str, str]:
    return STATES.index(row.condition.state), (row.device and row.device.site) or "", row.name
