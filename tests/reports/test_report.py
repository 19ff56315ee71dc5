import csv
import io
import os
import re
import statistics
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import Aggregate, Change, Enter, InputError, Leave, Status
from edge_emotion.reports.local_time import parse_range
from edge_emotion.reports.page import report_body, report_page
from edge_emotion.reports.spreadsheet import report_csv
from edge_emotion.reports.totals import Totals
from tests.support.dashboard import chromium
from tests.support.logs import DAY, HOUR, MORNING, STARTED, line, only, report, uptime, visit, write
from tests.support.results import run


def test_visits_are_summed_by_the_hour_in_which_they_began(tmp_path):
    late = visit(HOUR - 5, 30, "happy", gain=0.5)
    write(tmp_path, [STARTED, visit(10, 10), visit(60, 20, gain=0.05), late, visit(HOUR + 60, 100, "happy", gain=-0.5)])
    result = report(tmp_path)
    assert (result.visits, result.median_seconds, result.happier_share, result.shares["happy"]) == (4, 25, 0.25, 0.5)
    assert [(hour.start, hour.visits, hour.median_seconds) for hour in result.hours] == [
        ("2026-03-02T09:00+00:00", 3, 20),
        ("2026-03-02T10:00+00:00", 1, 100),
    ]
    assert [(day.start, day.visits) for day in result.days] == [("2026-03-02", 4)]


@pytest.mark.parametrize(("camera", "counted"), [("ok", 0), ("lost", 1)])
def test_a_voice_that_is_not_marked_either_way_counts_only_without_a_camera(tmp_path, camera, counted):
    write(tmp_path, [STARTED, Status(1.0, "camera", camera, ""), visit(10, seen=False)], without=["counted"])
    assert (report(tmp_path).visits, report(tmp_path).voices_only) == (counted, 1 - counted)


@pytest.mark.parametrize(
    ("zone", "day", "hours", "named"),
    [
        ("Europe/Berlin", "2026-10-25", 25, ["02:00+02:00", "02:00+01:00"]),
        ("Europe/Berlin", "2026-03-29", 23, ["03:00+02:00", "04:00+02:00"]),
        ("Asia/Kathmandu", "2026-03-29", 24, ["02:00+05:45", "03:00+05:45"]),
    ],
)
def test_a_local_day_has_the_hours_that_its_clock_gives_it(tmp_path, zone, day, hours, named):
    midnight = parse_range(day, day, ZoneInfo(zone))[0]
    write(tmp_path, [STARTED, *(visit(hour * HOUR + 1800) for hour in range(30))], midnight - 2 * HOUR)
    result = report(tmp_path, day, day, ZoneInfo(zone))
    assert [(each.start, each.visits, each.up_seconds) for each in result.days] == [(day, hours, hours * HOUR)]
    assert [(hour.visits, hour.up_seconds) for hour in result.hours] == [(1, HOUR)] * hours
    assert [hour.start[11:] for hour in result.hours[2:4]] == named


def test_uptime_tells_running_paused_blind_and_a_power_cut_apart(tmp_path):
    write(tmp_path, [STARTED, uptime(0), uptime(600, "paused"), uptime(900, "blind"), uptime(1000), uptime(1200)])
    write(tmp_path, [STARTED, uptime(0), uptime(120), uptime(200, "stopped")], MORNING + 3 * HOUR)
    hours = report(tmp_path).hours
    assert [(hour.start[11:13], hour.up_seconds, hour.paused_seconds, hour.blind_seconds) for hour in hours] == [
        ("09", 1200, 300, 100),
        ("12", 200, 0, 0),
    ]


def test_a_clock_that_is_set_forward_adds_no_uptime(tmp_path):
    write(tmp_path, [STARTED, uptime(120)], started=0.0)
    write(tmp_path, [uptime(240), visit(300)])
    result = report(tmp_path)
    assert (result.up_seconds, len(result.days)) == (312, 2)
    assert len(report_page(result)) < 50_000


