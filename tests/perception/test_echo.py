"""The real WebRTC canceller, on the demo's speech."""

import subprocess
import sys

import numpy as np
import pytest
import soxr

from edge_emotion.perception.echo.canceller import EchoCanceller
from tools.scoring.virtual_room import RATE, at_level, reverberated, trimmed

pytest.importorskip("livekit.rtc")
ROOM = np.r_[1, 0.02 * np.random.default_rng(0).normal(size=4000) * 10 ** (-np.arange(4000) / 2000)]


def listen(playback, delay_seconds, visitor, echo_db=-30):
    """The sound that passed, and when it was first talked over. The visitor begins at 3 s.

    A delay below zero is a playback whose timestamp is late.
    """
    heard = np.random.default_rng(0).normal(0, 1e-3, 5 * RATE).astype(np.float32)
    for start, samples in ((max(delay_seconds, 0), at_level(reverberated(playback, ROOM), echo_db)), (3, visitor)):
        rest = heard[round(start * RATE) :]
        rest[: len(samples)] += samples[: len(rest)]
    canceller = EchoCanceller()
    canceller.reference.write(soxr.resample(playback, RATE, 22_050)[:, None], 22_050, max(-delay_seconds, 0))
    passed = []
    talked_over = None
    for tenth, block in enumerate(heard.reshape(50, -1, 1)):
        passed += [part.samples for part in canceller.process(block, RATE, tenth / 10, lambda: -45)]
        talked_over = talked_over or (canceller.talked_over and (tenth + 1) / 10)
    return np.concatenate(passed)[:, 0], talked_over


@pytest.mark.parametrize("delay_seconds", [-0.2, 0.02, 1.1])
def test_the_devices_own_voice_does_not_pass_however_late_it_comes(speech, delay_seconds):
    passed, talked_over = listen(trimmed(speech), delay_seconds, np.zeros(0), echo_db=-20)
    assert (talked_over, passed.any()) == (False, False)


@pytest.mark.parametrize(("delay_seconds", "echo_db"), [(0.02, -35), (1.0, -35), (0.2, -120)])
def test_someone_who_talks_over_it_is_noticed_at_once_and_keeps_their_first_word(speech, delay_seconds, echo_db):
    visitor = at_level(trimmed(soxr.resample(speech[::-1], RATE * 1.3, RATE))[1600:], -22)
    passed, talked_over = listen(trimmed(speech), delay_seconds, visitor, echo_db)
    assert 3 < talked_over <= 3.3
    assert passed[3 * RATE :][: RATE // 4].std() > 0.3 * visitor[: RATE // 4].std()


def test_a_program_waits_for_livekits_last_message_before_it_ends():
    program = """
import time
from livekit.rtc._ffi_client import FfiClient
from edge_emotion.perception.echo.canceller import EchoCanceller

FfiClient._dispose = lambda self: print("shut down")
time.sleep = lambda seconds: print("waited")
EchoCanceller(), EchoCanceller()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["shut down", "waited"]
