"""Play speech on the system's default output."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
import soxr

from edge_emotion.capture.microphone.device import OPEN_STREAMS, OPENING
from edge_emotion.capture.microphone.finder import sound_system
from edge_emotion.empathy.speech import SAMPLE_RATE
from edge_emotion.errors import DeviceError

BLOCK_SECONDS = 0.05
_REMEDY = "Plug one in, check that the sound system is running, and join the audio group."


def check_loudspeaker() -> None:
    with _output():
        pass


def play(sentences: Iterable[np.ndarray], wanted: Callable[[], bool] = lambda: True) -> None:
    """Play the sentences. Returns when all have been heard, or as soon as they are no longer `wanted`."""
    with _output() as stream:
        step = round(BLOCK_SECONDS * stream.samplerate)
        for sentence in _made_ahead(sentences):
            samples = soxr.resample(sentence, SAMPLE_RATE, stream.samplerate)[:, None].repeat(stream.channels, axis=1)
            for start in range(0, len(samples), step):
                if not wanted():
                    return
                if not stream.active:
                    stream.start()
                stream.write(samples[start : start + step])
        stream.stop()


def _made_ahead(sentences: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The next sentence is made while this one is played."""
    rest = iter(sentences)
    with ThreadPoolExecutor(1, "Speech") as maker:
        coming = maker.submit(next, rest, None)
        while (sentence := coming.result()) is not None:
            coming = maker.submit(next, rest, None)
            yield sentence


@contextmanager
def _output() -> Iterator[Any]:
    """At the device's own rate. It counts as open, or a lost microphone would restart PortAudio under it."""
    with OPENING:
        try:
            sounddevice = sound_system()
        except DeviceError as error:
            raise DeviceError(str(error).replace("microphone", "loudspeaker")) from None
        try:
            channels = min(sounddevice.query_devices(kind="output")["max_output_channels"], 2)
            stream = sounddevice.OutputStream(channels=channels, dtype="float32", latency=0.15)
        except (sounddevice.PortAudioError, ValueError):
            raise DeviceError(f"No loudspeaker can be opened. {_REMEDY}") from None
        OPEN_STREAMS.add(stream)
    try:
        yield stream
    except sounddevice.PortAudioError as error:
        raise DeviceError(f"The loudspeaker stopped ({error.args[0]}). {_REMEDY}") from None
    finally:
        with OPENING:
            stream.close()
            OPEN_STREAMS.remove(stream)
