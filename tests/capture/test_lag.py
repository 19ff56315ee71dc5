"""A decoder that is too slow for its stream, on a clock of our own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import DeviceError
from edge_emotion.capture.camera.lag import MAX_LAG_SECONDS, LagMeter
from edge_emotion.capture.camera.packet_queue import HOPELESS_SECONDS, MAX_PACKETS, Packet, PacketQueue

RATE = 25
FRAMES = 1000


def decode(cost, key_interval):
    """The number of each frame that is decoded and how long it had waited, and the count of dropped ones."""
    queue = PacketQueue()
    decoded = []
    free_at = 0.0
    for number in range(FRAMES):
        now = number / RATE
        queue.put(Packet(number, number % key_interval == 0, now))
        while free_at < now + 1 / RATE and (packet := queue.take(0)):
            free_at = max(free_at, now) + cost
            decoded.append((packet.content, free_at - cost - packet.arrived))
    left = len(list(iter(lambda: queue.take(0), None)))
    return decoded, queue.dropped + left


@given(st.floats(0.001, 0.5), st.integers(1, 300))
def test_no_frame_waits_long_or_loses_the_frame_it_builds_on_and_each_is_counted(cost, key_interval):
    decoded, dropped = decode(cost, key_interval)
    numbers = {number for number, _ in decoded}
    assert all(number % key_interval == 0 or number - 1 in numbers for number in numbers)
    assert max(waited for _, waited in decoded) <= HOPELESS_SECONDS + 2 / RATE
    assert len(decoded) + dropped == FRAMES


def test_a_decoder_that_keeps_up_loses_nothing():
    assert decode(0.9 / RATE, 250)[1] == 0


def test_a_source_that_sends_all_at_once_does_not_fill_the_memory():
    queue = PacketQueue()
    for number in range(10 * MAX_PACKETS):
        queue.put(Packet(b"", number % 100 == 0, 0.0))
    assert queue.dropped >= 9 * MAX_PACKETS


def test_a_camera_whose_clock_runs_slow_for_a_month_does_not_lag_but_a_slow_decoder_then_does():
    meter = LagMeter("door")
    month = 30 * 86_400
    for now in range(0, month + 1, 600):
        meter.check(now * 0.999, now)
    meter.check(month * 0.999 + 1, month + 1 + MAX_LAG_SECONDS - 0.1)
    with pytest.raises(DeviceError, match="door is read over 2 s late"):
        meter.check(month * 0.999 + 2, month + 2 + MAX_LAG_SECONDS + 0.1)
