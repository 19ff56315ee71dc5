"""One report over many logs."""

import csv
import io
import json

import pytest
from click.testing import CliRunner

from edge_emotion.cli.group import commands
from edge_emotion.daemon.log_totals import TotalsKeeper
from edge_emotion.reports.building import build_fleet_report
from edge_emotion.reports.fleet_tables import troubles
from edge_emotion.reports.log_files import log_folders
from edge_emotion.reports.page import report_page
from tests.support.dashboard import chromium
from tests.support.logs import DAY, HOUR, MORNING, STARTED, expire_all, line, name_log, run_of, uptime, visit, write
from tests.support.schema import check


def kiosk(parent, name, visits_by_day, blind=(), **device):
    """It runs for ten minutes each morning from Monday 2 March. A day with None is a day off."""
    name_log(parent / name, name=name, **device)
    for day, visits in enumerate(visits_by_day):
        if day in blind:
            write(parent / name, [STARTED, uptime(0.0, "blind"), uptime(600.0, "stopped")], MORNING + day * DAY)
        elif visits is not None:
            write(parent / name, run_of(600, [visit(20 * each) for each in range(visits)]), MORNING + day * DAY)


def fleet_report(folder, *range_):
    return build_fleet_report(log_folders([folder]), *range_)


@pytest.fixture
def fleet(tmp_path):
    kiosk(tmp_path, "door", [2] * 7 + [3] * 7)
    kiosk(tmp_path, "till", [4] * 7 + [6] * 3 + [None] * 4)
    kiosk(tmp_path, "hall", [2] * 7 + [3] * 7, blind=[8], site="Tōkyō & Co", timezone="Asia/Tokyo")
    return tmp_path


def test_sites_and_devices_add_up_each_in_its_own_zone(fleet):
    expire_all(fleet / "door")
    result = fleet_report(fleet)
    assert [(each.name, each.visits) for each in result.devices] == [("door", 35), ("till", 46), ("hall", 32)]
    assert [(each.name, each.visits) for each in result.sites] == [("High Street", 81), ("Tōkyō & Co", 32)]
    assert result.visits == sum(day.visits for day in result.days) == 113
    assert [(hour.start, hour.visits) for hour in result.hours_of_day] == [("09:00", 81), ("18:00", 32)]
    assert fleet_report(fleet, "2026-03-02T17:00", "2026-03-02T19:00").visits == 2
    check(result.to_dict())


def test_a_range_that_needs_totals_takes_them_for_all_but_the_events_that_came_since(fleet):
    files = sorted(fleet.glob("door/events-*"))
    TotalsKeeper(fleet / "door", 5, 400).keep(files)
    files[0].unlink()
    files[-1].write_text(files[-1].read_text() + line(visit(700), MORNING + 13 * DAY))
    whole = fleet_report(fleet).devices[0]
    assert (whole.visits, [day.median_seconds for day in whole.days[-2:]]) == (36, [None, 10])
    assert {day.median_seconds for day in fleet_report(fleet, "2026-03-03").devices[0].days} == {10}


def test_a_device_that_is_silent_or_blind_is_named_and_is_no_fall_in_visits(fleet):
    result = fleet_report(fleet, "2026-03-09", "2026-03-15")
    assert [(week.start, week.visits, week.previous_visits, week.change) for week in result.weeks] == [
        ("2026-03-09", 57, 56, 0.5)
    ]
    assert troubles(result) == [
        "till at High Street was silent on 4 days: Thu 12 Mar to Sun 15 Mar.",
        "hall at Tōkyō & Co was blind for 10 min, on Tue 10 Mar.",
    ]
    assert fleet_report(fleet).devices[1].silent_days == ("2026-03-12", "2026-03-13", "2026-03-14")
    assert "till at High Street was silent the whole time." in troubles(fleet_report(fleet, "2026-03-13", "2026-03-13"))


def test_half_a_week_is_compared_with_the_same_days(fleet):
    assert [week.change for week in fleet_report(fleet, None, "2026-03-10T08:00").weeks] == [None, 0.5]


def test_a_day_that_was_mostly_paused_is_no_fall_in_visits(tmp_path):
    kiosk(tmp_path, "door", [4] * 7 + [4])
    write(tmp_path / "door", [STARTED, visit(10), uptime(60.0, "paused"), uptime(600.0, "stopped")], MORNING + 8 * DAY)
    assert [(week.visits, week.change) for week in fleet_report(tmp_path).weeks] == [(28, None), (5, 0)]


def test_a_demo_is_left_out_beside_real_logs_and_logs_with_one_name_stay_apart(tmp_path):
    for folder, more in (("a", {}), ("b", {}), ("demo", {"demo": True})):
        name_log(tmp_path / folder)
        write(tmp_path / folder, [STARTED, visit(HOUR)], **more)
    (tmp_path / "old").mkdir()
    write(tmp_path / "old", [STARTED, visit(HOUR)])
    result = fleet_report(tmp_path)
    assert [each.name for each in result.devices] == ["old", f"kiosk-1 ({tmp_path}/a)", f"kiosk-1 ({tmp_path}/b)"]
    assert (result.visits, "count twice" in result.notes[-1], "demo" in result.notes[-2]) == (3, True, True)


def test_the_command_gives_json_a_table_a_page_and_a_row_for_each_devices_day(fleet, capfd):
    outputs = ["--csv", f"{fleet}/r.csv", "--html", f"{fleet}/r.html", "--to", "2026-03-15"]
    done = CliRunner().invoke(commands, ["report", f"{fleet}/till", str(fleet), *outputs])
    assert json.loads(done.output + capfd.readouterr().out)["visits"] == 113
    rows = [row for row in csv.DictReader(io.StringIO((fleet / "r.csv").read_text())) if row["device"] == "till"]
    assert [(row["week"], row["visits"]) for row in rows[9:11]] == [("2026-03-09", "6"), ("2026-03-09", "")]
    assert "Tōkyō &amp; Co" in (fleet / "r.html").read_text()
    done = CliRunner().invoke(commands, ["report", str(fleet), "--format", "pretty", *outputs])
    assert all(text in done.output for text in ("+50%", "till at High Street was silent"))


def test_a_fleets_table_keeps_its_form_as_devices_join(tmp_path):
    (folder := tmp_path / "fleet").mkdir()
    for names in (["door"], ["door", "till"]):
        kiosk(folder, names[-1], [1])
        assert CliRunner().invoke(commands, ["report", str(folder), "--csv", f"{tmp_path}/week.csv"]).exit_code == 0
        assert {row["device"] for row in csv.DictReader(io.StringIO((tmp_path / "week.csv").read_text()))} == set(names)


def test_a_folder_with_no_log_is_an_error(tmp_path):
    done = CliRunner().invoke(commands, ["report", str(tmp_path)])
    assert (done.exit_code, "no event log" in done.output) == (1, True)


@pytest.mark.slow
def test_the_page_fits_a_phone(fleet):
    kiosk(fleet, "k" * 64, [1], site="W" * 40)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 320, "height": 640})
        page.set_content(report_page(fleet_report(fleet)))
        assert page.evaluate(
            "[...document.querySelectorAll('html, .table')].every(t => t.scrollWidth <= t.clientWidth)"
        )
