"""Sets each week against the one before."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from edge_emotion.reports.device_log import WEEK, DeviceLog
from edge_emotion.reports.local_time import monday_of
from edge_emotion.reports.result import Week
from edge_emotion.reports.totals import Totals


def weeks_of(logs: Sequence[DeviceLog]) -> tuple[Week, ...]:
    """The change is like for like: a device's day counts only if the same day of the week before does too.

    So neither a week that is half over nor a device that is new, silent or blind looks like a change in visits.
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
        comparable = log.comparable_visits()
        for day in log.days:
            if day in comparable and day - WEEK in comparable:
                now[monday_of(day)] += comparable[day]
                before[monday_of(day)] += comparable[day - WEEK]
    return tuple(
        Week(
            **vars(totals.period(str(monday))),
            previous_visits=all_visits.get(monday - WEEK),
            change=round(now[monday] / before[monday] - 1, 3) if before[monday] else None,
        )
        for monday, totals in sorted(weeks.items())
    )
