"""The hourly totals that outlive the events, and the limits that a log's folder remembers."""

import json
import shutil
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_emotion import Aggregate, Status
from edge_emotion.daemon import log_totals
from edge_emotion.daemon.event_log import EventLog
from edge_emotion.daemon.log_files import LogFiles
from edge_emotion.daemon.log_totals import TotalsKeeper
from edge_emotion.reports.log_settings import aggregate_threshold, read_log_settings
from edge_emotion.settings.loading import load_settings
from tests.support.logs import DAY, DEVICE, HOUR, MORNING, STARTED, expire_all, line, only, report, run_of, visit, write

RELEASED_LOG = Path(__file__).parents[1] / "released/0.1.0/log"


def event_files(folder):
    return sorted(folder.glob("events-*"))


def start_and_stop(folder, events=(STARTED,), **given):
    log = EventLog(load_settings(log_dir=str(folder), **given), DEVICE)
    log.take(events)
    log.close()
    log._thread.join()


def days_of_log(folder, days, visits=1):
    for day in range(days):
        write(folder, [STARTED, *(visit(60 * each) for each in range(visits))], time.time() - (days - day) * DAY)


def counts(result):
    return [(hour.start, hour.visits, hour.held_back, round(hour.up_seconds)) for hour in result.hours], result.gaps


def test_a_start_that_expires_the_first_days_of_a_month_changes_no_count(tmp_path):
    days_of_log(tmp_path, 31, visits=20)
    before = report(tmp_path)
    start_and_stop(tmp_path, [])
    after = report(tmp_path)
    assert len(event_files(tmp_path)) == 29
    assert (after.visits, after.median_seconds, after.shares) == (620, before.median_seconds, before.shares)
    assert "taken from hourly totals, as events of this time have expired: 40." in after.notes[-1]


def test_of_a_quiet_hour_only_the_count_is_kept(tmp_path):
    busy = [visit(HOUR + 60 * each, 20 + each, "happy", gain=each / 10) for each in range(5)]
    write(tmp_path, run_of(2 * HOUR, [visit(10, 77.7, "angry", gain=0.5), *busy]))
    expire_all(tmp_path)
    quiet, full = report(tmp_path).hours
    assert (quiet.visits, quiet.shares, quiet.median_seconds, quiet.happier_share) == (1, None, None, None)
    assert (full.visits, full.shares, full.median_seconds, full.happier_share) == (5, only("happy"), 22, 0.8)
    (entry,) = json.loads((tmp_path / "totals-2026-03.json").read_text())["files"].values()
    assert set(entry["hours"][0][10:]) == {0}


def test_aggregates_and_what_was_held_back_outlive_their_events(tmp_path):
    buckets = [Aggregate(900.0, 0.0, 9, only("sad"), None, 30.0, 1.0), Aggregate(4500.0, 3600.0, None, None, "few")]
    write(tmp_path, run_of(4500, buckets))
    before = report(tmp_path)
    expire_all(tmp_path)
    assert report(tmp_path).hours == before.hours


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(1, 2 * HOUR), st.sampled_from([0, 0, 0, DAY, -3 * HOUR])), max_size=40))
def test_each_visit_counts_once_however_the_files_are_cut_and_the_clock_is_set(steps):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = LogFiles(folder, megabytes=0.005, days=1, keep_totals=TotalsKeeper(folder, 5, 400).keep)
        time = 0
        started = MORNING
        for index, (later, jump) in enumerate(steps):
            time += later
            started += jump + 0.001
            event = visit(time)
            files.append(line(event, started).encode(), started + event.time)
            if index % 8 == 0:
                files.expire(started + event.time)
        files.close()
        assert report(folder).visits == len(steps)


def test_the_running_time_between_two_files_is_kept_as_either_expires(tmp_path):
    events = run_of(3 * HOUR, [visit(HOUR)])
    for part in (events[:20], events[20:50], events[50:]):
        write(tmp_path, part)
    whole = counts(report(tmp_path))
    assert (report(tmp_path).up_seconds, whole[1]) == (3 * HOUR, ())
    for file in event_files(tmp_path):
        TotalsKeeper(tmp_path, 5, 400).keep([file])
        file.unlink()
        assert counts(report(tmp_path)) == whole


