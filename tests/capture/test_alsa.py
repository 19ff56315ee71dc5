"""Sound where PortAudio cannot start. ALSA is real here, and its `default` is a sound server of our own."""

import subprocess
import sys

import pytest

from edge_emotion.capture.microphone import alsa
from tests.support.devices import virtual_microphone
from tests.support.media import write_sound
from tests.support.results import someone, status
from tests.support.streaming import streaming

PLAY_AND_LISTEN = """
import numpy as np
from edge_emotion.capture.microphone.finder import list_microphones, sound_system
from edge_emotion.replies.speaking.loudspeaker import Loudspeaker

(microphone,) = (each for each in list_microphones() if each["default"])
heard = []
stream = sound_system().InputStream(
    device=microphone["index"], samplerate=48_000, blocksize=1920, channels=2, dtype="float32", latency=0.16,
    callback=lambda block: heard.append(np.abs(block).max()),
)
stream.start()
Loudspeaker(None).play([0.5 * np.sin(np.arange(22_050, dtype=np.float32) / 10)])
stream.abort()
print(max(heard))
"""


@pytest.fixture
def room(tmp_path):
    """Importing sounddevice fails here as it does on Ubuntu 26.04 with no PulseAudio server."""
    (tmp_path / "sounddevice.py").write_text('raise Exception("PulseAudio_Initialize: Can\'t connect to server")')
    with virtual_microphone() as server:
        server.env["PYTHONPATH"] = ":".join(filter(None, (str(tmp_path), server.env.get("PYTHONPATH"))))
        yield server


@pytest.mark.realtime
@pytest.mark.slow
def test_the_microphone_is_heard_under_the_lock_down(room, speech, tmp_path):
    with streaming("--no-camera", env=room.env) as until:
        until(status("microphone", "ok", "silent"))
        room.play(write_sound(tmp_path / "speech.wav", speech))
        until(someone(lambda person: person["voice"]))


@pytest.mark.realtime
@pytest.mark.slow
def test_the_loudspeaker_plays(room):
    done = subprocess.run([sys.executable, "-c", PLAY_AND_LISTEN], env=room.env, capture_output=True, timeout=60)
    assert (done.stderr, float(done.stdout)) == (b"", pytest.approx(0.5, abs=0.05))


def test_a_card_has_the_name_that_portaudio_gives_it(tmp_path, monkeypatch):
    (tmp_path / "cards").write_text(
        " 1 [C920           ]: USB-Audio - HD Pro Webcam C920\n                      HD Pro Webcam C920 at usb-1\n"
    )
    (tmp_path / "pcm").write_text("01-00: USB Audio : USB Audio : capture 1\n")
    monkeypatch.setattr(alsa, "CARDS", tmp_path)
    assert alsa._cards() == {"HD Pro Webcam C920: USB Audio (hw:1,0)": "plughw:1,0"}
