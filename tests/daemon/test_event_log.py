import grp
import json
import os
import stat
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import Status
from edge_emotion.daemon.event_log import SteadyClock
from edge_emotion.daemon.log_files import DAY, LogFiles
from edge_emotion.daemon.uptime import Heartbeat, working_state
from edge_emotion.reports.building import build_report
from edge_emotion.settings import Settings
from tests.support.daemon import daemon
from tests.support.results import of_type, someone, status, wait_for

NOW = 1_800_000_000
LOGGING = ("--demo", "--loop", "--log-readings", "--log-dir")


def logged(folder):
    return [json.loads(line) for file in sorted(folder.glob("events-*")) for line in file.read_text().splitlines()]


@given(st.lists(st.tuples(st.integers(0, 900), st.integers(1, DAY // 2)), min_size=1, max_size=60))
def test_the_log_is_the_newest_events_within_its_size_and_age(writes):
    with tempfile.TemporaryDirectory() as name:
        folder, now, written = Path(name), NOW, []
        files = LogFiles(folder, megabytes=0.01, days=5)
        for size, later in writes:
            now += later
            written.append([now, "x" * size])
            files.append(json.dumps(written[-1]).encode() + b"\n", now)
            files.expire(now)
            assert sum(file.stat().st_size for file in folder.iterdir()) <= 10_000
        files.close()
        kept = logged(folder)
        assert kept == written[-len(kept) :]
        assert now - kept[0][0] <= 5 * DAY
        young = [each for each in written[-8:] if now - each[0] < 4.5 * DAY]
        assert len(kept) >= len(young)


def test_an_idle_log_expires_too_and_other_files_are_left_alone(tmp_path):
    (tmp_path / "events-mine.jsonl").write_text("1\n")
    files = LogFiles(tmp_path, 1, 1)
    files.append(b"2\n", NOW)
    files.expire(NOW + 2 * DAY)
    assert logged(tmp_path) == [1]
    files.append(b"3\n", NOW + 2 * DAY)
    assert logged(tmp_path) == [3, 1]


@pytest.mark.parametrize("tail", [b'{"half', bytes(100_000)])
def test_a_line_that_a_power_cut_tore_is_cut_off(tmp_path, tail):
    (tmp_path / "events-20270115T080000.000000Z.jsonl").write_bytes(b"1\n2\n" + tail)
    LogFiles(tmp_path, 10, 1).append(b"3\n", NOW + 1)
    assert logged(tmp_path) == [1, 2, 3]


def test_the_log_is_whole_after_kill_9_and_goes_on(tmp_path):
    with daemon(*LOGGING, tmp_path, "--no-realtime") as process:
        wait_for(lambda: sum(file.stat().st_size for file in tmp_path.glob("events-*")) > 30_000)
        process.kill()
        process.wait()
    before = logged(tmp_path)
    assert all(event["schema"] == 1 and event["at"] for event in before)
    with daemon("--demo", "--log-dir", tmp_path) as process:
        process.connect().until(lambda event: event["type"] == "reading")
    after = logged(tmp_path)
    assert after[: len(before)] == before
    assert (after[-1]["type"], of_type(after[len(before) :], "reading")) == ("leave", [])


def test_a_full_disk_is_a_status_and_logging_goes_on_when_there_is_room(tmp_path):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*own_mounts, "true"]).returncode:
        pytest.skip("needs mount namespaces")
    small = f'mount -t tmpfs -o size=256k none {tmp_path} && head -c 250000 /dev/zero > {tmp_path}/other && exec "$@"'
    with daemon(*LOGGING, tmp_path, "--privacy", "open", prefix=[*own_mounts, "sh", "-c", small, "-"]) as process:
        client, disk = process.connect(), Path(f"/proc/{process.pid}/root{tmp_path}")
        assert "No space" in client.until(status("log", "failed"))["message"]
        client.until(lambda event: event["type"] == "reading")
        (disk / "other").unlink()
        assert client.until(status("log", "ok"))["dropped"] > 0
        client.ask("pause")
        wait_for(lambda: any(b"Paused" in file.read_bytes() for file in disk.glob("events-*")))
        assert of_type(logged(disk), "reading"), "and each line is whole"
        assert build_report(disk).notes[-1].startswith("This log holds only the demo")
        assert any("full disk" in note for note in build_report(disk).notes)


def test_a_file_that_the_operator_cleared_is_followed_by_a_new_one(tmp_path):
    files = LogFiles(tmp_path, 1, 1)
    files.append(b"1\n", NOW)
    next(tmp_path.iterdir()).unlink()
    files.append(b"2\n", NOW + 1)
    assert logged(tmp_path) == [2]


def a_week_of_files(folder):
    files = LogFiles(folder, megabytes=1, days=30)
    for day in range(7):
        files.append(b"%d\n" % day, NOW + day * DAY)
    return files


@pytest.mark.parametrize("days", [31, 100, 365, 7000])
def test_a_wrong_step_of_the_clock_deletes_nothing(tmp_path, days):
    files = a_week_of_files(tmp_path)
    clock = SteadyClock(NOW + 7 * DAY, 0)
    for hour in range(48):
        wall = NOW + 7 * DAY + 3600 * hour + days * DAY * (1 <= hour < 20)
        files.append(b"7\n", wall)
        files.expire(clock.now(wall, 3600 * hour))
    assert sorted(logged(tmp_path)) == [*range(7), *[7] * 48]


def test_a_step_that_holds_for_a_day_is_believed_and_a_step_back_at_once():
    clock = SteadyClock(NOW, 0)
    assert clock.now(NOW + 40 * DAY + 30, 30) == NOW + 30
    assert clock.now(NOW + 41 * DAY, DAY) == NOW + 41 * DAY
    assert clock.now(NOW, DAY + 30) == NOW


def test_with_a_clock_that_stays_a_year_ahead_the_log_outlasts_restarts_and_still_expires(tmp_path):
    a_week_of_files(tmp_path).close()
    for day in range(29):
        files = LogFiles(tmp_path, 1, 30)
        files.append(b"9\n", NOW + (372 + day) * DAY)
        files.expire(NOW + (372 + day) * DAY)
        files.close()
        assert [each for each in logged(tmp_path) if each < 9] == list(range(max(day - 24, 0), 7))


@pytest.mark.parametrize("days", [25, 60, 179])
def test_starts_with_the_clock_ahead_delete_nothing(tmp_path, days):
    a_week_of_files(tmp_path).close()
    for wall in (NOW + (7 + days) * DAY, NOW + (7 + days) * DAY + 60, NOW + 8 * DAY):
        files = LogFiles(tmp_path, 1, 30)
        files.expire(wall)
        files.append(b"7\n", wall)
        files.expire(wall + 3600)
        files.close()
    assert logged(tmp_path) == [*range(7), 7, 7, 7]


@pytest.mark.parametrize(("every", "starts"), [(DAY, 2), (7 * DAY, 5)], ids=["off each night", "used once a week"])
def test_after_two_months_switched_off_the_old_log_goes_once_the_clock_has_held(tmp_path, every, starts):
    a_week_of_files(tmp_path).close()
    for start in range(starts):
        files = LogFiles(tmp_path, 1, 30)
        files.append(b"7\n", NOW + 67 * DAY + start * every)
        files.expire(NOW + 67 * DAY + start * every)
        files.close()
    assert logged(tmp_path) == [7] * starts


@pytest.mark.parametrize("edit", ["sed -i /^1/d {}", "printf '2\\n' > {}", "sed -i 1d {0} && truncate -s -1 {0}"])
def test_the_log_goes_on_after_its_open_file_is_edited(tmp_path, edit):
    files = LogFiles(tmp_path, 1, 1)
    files.append(b"1\n2\n", NOW)
    subprocess.run(edit.format(*tmp_path.iterdir()), shell=True, check=True)
    files.append(b"3\n", NOW + 1)
    files.close()
    assert logged(tmp_path) == [2, 3]


def test_a_file_dated_in_the_future_goes_once_it_has_been_watched_for_the_logs_age(tmp_path, monkeypatch):
    files = LogFiles(tmp_path, 1, 30)
    files.append(b"1\n", NOW + 365 * DAY)
    for day, kept in ((0, [1]), (29, [1]), (31, [])):
        with monkeypatch.context() as patch:
            patch.setattr(time, "monotonic", lambda day=day: day * DAY)
            files.expire(NOW + day * DAY)
        assert logged(tmp_path) == kept


def test_an_uptime_line_comes_at_each_change_and_every_two_minutes():
    heartbeat = Heartbeat()
    beats = [beat for second in range(500) for beat in heartbeat.beat(second, "ok" if second < 300 else "paused")]
    assert [(beat.time, beat.state) for beat in beats] == [
        (0, "ok"),
        (120, "ok"),
        (240, "ok"),
        (300, "paused"),
        (420, "paused"),
    ]


def test_the_device_is_blind_when_what_counts_its_visitors_gives_nothing():
    statuses = {"camera": Status(1, "camera", "frozen", ""), "microphone": Status(1, "microphone", "ok", "")}
    assert working_state(Settings(), False, statuses) == "blind"
    assert working_state(Settings(camera=False), False, statuses) == "ok"
    assert working_state(Settings(), True, statuses) == "paused"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.slow
def test_the_default_log_holds_visits_and_uptime_and_the_sockets_group_may_read_it(tmp_path):
    group = grp.getgrgid(os.getgid()).gr_name
    with daemon("--demo", "--loop", "--log-dir", tmp_path / "log", "--socket-group", group, umask=0o077) as process:
        client = process.connect()
        client.until(someone(lambda person: person["label"]))
        client.ask("pause")
        wait_for(lambda: any(b'"uptime", "state": "paused"' in file.read_bytes() for file in tmp_path.glob("log/e*")))
    events = logged(tmp_path / "log")
    assert [visit["id"] for visit in of_type(events, "visit")] == ["p1"]
    assert [event["state"] for event in events if event.get("source") == "uptime"] == ["ok", "paused", "stopped"]
    assert [mode(path) for path in (tmp_path / "log", *tmp_path.glob("log/*"))] == [0o750, *[0o640] * 3]


@pytest.mark.parametrize(("group", "expected"), [(None, 0o600), (os.getgid(), 0o640)])
def test_old_and_new_files_are_open_to_the_group_only_if_there_is_one(tmp_path, group, expected):
    a_week_of_files(tmp_path).close()
    LogFiles(tmp_path, 1, 30, group).append(b"7\n", NOW + 7 * DAY)
    assert [mode(file) for file in tmp_path.iterdir()] == [expected] * 8