def test_the_totals_of_many_small_files_are_merged_and_stay_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(log_totals, "MAX_ENTRIES", 4)
    for run in range(12):
        write(tmp_path, run_of(600, [visit(each, 20, "sad") for each in range(5)]), MORNING + 5 * DAY * run)
        expire_all(tmp_path)
    result = report(tmp_path)
    assert (result.visits, result.up_seconds, result.median_seconds, result.shares["sad"]) == (60, 7200, 20, 1)
    assert len(json.loads((tmp_path / "totals-2026-03.json").read_text())["files"]) <= 4


def test_a_released_log_keeps_its_counts_once_its_events_are_gone(tmp_path):
    for file in RELEASED_LOG.iterdir():  # As if a camera had seen what the demo showed.
        (tmp_path / file.name).write_text(file.read_text().replace('"synthetic"', '"ok"'))
    before = report(tmp_path)
    expire_all(tmp_path)
    assert (before.visits, before.held_back, counts(report(tmp_path))) == (2, 1, counts(before))


def test_a_file_stays_until_its_totals_are_stored(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    days_of_log(tmp_path, 3)
    with monkeypatch.context() as patch:
        patch.setattr(log_totals, "replace_file", full)
        start_and_stop(tmp_path, [], log_days=1.5)
    assert len(event_files(tmp_path)) == 3
    start_and_stop(tmp_path, [], log_days=1.5)
    assert (len(event_files(tmp_path)), report(tmp_path).visits) == (1, 3)


@pytest.mark.parametrize("damage", [lambda text: text[:99], lambda text: text.replace('"version":1', '"version":2')])
def test_totals_that_cannot_be_read_are_named_and_never_overwritten(tmp_path, damage):
    write(tmp_path, run_of(120, [visit(10)]))
    TotalsKeeper(tmp_path, 5, 400).keep(event_files(tmp_path))
    file = tmp_path / "totals-2026-03.json"
    file.write_text(damaged := damage(file.read_text()))
    assert (report(tmp_path).visits, file.name in report(tmp_path).notes[-1]) == (1, True)
    expire_all(tmp_path)
    assert report(tmp_path).visits == 1
    assert [each.read_text() for each in tmp_path.glob("*.unread-*")] == [damaged]


def test_totals_are_kept_for_400_days_and_not_for_ever(tmp_path):
    for day in range(0, 700, 20):
        write(tmp_path, [STARTED, visit(10)], MORNING + day * DAY)
        expire_all(tmp_path)
    assert 400 / 20 < report(tmp_path).visits < 500 / 20


def test_the_demo_never_reaches_the_totals(tmp_path):
    write(tmp_path, [STARTED, Status(0.0, "input", "synthetic", ""), visit(10)])
    write(tmp_path, [visit(DAY)])
    start_and_stop(tmp_path, [STARTED, visit(0)], demo=True, log_days=36_500)
    event_files(tmp_path)[0].unlink()  # The only file of that run which says that it is a demo.
    start_and_stop(tmp_path, [STARTED, visit(0)])
    assert report(tmp_path).visits == 1
    expire_all(tmp_path)
    assert report(tmp_path).visits == 1


def test_a_folder_remembers_its_limits_and_only_one_that_is_set_lowers_them(tmp_path):
    start_and_stop(tmp_path, [], log_days=400, log_megabytes=7)
    days_of_log(tmp_path, 40)
    start_and_stop(tmp_path, [])
    remembered = read_log_settings(tmp_path)
    assert (len(event_files(tmp_path)), remembered.log_days, remembered.log_megabytes) == (40, 400, 7)
    start_and_stop(tmp_path, [], log_days=30)
    assert (len(event_files(tmp_path)), report(tmp_path).visits) == (29, 40)


def test_a_log_of_an_earlier_release_that_was_kept_for_longer_is_not_cut(tmp_path):
    days_of_log(tmp_path, 40)
    start_and_stop(tmp_path, [])
    assert len(event_files(tmp_path)) == 40


def test_a_folder_remembers_the_latest_privacy_mode(tmp_path):
    shutil.copytree(RELEASED_LOG, tmp_path, dirs_exist_ok=True)
    assert aggregate_threshold(tmp_path) == 5
    start_and_stop(tmp_path, privacy="aggregate", min_visitors=9)
    assert aggregate_threshold(tmp_path) == 9
    start_and_stop(tmp_path)
    assert aggregate_threshold(tmp_path) is None
