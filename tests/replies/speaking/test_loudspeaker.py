"""A loudspeaker that fails as a USB one does. Only PortAudio is faked, as there is no card to unplug."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest

from edge_emotion import DeviceError
from edge_emotion.capture.microphone.device import OPEN_STREAMS, OPENING
from edge_emotion.replies.speaking import loudspeaker
from edge_emotion.replies.speaking.loudspeaker import Controls, Loudspeaker
from edge_emotion.replies.speaking.speech import SAMPLE_RATE
from tests.support.results import wait_for

SENTENCE = np.full(SAMPLE_RATE // 5, 0.5, np.float32)
DEVICE = {"name": "USB Audio", "index": 0, "default_samplerate": 48_000, "max_output_channels": 2}


class Card:
    """Calls back until it has taken `lasts` samples of sound. Stopping it waits for `lets_go`."""

    def __init__(self):
        self.lasts = np.inf
        self.played = 0
        self.lets_go = threading.Event()
        self.lets_go.set()

    def open(self, blocksize, channels, callback, **_):
        stop = threading.Event()

        def run():
            block = np.zeros((blocksize, channels), np.float32)
            while self.played < self.lasts and not stop.wait(0.001):
                callback(block)
                self.played += np.count_nonzero(block[:, -1] > 0.25)

        stream = threading.Thread(target=run, daemon=True)
        stream.latency = 0.0
        stream.abort = lambda: (stop.set(), self.lets_go.wait(30))
        stream.close = stop.set
        return stream


@pytest.fixture
def card(monkeypatch):
    card = Card()
    portaudio = SimpleNamespace(
        OutputStream=card.open, PortAudioError=OSError, query_devices=lambda kind=None: DEVICE if kind else [DEVICE]
    )
    monkeypatch.setattr(loudspeaker, "sound_system", lambda: portaudio)
    yield card
    card.lets_go.set()
    wait_for(lambda: not OPEN_STREAMS)


def test_all_the_sentences_are_played_at_the_cards_own_rate(card):
    Loudspeaker("usb").play([SENTENCE, SENTENCE])
    assert card.played == pytest.approx(0.4 * 48_000, abs=10)


def test_speech_that_was_held_goes_on_from_the_start_of_its_sentence(card):
    controls = Controls()
    loud = []

    def tap(block, rate, time):
        loud.append(block.max() > 0.25)
        controls.held = sum(loud) == 14 and any(loud[-5:])

    Loudspeaker(tap=tap).play([SENTENCE, SENTENCE], controls)
    assert sum(loud) == 10 + 4 + 10


def test_one_that_is_unplugged_in_mid_reply_is_given_up_leaves_the_microphone_free_and_can_come_back(card, monkeypatch):
    speaker = Loudspeaker()
    card.lasts = 1000
    card.lets_go.clear()
    with monkeypatch.context() as impatient:
        impatient.setattr(loudspeaker, "STALL_SECONDS", 0.2)
        with pytest.raises(DeviceError, match="stopped taking sound"):
            speaker.play([SENTENCE])
        assert not OPENING.locked()
        with pytest.raises(DeviceError, match="driver hangs"):
            speaker.play([SENTENCE])
    card.lets_go.set()
    card.lasts = np.inf
    card.played = 0
    speaker.play([SENTENCE])
    assert card.played == pytest.approx(0.2 * 48_000, abs=10)


def test_a_name_that_no_loudspeaker_has_is_refused_with_those_that_there_are(card):
    with pytest.raises(DeviceError, match="Choose one of: USB Audio"):
        Loudspeaker("HDMI").check()
