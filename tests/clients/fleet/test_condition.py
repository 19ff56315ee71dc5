import pytest

from edge_emotion import Status
from edge_emotion.clients.fleet.condition import condition_of
from tests.support.logs import DAY, MORNING, STARTED, line, uptime, visit, write


def told(time, source, state):
    return Status(float(time), source, state, f"{source} {state}.")


BEATS = [uptime(0.0), uptime(120.0), uptime(240.0)]
CASES = {
    "working": ([*BEATS, visit(250.0)], ("working", 0, "")),
    "a power cut": ([uptime(0.0)], ("silent", 0, "Nothing has come")),
    "stopped": ([uptime(0.0), uptime(9.0, "stopped"), visit(0.0, 7.0)], ("stopped", 9, "was stopped")),
    "covered": (
        [uptime(0.0), told(100, "camera", "covered"), uptime(100.0, "blind"), uptime(220.0, "blind")],
        ("blind", 100, "camera covered."),
    ),
    "mended": (
        [told(1, "camera", "lost"), uptime(1.0, "blind"), told(200, "camera", "ok"), uptime(200.0)],
        ("working", 200, ""),
    ),
    "rejected": ([*BEATS, told(250, "settings", "rejected")], ("faulty", 250, "settings rejected.")),
    "paused": (
        [told(1, "microphone", "missing"), told(200, "stream", "paused"), uptime(200.0, "paused")],
        ("paused", 200, ""),
    ),
    "a clock ahead": ([uptime(9000.0)], ("faulty", None, "clock")),
}


@pytest.mark.parametrize(("events", "expected"), CASES.values(), ids=CASES)
def test_the_log_says_how_a_device_is_and_since_when(tmp_path, events, expected):
    with write(tmp_path, [STARTED, *events]).open("a") as file:
        file.write('{"schema": 1, "type": "status", "ti')
    state, since, remark = condition_of(tmp_path, MORNING + 400)
    assert (state, since and since - MORNING) == expected[:2]
    assert expected[2] in remark and bool(remark) == bool(expected[2])


def test_a_fault_holds_through_the_days_until_new_settings_or_a_restart(tmp_path):
    write(tmp_path, [STARTED, uptime(0.0), told(5, "microphone", "missing")], device={"fingerprint": "a"})
    today = write(tmp_path, [uptime(3.0 * DAY)], device={"fingerprint": "a"})
    now = MORNING + 3 * DAY + 60
    assert condition_of(tmp_path, now)[:2] == ("faulty", MORNING + 5)
    unchanged = today.read_text()
    today.write_text(unchanged + line(told(3 * DAY + 9, "settings", "ok"), device={"fingerprint": "b"}))
    assert condition_of(tmp_path, now)[:2] == ("working", MORNING)
    today.write_text(unchanged)
    write(tmp_path, [STARTED, uptime(0.0)], started=now - 10)
    write(tmp_path, [STARTED, uptime(0.0)], started=now + 60 * DAY)  # Its clock was wrong once.
    assert condition_of(tmp_path, now)[:2] == ("working", now - 10)