def test_aggregates_are_weighted_by_their_visitors_and_those_held_back_are_named(tmp_path):
    first = Aggregate(900.0, 0.0, 30, only("happy"), None, median_seconds=10.0, happier_share=0.5)
    second = Aggregate(1800.0, 900.0, 10, only("sad"), None, median_seconds=60.0, happier_share=0.1)
    write(tmp_path, [STARTED, first, second, Aggregate(4500.0, 3600.0, None, None, "too_few_visitors")])
    result = report(tmp_path)
    assert (result.visits, result.median_seconds, result.happier_share, result.shares["happy"]) == (40, 10, 0.4, 0.75)
    assert [(hour.visits, hour.held_back) for hour in result.hours] == [(40, 0), (0, 1)]
    assert ">too few</td>" in report_body(result)
    assert [row["visits"] for row in csv.DictReader(io.StringIO(report_csv(result)))] == ["40", ""]


def test_the_log_of_the_first_release_is_read_with_what_it_holds(tmp_path):
    people = [Enter(10.0, "p1", "sad"), Change(25.0, "p1", "happy", "sad"), Leave(32.0, "p1")]
    statuses = [Status(40.0, "camera", "lost", ""), Status(100.0, "camera", "ok", "")]
    write(tmp_path, [STARTED, *people, *statuses, Enter(110.0, "p2", None)])
    added = ["median_seconds", "happier_share", "paused_seconds", "blind_seconds"]
    write(tmp_path, [STARTED, Aggregate(900.0, 0.0, 5, only("fear"), None)], MORNING + DAY, added)
    local, aggregated = report(tmp_path).days
    assert (local.visits, local.median_seconds, local.happier_share, local.blind_seconds) == (1, 20, None, 60)
    assert (local.shares["sad"], local.shares["happy"]) == (0.75, 0.25)
    assert (aggregated.visits, aggregated.median_seconds, aggregated.shares) == (5, None, only("fear"))


def test_after_an_upgrade_nobody_counts_twice_and_a_passer_by_not_at_all(tmp_path):
    write(tmp_path, [STARTED, Enter(10.0, "p1", "sad"), Leave(22.0, "p1")])
    passer_by = [Enter(1.0, "p9", "sad"), Leave(4.0, "p9")]
    write(tmp_path, [STARTED, *passer_by, Enter(10.0, "p1", "sad"), visit(10), Leave(22.0, "p1")], MORNING + DAY)
    assert [day.visits for day in report(tmp_path).days] == [1, 1]


GOOD = line(visit(50))
BAD_LINES = {
    "torn": GOOD[:90],
    "torn and run on": line(Leave(60.0, "p1"))[:45] + line(Leave(60.0, "p2")),
    "zeros": "\0" * 500,
    "prose": "Dear diary",
    "a list": "[1, 2]",
    "foreign": '{"level": "info"}',
    "nested": "[" * 50_000,
    "huge": "x" * 1_000_000,
    "later schema": GOOD.replace('"schema": 1', '"schema": 2'),
    "not a number": GOOD.replace('"seconds": 10.0', '"seconds": NaN'),
    "text for a number": GOOD.replace('"neutral": 1.0', '"neutral": "1"'),
    "no date": GOOD.replace("2026-03-02", "2026-13-02"),
}


@pytest.mark.parametrize("name", BAD_LINES)
def test_a_bad_line_is_counted_and_passed_over(tmp_path, name):
    (tmp_path / "events-1.jsonl").write_text(line(visit(10)) + BAD_LINES[name].rstrip() + "\n\n" + line(visit(90)))
    result = report(tmp_path)
    assert (result.visits, result.skipped_lines, result.median_seconds) == (2, 1, 10)


