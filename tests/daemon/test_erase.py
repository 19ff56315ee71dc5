"""`erase` removes a stretch of time from the events and the totals, and nothing else."""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_emotion import Aggregate
from edge_emotion.cli.group import commands
from edge_emotion.daemon.event_log import EventLog
from edge_emotion.daemon.log_erasing import Erasure
from edge_emotion.daemon.log_totals import TotalsKeeper
from edge_emotion.settings.loading import load_settings
from tests.support.logs import DEVICE, HOUR, MORNING, STARTED, expire_all, name_log, only, report, run_of, visit, write
from tests.support.results import wait_for

TEN_TO_ELEVEN = ("--from", "2026-03-02T10:00", "--to", "2026-03-02T11:00")


def erase(folder, *arguments, answer=None):
    return CliRunner().invoke(commands, ["erase", str(folder), *arguments], input=answer)


def three_hours(folder, **device):
    name_log(folder, **device)
    write(folder, run_of(3 * HOUR, [visit(60), visit(HOUR + 60, label="angry"), visit(2 * HOUR + 60)]))
    TotalsKeeper(folder, 2, 400).keep(list(folder.glob("events-*")))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("expired", [False, True])
def test_the_stretch_goes_from_events_and_totals_and_is_a_gap(tmp_path, expired):
    three_hours(tmp_path)
    if expired:
        expire_all(tmp_path)
    done = erase(tmp_path, *TEN_TO_ELEVEN, answer="y\n")
    assert (done.exit_code, "Visits: 1." in done.output.partition("for good?")[0]) == (0, True)
    assert b"2026-03-02T10:" not in b"".join(contents(tmp_path).values())
    for _ in range(2):
        result = report(tmp_path)
        assert [(hour.start[11:13], hour.visits) for hour in result.hours] == [("09", 1), ("11", 1)]
        assert [gap.end[11:16] for gap in result.gaps] == ["11:00"]
        assert "erased" in " ".join(result.notes)
        expire_all(tmp_path)


@pytest.mark.parametrize(("arguments", "answer"), [(TEN_TO_ELEVEN, "n\n"), (TEN_TO_ELEVEN, ""), (("--yes",), None)])
def test_without_a_yes_and_a_range_nothing_changes(tmp_path, arguments, answer):
    three_hours(tmp_path)
    before = contents(tmp_path)
    assert erase(tmp_path, *arguments, answer=answer).exit_code
    assert contents(tmp_path) == before


def test_an_hour_of_totals_goes_whole_and_that_is_said_first(tmp_path):
    three_hours(tmp_path)
    expire_all(tmp_path)
    done = erase(tmp_path, "--from", "2026-03-02T10:30", "--to", "2026-03-02T10:31", "--yes")
    assert ("10:00:00 to 2026-03-02 11:00:00" in done.output, report(tmp_path).visits) == (True, 2)


def test_each_log_is_erased_in_its_own_zone_and_keeps_its_owner_and_readers(tmp_path):
    three_hours(tmp_path / "london")
    three_hours(tmp_path / "berlin", timezone="Europe/Berlin")
    owner = 1234 if os.geteuid() == 0 else os.geteuid()
    for file in tmp_path.glob("*/*"):
        file.chmod(0o640)
        os.chown(file, owner, -1)
    erase(tmp_path, *TEN_TO_ELEVEN, "--yes")
    assert [report(tmp_path / name).shares["angry"] for name in ("london", "berlin")] == [0, 0.5]
    assert {(file.stat().st_uid, file.stat().st_mode & 0o777) for file in tmp_path.glob("*/*")} == {(owner, 0o640)}


def test_a_short_stretch_is_a_gap_and_takes_the_bucket_that_overlaps_it(tmp_path):
    write(tmp_path, run_of(2700, [Aggregate(900.0 * (n + 1), 900.0 * n, 5 + n, only("sad"), None) for n in range(3)]))
    Erasure(tmp_path, MORNING + 900, MORNING + 960).carry_out()
    result = report(tmp_path)
    assert (result.visits, [gap.start[11:16] for gap in result.gaps]) == (12, ["09:15"])


@settings(max_examples=20)
@given(st.lists(st.integers(0, HOUR), max_size=20), st.integers(0, HOUR), st.integers(1, HOUR))
def test_just_the_visits_that_overlap_the_stretch_go(starts, since, length):
    with tempfile.TemporaryDirectory() as name:
        write(Path(name), [STARTED, *map(visit, sorted(starts))])
        done = Erasure(Path(name), MORNING + since, MORNING + since + length).carry_out()
        gone = sum(since - 12 < start < since + length for start in starts)
        assert (done.visits, report(Path(name)).visits) == (gone, len(starts) - gone)


def test_a_running_log_goes_on_and_leaves_out_the_visit_that_was_under_way(tmp_path):
    log = EventLog(load_settings(log_dir=str(tmp_path)), DEVICE)
    log.take([STARTED, visit(0, label="angry")])
    wait_for(lambda: report(tmp_path).visits)
    assert Erasure(tmp_path, time.time() - HOUR, time.time() + HOUR).carry_out().visits == 1
    time.sleep(0.01)  # The next visit is to begin after the erasure, by the wall clock.
    log.take([visit(20, label="angry"), replace(visit(40, 0.0, "happy"), time=40.0)])
    log.close()
    log._thread.join()
    assert (report(tmp_path).visits, report(tmp_path).shares) == (1, only("happy"))
    expire_all(tmp_path)
    assert report(tmp_path).visits == 1
