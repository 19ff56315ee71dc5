"""Play speech, and never wait without end for a loudspeaker that has gone.

PortAudio's blocking write never returns when an ALSA card is unplugged, and opening or closing can hang too. So the
sound goes through a callback, every call of PortAudio is made on a thread of its own, and the caller has a deadline.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import soxr

from edge_emotion.capture.microphone.device import OPEN_STREAMS, OPENING
from edge_emotion.capture.microphone.finder import sound_system
from edge_emotion.errors import DeviceError
from edge_emotion.replies.speaking.speech import SAMPLE_RATE

BLOCK_SECONDS = 0.02
LATENCY_SECONDS = 0.1
OPEN_SECONDS = 5.0
STALL_SECONDS = 2.0
"""A loudspeaker that has taken no sound for this long is gone."""
CLOSE_SECONDS = 0.5
_REMEDY = "Plug one in, check that the sound system is running, and join the audio group."


class Loudspeaker:
    """The system's default output, or the first whose name has `name` in it. It is open only while it plays."""

    def __init__(self, name: str | None = None) -> None:
        self._name = name
        self._playback: _Playback | None = None

    def check(self) -> None:
        """Raises `DeviceError` if nothing could be played."""
        self.play(())

    def play(self, sentences: Iterable[np.ndarray], wanted: Callable[[], bool] = lambda: True) -> None:
        """Returns when all the sentences have been heard, or as soon as they are no longer `wanted`.

        Each is taken from the iterable while the one before it plays. Raises `DeviceError`.
        """
        if self._playback and not self._playback.closed(STALL_SECONDS):
            raise DeviceError("The loudspeaker's driver hangs. Plug it in again, or restart the sound system.")
        playback = self._playback = _Playback(self._name, wanted)
        try:
            for sentence in sentences:
                playback.add(sentence)
                if not wanted():
                    return
            playback.wait_until_heard()
        finally:
            playback.stop()
            playback.closed(CLOSE_SECONDS)


class _Playback:
    """One opening of the loudspeaker, at its own rate. It plays silence whenever it has nothing else."""

    def __init__(self, name: str | None, wanted: Callable[[], bool]) -> None:
        self._name = name
        self._wanted = wanted
        self._blocks: deque[np.ndarray] = deque()
        self._rate = SAMPLE_RATE
        self._latency = LATENCY_SECONDS
        self._has_sound = False
        self._called_at = 0.0
        self._error: DeviceError | None = None
        self._opened = threading.Event()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="Loudspeaker", daemon=True)
        self._thread.start()

    def add(self, sentence: np.ndarray) -> None:
        self._check()
        step = round(BLOCK_SECONDS * self._rate)
        samples = soxr.resample(sentence, SAMPLE_RATE, self._rate)
        self._blocks.extend(np.pad(samples, (0, -len(samples) % step)).reshape(-1, step, 1))
        self._has_sound = True

    def wait_until_heard(self) -> None:
        self._check()
        while self._blocks and self._wanted():
            time.sleep(BLOCK_SECONDS)
            self._check()
        if self._has_sound and self._wanted():
            time.sleep(self._latency + LATENCY_SECONDS)  # The last blocks are still in the device's buffer.

    def stop(self) -> None:
        self._stop.set()
        self._blocks.clear()

    def closed(self, seconds: float) -> bool:
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _check(self) -> None:
        if not self._opened.wait(OPEN_SECONDS):
            raise DeviceError(f"The loudspeaker did not open in {OPEN_SECONDS:g} s. {_REMEDY}")
        if self._error:
            raise self._error
        if time.monotonic() - self._called_at > STALL_SECONDS:
            raise DeviceError(f"The loudspeaker stopped taking sound. {_REMEDY}")

    def _fill(self, output: np.ndarray, *_: object) -> None:
        self._called_at = time.monotonic()
        try:
            output[:] = self._blocks.popleft() if self._wanted() else 0
        except IndexError:
            output[:] = 0

    def _run(self) -> None:
        try:
            stream = self._open()
        except DeviceError as error:
            self._error = error
            return
        finally:
            self._opened.set()
        self._stop.wait()
        stream.abort()  # This is what may hang, so it must not keep the microphone from opening.
        with OPENING:
            stream.close()
            OPEN_STREAMS.remove(stream)

    def _open(self) -> Any:
        """The stream counts as open, or a lost microphone would restart PortAudio under it."""
        with OPENING:
            try:
                sounddevice = sound_system()
            except DeviceError as error:
                raise DeviceError(str(error).replace("microphone", "loudspeaker")) from None
            stream = None
            try:
                device = _find(sounddevice, self._name)
                self._rate = round(device["default_samplerate"])
                stream = sounddevice.OutputStream(
                    samplerate=self._rate,
                    blocksize=round(BLOCK_SECONDS * self._rate),
                    device=device["index"],
                    channels=min(device["max_output_channels"], 2),
                    dtype="float32",
                    latency=LATENCY_SECONDS,
                    callback=self._fill,
                )
                stream.start()
            except (sounddevice.PortAudioError, ValueError):
                if stream:
                    stream.close()
                raise DeviceError(f"No loudspeaker can be opened. {_REMEDY}") from None
            OPEN_STREAMS.add(stream)
        self._latency = stream.latency
        self._called_at = time.monotonic()
        return stream


def _find(sounddevice: Any, name: str | None) -> dict[str, Any]:
    if name is None:
        return sounddevice.query_devices(kind="output")
    outputs = [each for each in sounddevice.query_devices() if each["max_output_channels"] > 0]
    for device in outputs:
        if name.casefold() in device["name"].casefold():
            return device
    names = ", ".join(each["name"] for each in outputs)
    choice = f"Choose one of: {names}." if outputs else _REMEDY
    raise DeviceError(f"There is no loudspeaker {name!r}, or it is busy. {choice}")
