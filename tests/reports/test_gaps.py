"""A report says what it does not know."""

import time
from dataclasses import replace

import pytest

from edge_emotion import Aggregate, Status
from edge_emotion.reports import wording
from edge_emotion.reports.log_settings import aggregate_threshold
from edge_emotion.reports.page import report_body
from tests.support.logs import DAY, HOUR, MORNING, STARTED, line, only, report, run_of, uptime, visit, write

AGGREGATING = replace(STARTED, message="Privacy mode aggregate: no network. Only counts, of at least 5 visitors.")


def gaps(result):
    return [(gap.start[8:16], gap.end[8:16]) for gap in result.gaps]


def test_days_off_are_named_at_the_ends_of_the_range_too(tmp_path):
    write(tmp_path, run_of(DAY, [visit(60)]), MORNING - 9 * HOUR)
    write(tmp_path, run_of(DAY, [visit(60)]), MORNING - 9 * HOUR + 2 * DAY)
    result = report(tmp_path, "2026-03-01", "2026-03-06")
    assert gaps(result) == [("01T00:00", "02T00:00"), ("03T00:00", "04T00:00"), ("05T00:00", "07T00:00")]
    assert "Sun 1 Mar 2026; Tue 3 Mar 2026; Thu 5 Mar 2026 to Fri 6 Mar 2026." in result.notes[0]
    assert wording.span(result) == "Sun 1 Mar 2026 to Fri 6 Mar 2026 (UTC)"
    rows = wording.named_periods(result)[1]
    assert [wording.visits(day) for _, day in rows] == ["no data", "1", "no data", "1", "no data", "no data"]


def test_a_report_on_two_hours_is_headed_so(tmp_path):
    write(tmp_path, run_of(5 * HOUR, [visit(HOUR + 5)]))
    result = report(tmp_path, "2026-03-02T10:00", "2026-03-02T12:00")
    assert (wording.span(result), result.gaps) == ("Mon 2 Mar 2026, 10:00 to 12:00 (UTC)", ())
    assert wording.span(report(tmp_path)) == "Mon 2 Mar 2026, 09:00 to 14:00 (UTC)"


def test_hours_in_which_the_log_fell_silent_were_no_working_time(tmp_path):
    write(tmp_path, [each for each in run_of(4 * HOUR) if not HOUR < each.time < 3 * HOUR])
    result = report(tmp_path)
    assert (result.up_seconds, gaps(result)) == (2 * HOUR, [("02T10:00", "02T12:00")])


def test_lost_lines_are_a_gap_however_short_and_even_if_the_short_ones_fitted(tmp_path):
    file = write(tmp_path, [STARTED, uptime(0), uptime(120)])
    failed = [Status(250.0, "log", "failed", ""), uptime(360), Status(420.0, "log", "ok", ""), uptime(480)]
    file.write_text(file.read_text() + line(uptime(180), lost=3) + "".join(map(line, failed)))
    result = report(tmp_path)
    assert [gap.seconds for gap in result.gaps] == [60, 170]
    assert "as on a full disk: 3." in result.notes[1]


def test_the_first_bucket_of_a_running_daemon_is_neither_a_gap_nor_no_visits(tmp_path):
    write(tmp_path, run_of(600, first=AGGREGATING)[:-1], time.time() - 600)
    result = report(tmp_path)
    assert (wording.visits(result), result.gaps) == ("no total", ())
    assert '<dd class="figure">0</dd>' not in report_body(result)


def test_a_bucket_that_a_power_cut_took_is_a_gap(tmp_path):
    write(tmp_path, run_of(1700, [Aggregate(900.0, 0.0, 9, only("sad"), None)], AGGREGATING)[:-1])
    assert gaps(report(tmp_path)) == [("02T09:15", "02T09:28")]


def test_after_a_switch_to_aggregate_mode_no_single_visit_is_shown(tmp_path):
    crowd = [visit(HOUR + 60 * each, 20) for each in range(5)]
    write(tmp_path, run_of(2 * HOUR, [visit(10, 77, "angry"), *crowd]))
    assert aggregate_threshold(tmp_path) is None
    write(tmp_path, run_of(900, [Aggregate(900.0, 0.0, 9, only("sad"), None)], AGGREGATING), MORNING + 3 * HOUR)
    shown = report(tmp_path, min_visitors=aggregate_threshold(tmp_path))
    assert [(hour.visits, hour.median_seconds) for hour in shown.hours] == [(0, None), (5, 20), (9, None)]
    assert shown.shares["angry"] == 0
    whole = report(tmp_path)
    assert (whole.visits, "nothing of single visits" in " ".join(whole.notes)) == (15, False)


@pytest.mark.parametrize("marked", [True, False])
def test_demo_visitors_count_only_in_a_log_that_holds_nothing_else(tmp_path, marked):
    more = {"demo": True} if marked else {}
    write(tmp_path, [STARTED, Status(0.0, "input", "synthetic", ""), visit(10)], **more)
    write(tmp_path, [visit(DAY)], **more)
    assert (report(tmp_path).visits, "synthetic" in report(tmp_path).notes[-1]) == (2, True)
    write(tmp_path, run_of(120, [visit(10)]), MORNING + 2 * DAY)
    result = report(tmp_path)
    assert (result.visits, result.up_seconds, "left out" in result.notes[-1]) == (1, 120, True)
