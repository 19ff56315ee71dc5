"""A microphone, at its own rate and channel count. The callback only copies into a ring."""

import time
from contextlib import suppress
from typing import Any

import numpy as np

from edge_emotion.capture.packets import MAX_CHANNELS, Sound
from edge_emotion.errors import DeviceError
from edge_emotion.scheduling.rings import Ring

BLOCK_SECONDS = 0.04
RING_SECONDS = 4
BACKLOG_SECONDS = 3
"""The most that a reader who fell behind gets. The rest of the ring keeps it clear of the writer."""
SILENT_SECONDS = 2.0
SOUND_SERVERS = ("default", "sysdefault", "pulse", "pipewire")


def _sounddevice() -> Any:
    """Imported late: the import opens the sound system, and fails without PortAudio."""
    try:
        import sounddevice
    except OSError:
        raise DeviceError(
            "There is no microphone without PortAudio. Install it: sudo apt install libportaudio2"
        ) from None
    except Exception as error:  # Its own error class is out of reach when the import fails.
        raise DeviceError(f"The sound system cannot be opened ({error}). Check that it is running.") from None
    return sounddevice


def list_microphones() -> list[dict[str, Any]]:
    sounddevice = _sounddevice()
    return [
        {
            "index": index,
            "name": device["name"],
            "sample_rate": round(device["default_samplerate"]),
            # ALSA's plug-ins claim 32 or more channels whatever is behind them.
            "channels": min(device["max_input_channels"], 2 if device["name"] in SOUND_SERVERS else MAX_CHANNELS),
            "default": index == sounddevice.default.device[0],
        }
        for index, device in enumerate(sounddevice.query_devices())
        if device["max_input_channels"] > 0
    ]


def _find(wanted: int | str | None) -> dict[str, Any]:
    microphones = list_microphones()
    if not microphones:
        raise DeviceError(
            "No microphone was found. Plug one in, and join the audio group: sudo usermod -aG audio $USER"
        )
    if wanted is None:
        return max(microphones, key=lambda each: each["default"])
    found = [each for each in microphones if wanted in (each["index"], each["name"])]
    found += [each for each in microphones if isinstance(wanted, str) and wanted.casefold() in each["name"].casefold()]
    if not found:
        known = ", ".join(f"{each['index']} ({each['name']})" for each in microphones)
        raise DeviceError(f"There is no microphone {wanted!r}. Choose one of: {known}.")
    return found[0]


class Microphone:
    def __init__(self, device: int | str | None) -> None:
        found, sounddevice = _find(device), _sounddevice()
        self.name: str = found["name"]
        self._rate: int = found["sample_rate"]
        self._ring = Ring(RING_SECONDS * self._rate, found["channels"])
        self._read, self._end = 0, 0.0
        self._newest = (0, time.monotonic())
        """How many samples have come, and when the last of them did; replaced as one."""
        try:
            self._stream = sounddevice.InputStream(
                self._rate,
                round(BLOCK_SECONDS * self._rate),
                found["index"],
                found["channels"],
                "float32",
                callback=self._receive,
            )
            self._stream.start()
        except sounddevice.PortAudioError as error:
            raise DeviceError(
                f"Microphone {self.name} is busy or cannot be opened ({error.args[0]}). Close the program that uses"
                " it, or run `edge-emotion devices`."
            ) from None

    def _receive(self, samples: np.ndarray, *_: object) -> None:
        self._ring.write(samples)
        self._newest = (self._ring.written, time.monotonic())

    @property
    def stalled(self) -> bool:
        """An unplugged microphone gives no error. It just stops calling back."""
        return time.monotonic() - self._newest[1] > SILENT_SECONDS

    def take(self) -> Sound | None:
        """What has come since the last call, on the clock of `time.monotonic()`."""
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

    def close(self) -> None:
        with suppress(_sounddevice().PortAudioError):
            self._stream.abort()
            self._stream.close()
