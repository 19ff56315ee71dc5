"""Scripted devices, on a clock of our own."""

import pytest

from edge_emotion.capture.camera.reader import START_SECONDS
from edge_emotion.capture.reconnector import MAX_HUNG, Reconnector


class Scripted:
    name, failure, started, stopped = "0", None, False, False

    patience_seconds = 5
    give_up_seconds = 5
    reason = None

    def __init__(self, time, hangs):
        self.heard_from, self._hangs = time, hangs

    def waiting_for(self, now):
        return self.reason

    def advice(self, state):
        return None

    def stop(self):
        self.stopped = True

    def released(self, timeout=0):
        return self.stopped and not self._hangs


def play(seconds, condition, hangs=False):
    """The time of each change of state, and every device that was opened."""
    opened, changes = [], []
    reconnector = Reconnector("camera", lambda: opened.append(Scripted(now, hangs)) or opened[-1])
    for step in range(20 * seconds):
        now = step / 20
        if (device := reconnector.device) and condition(now) == "unplugged":
            device.failure = "It is gone."
        elif device and condition(now) == "no key frame":
            device.patience_seconds = START_SECONDS
            device.reason = "It has no key frame yet."
        elif device and condition(now) != "hung":
            device.started, device.heard_from = True, now
            reconnector.note(condition(now), now)
        reconnector.check(now)
        if reconnector.state and reconnector.state not in [state for _, state in changes[-1:]]:
            changes.append((now, reconnector.state))
    return changes, opened


@pytest.mark.parametrize(
    ("fault", "state"),
    [("unplugged", "lost"), ("hung", "stalled"), ("frozen", "frozen"), ("black", "black"), ("silent", "silent")],
)
def test_each_failure_is_one_status_within_two_seconds_and_so_is_its_end(fault, state):
    changes, opened = play(120, lambda now: fault if 10 <= now < 100 else None)
    assert [each for _, each in changes] == ["ok", state, "ok"]
    assert changes[1][0] <= 12
    assert changes[2][0] <= 103.2
    assert len(opened) > 1, "it is opened again meanwhile"
    assert all(device.stopped for device in opened[:-1])


@pytest.mark.parametrize("fault", ["unplugged", "hung"])
def test_a_device_that_is_late_at_boot_is_missing_and_then_found(fault):
    changes, _ = play(60, lambda now: fault if now < 40 else None)
    assert [state for _, state in changes] == ["missing", "ok"]
    assert changes[0][0] <= 2


def test_a_hundred_losses_are_a_hundred_recoveries():
    changes, _ = play(1005, lambda now: "unplugged" if now % 10 >= 6 else None)
    assert [state for _, state in changes] == ["ok", "lost"] * 100 + ["ok"]


def test_reads_that_never_return_do_not_pile_up():
    _, opened = play(600, lambda now: "hung", hangs=True)
    assert len(opened) == MAX_HUNG


def test_a_camera_that_waits_25_seconds_for_a_key_frame_is_neither_missing_nor_opened_again():
    changes, opened = play(40, lambda now: "no key frame" if now < 25 else None)
    assert [state for _, state in changes] == ["waiting", "ok"]
    assert len(opened) == 1


def test_a_key_frame_that_never_comes_has_the_camera_opened_again():
    changes, opened = play(70, lambda now: "no key frame")
    assert [state for _, state in changes] == ["waiting"]
    assert len(opened) == 3
