"""One status for each device, whatever is wrong with it at once."""

from edge_emotion.pipeline.device_status import DeviceStatus, Fault
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.pipeline.scheduler import Scheduler

WORSE = Fault("worse", "", "")
SLOW = Fault("slow", "", "", raise_seconds=2, clear_seconds=3)


def camera():
    """A status, and a function that gives the states reported since its last call."""
    outbox = Outbox(Scheduler({}))
    return DeviceStatus("camera", [WORSE, SLOW], outbox), lambda: [each.state for each in outbox.take()]


def test_a_fault_is_reported_and_cleared_only_once_it_has_lasted():
    status, reported = camera()
    states = {}
    for time, found in enumerate([1, 1, 0, 1, 1, 1, 1, 0, 1, 0, 0, 0, 0, 0]):
        status.update(SLOW, time, bool(found))
        states.update(dict.fromkeys(reported(), time))
    assert states == {"slow": 5, "ok": 12}


def test_the_end_of_one_fault_does_not_hide_another():
    status, reported = camera()
    status.update(WORSE, 0, True)
    status.update(SLOW, 0, True)
    status.update(SLOW, 2, True)
    status.update(WORSE, 3, False)
    assert reported() == ["worse", "slow"]


def test_a_dead_device_outranks_a_fault_which_is_reported_again_when_it_is_back():
    status, reported = camera()
    status.set_device_state("ok", "")
    status.update(WORSE, 0, True)
    status.set_device_state("black", "")
    status.update(WORSE, 1, True)
    status.set_device_state("ok", "")
    status.set_device_state("ok", "")
    status.set_device_state("black", "")
    status.update(WORSE, 2, False)
    assert reported() == ["ok", "worse", "black", "worse", "black"]


def test_a_fault_that_outlasts_a_pause_is_reported_again():
    status, reported = camera()
    status.update(WORSE, 0, True)
    status.forget()
    status.update(WORSE, 9, True)
    assert reported() == ["worse", "worse"]
