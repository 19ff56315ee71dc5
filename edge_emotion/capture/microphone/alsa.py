"""Sound straight through ALSA, with the part of sounddevice's interface that we use.

A PortAudio that is built with PulseAudio, as Ubuntu 26.04's is, opens nothing at all when no PulseAudio server runs
(PortAudio/portaudio issue 900). A system service has none, so there this stands in for it.
"""

import ctypes
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

SAMPLE_RATE = 48_000
"""ALSA's `plug` layer converts to this rate, and to our format and channels, from whatever the card has."""
CARDS = Path("/proc/asound")
_PLAYBACK, _CAPTURE = 0, 1
_NONBLOCK = 1
_FLOAT_LE = 14
_RW_INTERLEAVED = 3


class AlsaError(Exception):
    pass


class Alsa:
    """Making one raises OSError if ALSA's library is missing."""

    PortAudioError = AlsaError

    def __init__(self) -> None:
        self.library = ctypes.CDLL("libasound.so.2")
        self.library.snd_strerror.restype = ctypes.c_char_p
        # ALSA prints each failed try on standard error, unless it is given a handler. This one does nothing.
        self.library.snd_lib_error_set_handler(ctypes.CDLL(None).getpid)
        for transfer in (self.library.snd_pcm_readi, self.library.snd_pcm_writei):
            transfer.argtypes = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_ulong)
            transfer.restype = ctypes.c_long
        self._devices: list[dict[str, Any]] = []
        self.default = SimpleNamespace(device=(0, 0))
        """The indexes of the default microphone and loudspeaker."""

    def query_devices(self, kind: str | None = None) -> Any:
        """Every device that can be opened now, or with `kind="output"` the default loudspeaker."""
        named = {**_cards(), "default": "default"}
        self._devices = [self._describe(index, *each) for index, each in enumerate(named.items())]
        inputs = [each for each in self._devices if each["max_input_channels"]]
        outputs = [each for each in self._devices if each["max_output_channels"]]
        self.default.device = (_default_index(inputs), _default_index(outputs))
        if kind is None:
            return self._devices
        if not outputs:
            raise AlsaError("There is no loudspeaker")
        return self._devices[self.default.device[1]]

    def InputStream(self, device: int, **options: Any) -> "_Stream":
        return _Stream(self, self._devices[device]["address"], _CAPTURE, **options)

    def OutputStream(self, device: int, **options: Any) -> "_Stream":
        return _Stream(self, self._devices[device]["address"], _PLAYBACK, **options)

    def open(self, address: str, direction: int) -> ctypes.c_void_p:
        """A device that is busy fails at once."""
        handle = ctypes.c_void_p()
        self.check(self.library.snd_pcm_open(ctypes.byref(handle), address.encode(), direction, _NONBLOCK))
        return handle

    def check(self, result: int) -> None:
        if result < 0:
            raise AlsaError(self.library.snd_strerror(result).decode())

    def _describe(self, index: int, name: str, address: str) -> dict[str, Any]:
        channels = {_CAPTURE: 0, _PLAYBACK: 0}
        for direction in channels:
            with suppress(AlsaError):
                self.library.snd_pcm_close(self.open(address, direction))
                channels[direction] = 2
        return {
            "index": index,
            "name": name,
            "address": address,
            "default_samplerate": SAMPLE_RATE,
            "max_input_channels": channels[_CAPTURE],
            "max_output_channels": channels[_PLAYBACK],
        }


def _cards() -> dict[str, str]:
    """The address of each device of each sound card, under the name that PortAudio would give it."""
    found = {}
    with suppress(OSError):
        lines = (CARDS / "cards").read_text(errors="replace").splitlines()
        card_names = {int(line.split()[0]): line.partition(" - ")[2].strip() for line in lines if "]: " in line}
        for line in (CARDS / "pcm").read_text(errors="replace").splitlines():  # 01-00: id : name : capture 1
            card, device = map(int, line.partition(":")[0].split("-"))
            name = line.split(" : ")[1].strip() or "-"
            found[f"{card_names.get(card, card)}: {name} (hw:{card},{device})"] = f"plughw:{card},{device}"
    return found


def _default_index(devices: list[dict[str, Any]]) -> int:
    """ALSA's own default if that opens, or else the first card."""
    return max(devices, key=lambda each: each["name"] == "default")["index"] if devices else -1


class _Stream:
    """A thread that moves one block after another between a device and `callback`."""

    def __init__(
        self,
        alsa: Alsa,
        address: str,
        direction: int,
        samplerate: int,
        blocksize: int,
        channels: int,
        dtype: str,
        latency: float,
        callback: Callable[[np.ndarray], None],
    ) -> None:
        self.latency = latency
        self._library = alsa.library
        self._direction = direction
        self._callback = callback
        self._block = np.zeros((blocksize, channels), dtype)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="ALSA", daemon=True)
        self._handle = alsa.open(address, direction)
        parameters = (_FLOAT_LE, _RW_INTERLEAVED, channels, samplerate, True, round(latency * 1e6))
        try:
            alsa.check(self._library.snd_pcm_set_params(self._handle, *parameters))
            alsa.check(self._library.snd_pcm_nonblock(self._handle, False))
        except AlsaError:
            self.close()
            raise

    def start(self) -> None:
        self._thread.start()

    def abort(self) -> None:
        self._stop.set()
        self._thread.join()

    def close(self) -> None:
        self._library.snd_pcm_close(self._handle)
        self._block[:] = 0

    def _run(self) -> None:
        """A device that is unplugged just ends the calls, as it does with PortAudio."""
        transfer = self._library.snd_pcm_readi if self._direction == _CAPTURE else self._library.snd_pcm_writei
        while not self._stop.is_set():
            if self._direction == _PLAYBACK:
                self._callback(self._block)
            frames = transfer(self._handle, self._block.ctypes.data, len(self._block))
            if frames < 0 and self._library.snd_pcm_recover(self._handle, frames, True) < 0:
                return
            if frames > 0 and self._direction == _CAPTURE:
                self._callback(self._block[:frames])
