import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.capture.rings import FrameRing, Ring


@given(st.integers(1, 20), st.lists(st.integers(0, 45), max_size=10), st.integers(-30, 200), st.integers(0, 60))
def test_a_ring_reads_like_the_tail_of_a_list(capacity, blocks, start, length):
    ring, total = Ring(capacity), 0
    for block in blocks:
        ring.write(np.arange(total, total + block) + 1)
        total += block
    held = range(max(total - capacity, 0), total)
    assert ring.read(start, start + length).tolist() == [(i + 1) * (i in held) for i in range(start, start + length)]


def test_the_newest_frame_wins_and_the_rest_are_counted():
    ring = FrameRing()
    ring.put(np.zeros(1), -1)
    ring.take()
    for time in range(5):
        ring.put(np.full(1, time), time)
    picture, time, replaced = ring.take()
    assert (picture[0], time, replaced, ring.take()) == (4, 4, 4, None)


@given(st.lists(st.booleans(), max_size=60))
def test_three_slots_are_enough_and_the_one_being_read_is_never_written(takes):
    ring, slots, held = FrameRing(), [], None
    for time, take in enumerate(takes):
        slot = ring.free_slot
        if slot is None:
            slots.append(slot := np.zeros(1))
        slot[0] = time
        ring.put(slot, time)
        held = ring.take() if take else held
        assert held is None or held[0][0] == held[1]
    assert len(slots) <= 3
