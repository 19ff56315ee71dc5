"""Time zones, and the days and hours that a user names in them. A zone of None is this machine's."""

import os
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from datetime import timezone as fixed_zone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from edge_emotion.errors import SettingsError


def parse_timezone(name: str | None) -> tzinfo | None:
    if name is None:
        return None
    if name.upper() == "UTC":  # This one needs no time zone database.
        return fixed_zone.utc
    try:
        if re.fullmatch(r"UTC[+-]\d\d:\d\d", name):
            return datetime.strptime(name, "UTC%z").tzinfo
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise SettingsError(
            f"There is no time zone {name!r:.80}. Give one such as Europe/Berlin: `timedatectl list-timezones` has all."
        ) from None


def machine_timezone() -> str:
    """The name of this machine's zone, or its present offset from UTC if it has no name that others would know."""
    setting = os.environ.get("TZ", "/etc/localtime").lstrip(":")
    name = os.path.realpath(setting).rpartition("zoneinfo/")[2] if os.path.isabs(setting) else setting
    with suppress(SettingsError):
        return str(parse_timezone(name))
    return str(fixed_zone(datetime.now().astimezone().utcoffset() or timedelta()))


def parse_range(
    first: str | None, last: str | None, timezone: tzinfo | None = None
) -> tuple[float | None, float | None]:
    """The Unix times from which and up to which to report. A day given as `last` is included whole."""
    since = None if first is None else _parse_moment(first, timezone, end_of_day=False)
    until = None if last is None else _parse_moment(last, timezone, end_of_day=True)
    if since is not None and until is not None and until <= since:
        raise SettingsError(f"The range would end at {last}, which is not after its start at {first}. Swap the two.")
    return since, until


def _parse_moment(text: str, timezone: tzinfo | None, end_of_day: bool) -> float:
    try:
        if len(text) <= len("2026-03-01"):
            moment = datetime.combine(_parse_day(text, timezone) + timedelta(days=end_of_day), time())
        else:
            moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
        return (moment if moment.tzinfo else moment.replace(tzinfo=timezone)).timestamp()
    except (ValueError, OverflowError, OSError):
        raise SettingsError(
            f"{text!r:.80} is not a day or a time. Write it as 2026-03-01, 2026-03-01T09:00, today or yesterday."
        ) from None


def _parse_day(text: str, timezone: tzinfo | None) -> date:
    if text in ("today", "yesterday"):
        return datetime.now(timezone).date() - timedelta(days=text == "yesterday")
    return date.fromisoformat(text)


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def day_start(day: date, timezone: tzinfo | None) -> float:
    return datetime.combine(day, time(), timezone).timestamp()


def local_hour(moment: float, timezone: tzinfo | None) -> datetime:
    """The start of the hour on the clock, with a fixed offset, so that the two hours of a clock change differ."""
    local = datetime.fromtimestamp(moment, fixed_zone.utc).astimezone(timezone)
    offset = fixed_zone(local.utcoffset() or timedelta())
    return local.replace(minute=0, second=0, microsecond=0, tzinfo=offset)


def local_text(moment: float, timezone: tzinfo | None) -> str:
    """The time on the clock, as 2026-10-25T02:10:30+01:00."""
    return datetime.fromtimestamp(round(moment), fixed_zone.utc).astimezone(timezone).isoformat()
