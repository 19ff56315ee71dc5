"""The pages at /history: the report of `edge-emotion report` for today or for earlier days, and its exports."""

import asyncio
import html
import os
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from edge_emotion.clients.dashboard.handlers import GuardedHandler
from edge_emotion.clients.dashboard.site import File
from edge_emotion.errors import EdgeEmotionError, InputError, SettingsError
from edge_emotion.reports.building import build_report
from edge_emotion.reports.local_time import parse_range
from edge_emotion.reports.log_settings import aggregate_threshold
from edge_emotion.reports.page import report_body, report_page
from edge_emotion.reports.spreadsheet import report_csv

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

    def url(self, path: str = "/history") -> str:
        return f"{path}?{urlencode({'from': self.first, 'to': self.last})}"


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
    """Reads the log anew for each request, so nothing here depends on the daemon or on when the dashboard began."""

    async def get(self) -> None:
        today = date.today()
        days = Days(today, today)
        try:
            days = parse_days(self.get_query_argument("from", ""), self.get_query_argument("to", ""), today)
            async with self.parts.report_lock:
                file = await asyncio.to_thread(self._render, days, today)
        except EdgeEmotionError as error:
            self._explain(error, days, today)
            return
        download = f'attachment; filename="edge-emotion-{days.first}-to-{days.last}.{self.path.split(".")[-1]}"'
        self.answer(200, file, {} if self.path == "/history" else {"Content-Disposition": download})

    head = get

    def _log_dir(self) -> str:
        if folder := self.parts.broadcaster.log_dir:
            return folder
        if self.parts.broadcaster.setup:
            raise InputError(NO_LOG)
        if self.parts.of_service and os.path.isdir(SERVICE_LOG):
            return SERVICE_LOG
        raise InputError(UNKNOWN_LOG)

    def _render(self, days: Days, today: date) -> File:
        since, until = parse_range(str(days.first), str(days.last), None)
        log = Path(self._log_dir())
        # In aggregate mode, what an earlier mode logged of single visits is not shown either.
        report = build_report(log, since, until, min_visitors=aggregate_threshold(log))
        if self.path == "/history.csv":
            return File(report_csv(report).encode(errors="replace"), "text/csv")
        if self.path == "/history.html":
            return File(report_page(report).encode(errors="replace"), "text/html")
        return self._page(days, today, report_body(report) + _export_links(days))

    def _explain(self, error: EdgeEmotionError, days: Days, today: date) -> None:
        is_bad_request = isinstance(error, SettingsError)
        if self.path == "/history":
            page = self._page(days, today, f'<p class="banner" role="alert">{_with_code(str(error))}</p>')
            self.answer(400 if is_bad_request else 200, page)
        else:
            self.answer(400 if is_bad_request else 404, str(error))

    def _page(self, days: Days, today: date, body: str) -> File:
        return self.parts.site.files["/history"].filled("report", _day_picker(days, today) + body)


def _with_code(text: str) -> str:
    """HTML in which all between backticks is code."""
    parts = html.escape(text).split("`")
    return "".join(f"<code>{part}</code>" if index % 2 else part for index, part in enumerate(parts))


def _link(url: str, text: str, is_current: bool = False) -> str:
    current = ' aria-current="page"' if is_current else ""
    return f'<a href="{html.escape(url)}"{current}>{text}</a>'


def _day_picker(days: Days, today: date) -> str:
    presets = {
        "Today": Days(today, today),
        "Yesterday": Days(today, today).shifted(-1),
        "7 days": Days(today - timedelta(6), today),
        "30 days": Days(today - timedelta(29), today),
    }
    links = [_link(days.shifted(-days.length).url(), "← Earlier")]
    links += [_link(preset.url(), name, preset == days) for name, preset in presets.items()]
    if days.last < today:
        links.append(_link(days.shifted(days.length).url(), "Later →"))
    return (
        f'<div id="picker"><nav aria-label="Days">{"".join(links)}</nav><form action="/history">'
        f'<label>From <input type="date" name="from" value="{days.first}" required></label>'
        f'<label>To <input type="date" name="to" value="{days.last}" required></label>'
        "<button>Show</button></form></div>"
    )


def _export_links(days: Days) -> str:
    spreadsheet = _link(days.url("/history.csv"), "Download for a spreadsheet (CSV)")
    page = _link(days.url("/history.html"), "Download as one page")
    return f'<p id="exports">{spreadsheet}{page}</p>'
