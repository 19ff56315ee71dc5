"""A microphone, at its own rate and channel count. The callback only copies into a ring."""

import threading
import time

import numpy as np

from edge_emotion.capture.device import Device
from edge_emotion.capture.microphone.finder import MicrophoneFinder, sound_system
from edge_emotion.capture.packets import Sound
from edge_emotion.capture.rings import Ring
from edge_emotion.errors import DeviceError

BLOCK_SECONDS = 0.04
BUFFER_SECONDS = 4 * BLOCK_SECONDS
"""PortAudio calls it latency, but for capture it is the size of ALSA's buffer. A small one wakes us every 9 ms."""
RING_SECONDS = 4
BACKLOG_SECONDS = 3
"""The most that a reader who fell behind gets. The rest of the ring keeps it clear of the writer."""
OPENING = threading.Lock()
"""PortAudio's opening and closing are not safe across threads."""
OPEN_STREAMS: set[object] = set()


class Microphone(Device):
    """One opening of a microphone.

    One that is unplugged gives no error. It just stops calling back, which shows in `heard_from`.
    """

    def __init__(self, finder: MicrophoneFinder) -> None:
        self._finder = finder
        self._ring = Ring(1)
        self._rate = 1
        self._read = 0
        """How many samples have been taken."""
        self._end = 0.0
        """The time at which the last of those ends."""
        self._newest = (0, 0.0)
        """How many samples have come, and when the last of them did; replaced as one."""
        super().__init__("default" if finder.wanted is None else str(finder.wanted))

    def advice(self, state: str) -> str | None:
        if state == "silent" and self._finder.others:
            return f"Or choose another with --mic: {', '.join(map(repr, self._finder.others))}."
        return None

    def _wipe(self) -> None:
        self._ring.clear()

    def _capture(self) -> None:
        with OPENING:
            if self._stop.is_set():
                return
            if not OPEN_STREAMS:
                self._finder.look_again()
            found = self._finder.find()
            sounddevice = sound_system()
            self.name = found["name"]
            self._rate = found["sample_rate"]
            self._ring = Ring(RING_SECONDS * self._rate, found["channels"])
            block = round(BLOCK_SECONDS * self._rate)
            stream = None
            try:
                stream = sounddevice.InputStream(
                    samplerate=self._rate,
                    blocksize=block,
                    device=found["index"],
                    channels=found["channels"],
                    dtype="float32",
                    latency=BUFFER_SECONDS,
                    callback=self._receive,
                )
                stream.start()
            except sounddevice.PortAudioError as error:
                if stream:
                    stream.close()
                raise DeviceError(
                    f"Microphone {self.name} is busy or cannot be opened ({error.args[0]}). Close the program that"
                    " uses it, or run `edge-emotion devices`."
                ) from None
            OPEN_STREAMS.add(stream)
        self._stop.wait()
        with OPENING:
            stream.abort()
            stream.close()
            OPEN_STREAMS.remove(stream)

    def _receive(self, samples: np.ndarray, *_: object) -> None:
        if not self._stop.is_set():
            self._ring.write(samples)
            self.heard_from = time.monotonic()
            self.started = True
            self._newest = (self._ring.written, self.heard_from)

    def take(self) -> Sound | None:
        """What has come since the last call."""
        written, arrived = self._newest
        start = max(self._read, written - BACKLOG_SECONDS * self._rate)
        if start == written:
            return None
        seconds = (written - start) / self._rate
        # Sound servers deliver in bursts, so count samples, and only lean towards the clock. A large
        # difference is a real gap.
        counted = self._end + seconds
        self._end = counted + 0.05 * (arrived - counted) if self._read and abs(arrived - counted) < 0.5 else arrived
        self._read = written
        return Sound(self._ring.read(start, written), self._rate, self._end - seconds)
