"""Sets each week against the one before."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from edge_emotion.reports.device_log import WEEK, DeviceLog
from edge_emotion.reports.local_time import monday_of
from edge_emotion.reports.result import Week
from edge_emotion.reports.totals import Totals

ALIKE = 0.75
"""Two days are compared only if the device worked on each for this share of the other's time, or more."""


def weeks_of(logs: Sequence[DeviceLog]) -> tuple[Week, ...]:
    """The change is like for like: a device's day counts only if the same day of the week before does too.

    So neither a week that is half over nor a device that is new, silent, paused or blind looks like a change in visits.
    """
    weeks: defaultdict[date, Totals] = defaultdict(Totals)
    all_visits: Counter[date] = Counter()
    now: Counter[date] = Counter()
    before: Counter[date] = Counter()
    for log in logs:
        for day, totals in log.days.items():
            weeks[monday_of(day)].merge(totals)
        for day, totals in (log.earlier_days | log.days).items():
            all_visits[monday_of(day)] += totals.visits
        comparable = log.comparable_days()
        for day in log.days:
            if (
                day in comparable
                and day - WEEK in comparable
                and _worked_alike(comparable[day], comparable[day - WEEK])
            ):
                now[monday_of(day)] += comparable[day].visits
                before[monday_of(day)] += comparable[day - WEEK].visits
    return tuple(
        Week(
            **vars(totals.period(str(monday))),
            previous_visits=all_visits.get(monday - WEEK),
            change=round(now[monday] / before[monday] - 1, 3) if before[monday] else None,
        )
        for monday, totals in sorted(weeks.items())
    )


def _worked_alike(*days: Totals) -> bool:
    seconds = [day.up_seconds - day.paused_seconds - day.blind_seconds for day in days]
    return min(seconds) >= ALIKE * max(seconds)