def test_a_range_gives_the_same_day_as_the_whole_log_without_reading_it_all(tmp_path):
    for day in range(9):
        file = write(tmp_path, [uptime(day * DAY + 1), visit(day * DAY + 60, 10 + day)])
        file.write_text(file.read_text() + "torn")
    one_day = report(tmp_path, "2026-03-06", "2026-03-06")
    assert one_day.days == report(tmp_path).days[4:5]
    assert one_day.skipped_lines < 6


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(0, 50)), min_size=1))
def test_the_median_is_that_of_every_visitor(groups):
    totals = Totals()
    for visitors, seconds in groups:
        totals.add(visitors, seconds, None, None)
    stays = [seconds for visitors, seconds in groups for _ in range(visitors)]
    assert totals.period("").median_seconds == statistics.median(stays)


def test_a_log_that_may_not_be_read_names_the_group(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, os.strerror(13))  # Root, who may run the tests, is never refused.

    monkeypatch.setattr(Path, "iterdir", refuse)
    with pytest.raises(InputError, match="usermod -aG edge-emotion"):
        report(tmp_path)


def test_the_command_prints_one_object_and_writes_a_table_and_a_page_that_loads_nothing(tmp_path):
    write(tmp_path, [STARTED, visit(10, gain=0.5), visit(DAY)])
    files = ["--csv", tmp_path / "r.csv", "--html", tmp_path / "r.html"]
    (printed,) = run("report", tmp_path, *files, env={**os.environ, "TZ": "America/New_York"}).events
    assert (printed["type"], printed["visits"], printed["happier_share"]) == ("report", 2, 0.5)
    rows = list(csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text())))
    assert [(row["day"], row["hour"]) for row in rows if row["visits"] == "1"] == [
        ("2026-03-02", "4"),
        ("2026-03-03", "4"),
    ]
    page = (tmp_path / "r.html").read_text()
    assert "<svg" in page
    assert not re.search(r"<script|src=|href=|url\(|@import|style=", page)
    assert re.search(r"All +2 +10 s +50%", run("report", tmp_path, "--format", "pretty").stdout)


def test_an_empty_log_is_an_empty_report(tmp_path):
    result = report(tmp_path)
    assert (result.visits, result.median_seconds, result.hours) == (0, None, ())
    assert "holds nothing" in report_page(result)
    assert len(report_csv(result).splitlines()) == 1


@pytest.mark.parametrize(
    ("arguments", "code", "advice"),
    [
        ("LOG/absent", 1, "--log-dir"),
        ("LOG --timezone Mars/Olympus", 2, "Europe/Berlin"),
        ("LOG --from 3/2/26", 2, "2026-03-01"),
        ("LOG --from 2026-03-05 --to 2026-03-01", 2, "Swap"),
        ("LOG --csv FILE", 1, "one of the inputs"),
        ("LOG --csv LOG/a --html LOG/a", 2, "its own"),
    ],
)
def test_a_mistake_gets_advice_and_loses_nothing(tmp_path, arguments, code, advice):
    file = write(tmp_path, [visit(50)])
    done = run("report", *arguments.replace("LOG", str(tmp_path)).replace("FILE", str(file)).split())
    assert (done.returncode, advice in done.stderr, file.read_text()) == (code, True, GOOD)


@pytest.mark.slow
def test_the_page_fits_a_phone_and_draws_each_day(tmp_path):
    write(tmp_path, [STARTED, *(visit(day * DAY) for day in range(40))])
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 320, "height": 640})
        page.set_content(report_page(report(tmp_path)))
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert page.evaluate("[...document.querySelectorAll('.table')].every(t => t.scrollWidth <= t.clientWidth)")
        assert page.locator("section", has_text="How many came?").locator("rect").count() == 40


@pytest.mark.slow
def test_the_real_daemons_log_gives_its_visit(tmp_path):
    socket = ["--socket", tmp_path / "s"]
    done = run("daemon", "--demo", "--duration", 8, "--no-realtime", "--log-dir", tmp_path / "log", *socket)
    result = report(tmp_path / "log")
    assert (done.returncode, result.visits, result.happier_share, result.skipped_lines) == (0, 1, 1.0, 0)
    assert result.median_seconds == pytest.approx(8, abs=0.3)
