"""The pages at /history: the report of `edge-emotion report` for today or for earlier days, and its exports."""

import asyncio
import os
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from markupsafe import Markup

from edge_emotion.clients.dashboard.fleet_view import TEMPLATES, fleet_folders
from edge_emotion.clients.dashboard.handlers import GuardedHandler
from edge_emotion.clients.dashboard.site import File
from edge_emotion.errors import EdgeEmotionError, InputError, SettingsError
from edge_emotion.outputs.pages.rendering import render
from edge_emotion.reports.building import build_fleet_report
from edge_emotion.reports.log_settings import read_device
from edge_emotion.reports.page import report_body, report_page
from edge_emotion.reports.spreadsheet import fleet_csv, report_csv

SERVICE_LOG = "/var/log/edge-emotion"
MAX_DAYS = 366
"""The longest range. `edge-emotion report` has no such limit."""
NO_LOG = (
    "The daemon keeps no event log, so there is nothing to show. To turn one on, start it with `--log-dir FOLDER`."
    f' For the service, add `log_dir = "{SERVICE_LOG}"` to `/etc/edge-emotion/settings.toml`, and run'
    " `sudo systemctl restart edge-emotion`."
)
UNKNOWN_LOG = (
    "No daemon has said where its event log is. Start the daemon with `--log-dir FOLDER`. To read the log while the"
    " daemon is stopped, give the dashboard the same `--log-dir`."
)


class Days(NamedTuple):
    """A range of local dates, both ends included."""

    first: date
    last: date

    @property
    def length(self) -> int:
        return (self.last - self.first).days + 1

    def shifted(self, days: int) -> "Days":
        return Days(self.first + timedelta(days), self.last + timedelta(days))

    def url(self, device: str, path: str = "/history") -> str:
        query = {"device": device, "from": self.first, "to": self.last}
        return f"{path}?{urlencode({name: value for name, value in query.items() if value})}"


def parse_days(first: str, last: str, today: date) -> Days:
    """With neither date it is today, and with one it is that day. Dates in the wrong order are swapped."""
    try:
        dates = sorted(date.fromisoformat(each) for each in (first, last) if each) or [today]
    except ValueError:
        raise SettingsError(f"That is no date. Write year, month and day, as in {today}.") from None
    days = Days(dates[0], dates[-1])
    if not 1971 < days.first.year <= days.last.year < 9000:
        raise SettingsError(f"No log can hold that year. Write all four of its digits, as in {today}.")
    if days.length > MAX_DAYS:
        raise SettingsError(f"This page shows up to {MAX_DAYS} days. Choose fewer, or use `edge-emotion report`.")
    return days


class HistoryHandler(GuardedHandler):
    """Reads the log anew for each request, so nothing here depends on the daemon or on when the dashboard began.

    In a fleet it reports on all devices, or on the one that the query names.
    """

    async def get(self) -> None:
        self._device = self.get_query_argument("device", "")
        self._title = ""
        self._is_fleet = False
        self._today = date.today()
        self._days = Days(self._today, self._today)
        try:
            async with self.parts.report_lock:
                file = await asyncio.to_thread(self._render)
        except EdgeEmotionError as error:
            self._explain(error)
            return
        name = f"edge-emotion-{self._days.first}-to-{self._days.last}.{self.path.split('.')[-1]}"
        disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
        self.answer(200, file, {} if self.path == "/history" else disposition)

    head = get

    def _render(self) -> File:
        fleet = fleet_folders(self.parts.log_dir)
        self._is_fleet = fleet is not None
        chosen = self._chosen(fleet) if fleet else None
        first, last = self.get_query_argument("from", ""), self.get_query_argument("to", "")
        self._days = parse_days(first, last, self._today)
        folders = chosen or [Path(self._log_dir())]
        report = build_fleet_report(folders, str(self._days.first), str(self._days.last), obey_privacy_mode=True)
        if self.path == "/history.csv":
            table = report_csv(report) if len(folders) == 1 else fleet_csv(report)
            return File(table.encode(errors="replace"), "text/csv")
        if self.path == "/history.html":
            return File(report_page(report).encode(errors="replace"), "text/html")
        return self._page(report=Markup(report_body(report)), error=None)

    def _chosen(self, fleet: dict[str, Path]) -> list[Path]:
        if not self._device:
            return list(fleet.values())
        if self._device not in fleet:
            raise InputError("There is no such device. Choose one from the page of devices.")
        self._title = self._device
        if device := read_device(fleet[self._device]):
            self._title = f"{device.name} at {device.site}" if device.site else device.name
            self._today = datetime.now(device.zone).date()
        return [fleet[self._device]]

    def _log_dir(self) -> str:
        if folder := self.parts.broadcaster.log_dir:
            return folder
        if self.parts.broadcaster.setup:
            raise InputError(NO_LOG)
        if self.parts.of_service and os.path.isdir(SERVICE_LOG):
            return SERVICE_LOG
        raise InputError(UNKNOWN_LOG)

    def _explain(self, error: EdgeEmotionError) -> None:
        is_bad_request = isinstance(error, SettingsError)
        if self.path == "/history":
            self.answer(400 if is_bad_request else 200, self._page(error=str(error)))
        else:
            self.answer(400 if is_bad_request else 404, str(error))

    def _page(self, **content: object) -> File:
        links = _links(self._days, self._today)
        body = render(
            TEMPLATES / "history.html", title=self._title, device=self._device, days=self._days, links=links, **content
        )
        page = self.parts.site.files["/history"].filled("report", body)
        return page.filled("home", "All devices") if self._is_fleet else page


def _links(days: Days, today: date) -> list[tuple[str, Days]]:
    links = [
        ("← Earlier", days.shifted(-days.length)),
        ("Today", Days(today, today)),
        ("Yesterday", Days(today, today).shifted(-1)),
        ("7 days", Days(today - timedelta(6), today)),
        ("30 days", Days(today - timedelta(29), today)),
    ]
    return [*links, ("Later →", days.shifted(days.length))] if days.last < today else links
