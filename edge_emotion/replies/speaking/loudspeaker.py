"""Play speech, and never wait without end for a loudspeaker that has gone.

PortAudio's blocking write never returns when an ALSA card is unplugged, and opening or closing can hang too. So the
sound goes through a callback, every call of PortAudio is made on a thread of its own, and the caller has a deadline.
"""

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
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


@dataclass
class Controls:
    """Lets another thread stop a playback, or hold it. One that is held goes on from the start of its sentence."""

    stopped: bool = False
    held: bool = False


Tap = Callable[[np.ndarray, int, float], None]
"""Takes each block as it goes to the loudspeaker, with its sample rate and the monotonic time. It must be quick."""


class Loudspeaker:
    """The system's default output, or the first whose name has `name` in it. It is open only while it plays."""

    def __init__(self, name: str | None = None, tap: Tap | None = None) -> None:
        self._name = name
        self._tap = tap
        self._output: _Output | None = None

    def check(self) -> None:
        """Raises `DeviceError` if nothing could be played."""
        self.play(())

    def play(self, sentences: Iterable[np.ndarray], controls: Controls | None = None) -> None:
        """Returns when all the sentences have been heard, or as soon as they are stopped.

        Each is taken from the iterable while the one before it plays. Raises `DeviceError`.
        """
        if self._output and not self._output.closed(STALL_SECONDS):
            raise DeviceError("The loudspeaker's driver hangs. Plug it in again, or restart the sound system.")
        controls = controls or Controls()
        output = self._output = _Output(self._name, controls, self._tap)
        try:
            for sentence in sentences:
                output.add(sentence)
                if controls.stopped:
                    return
            output.wait_until_heard()
        finally:
            output.stop()
            output.closed(CLOSE_SECONDS)


class _Output:
    """One opening of the loudspeaker, at its own rate. It plays silence whenever it has nothing else."""

    def __init__(self, name: str | None, controls: Controls, tap: Tap | None) -> None:
        self._name = name
        self._controls = controls
        self._tap = tap
        self._sentences: list[np.ndarray] = []
        """Each is an array of blocks."""
        self._sentence = 0
        self._block = 0
        """Those two say what is played next."""
        self._rate = SAMPLE_RATE
        self._latency = LATENCY_SECONDS
        self._called_at = 0.0
        self._next_block_at = 0.0
        """Counted in blocks from the first call, as a sound server calls in bursts."""
        self._error: DeviceError | None = None
        self._opened = threading.Event()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="Loudspeaker", daemon=True)
        self._thread.start()

    def add(self, sentence: np.ndarray) -> None:
        self._check()
        step = round(BLOCK_SECONDS * self._rate)
        samples = soxr.resample(sentence, SAMPLE_RATE, self._rate)
        self._sentences.append(np.pad(samples, (0, -len(samples) % step)).reshape(-1, step, 1))

    def wait_until_heard(self) -> None:
        self._check()
        while self._sentence < len(self._sentences) and not self._controls.stopped:
            time.sleep(BLOCK_SECONDS)
            self._check()
        if self._sentences and not self._controls.stopped:
            time.sleep(self._latency + LATENCY_SECONDS)  # The last blocks are still in the device's buffer.

    def stop(self) -> None:
        self._stop.set()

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
        self._next_block_at = self._next_block_at or self._called_at
        output[:] = 0
        if self._controls.held:
            self._block = 0
        elif self._sentence < len(self._sentences) and not (self._controls.stopped or self._stop.is_set()):
            blocks = self._sentences[self._sentence]
            output[:] = blocks[self._block]
            self._block = (self._block + 1) % len(blocks)
            self._sentence += self._block == 0
        if self._tap:
            self._tap(output[:, 0].copy(), self._rate, self._next_block_at)
        self._next_block_at += BLOCK_SECONDS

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
