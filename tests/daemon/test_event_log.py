import json
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.daemon.log_files import DAY, LogFiles
from tests.support.daemon import daemon
from tests.support.results import of_type, status, wait_for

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
        wait_for(lambda: sum(file.stat().st_size for file in tmp_path.iterdir()) > 30_000)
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
        wait_for(lambda: any(b"Paused" in file.read_bytes() for file in disk.iterdir()))
        assert of_type(logged(disk), "reading"), "and each line is whole"


def test_a_file_that_the_operator_cleared_is_followed_by_a_new_one(tmp_path):
    files = LogFiles(tmp_path, 1, 1)
    files.append(b"1\n", NOW)
    next(tmp_path.iterdir()).unlink()
    files.append(b"2\n", NOW + 1)
    assert logged(tmp_path) == [2]
