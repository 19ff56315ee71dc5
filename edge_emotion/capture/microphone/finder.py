"""Which microphones there are, and which of them is ours now."""

import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from edge_emotion.capture.access import refusal
from edge_emotion.capture.microphone.alsa import Alsa
from edge_emotion.capture.microphone.alsa_plugins import hide_dolby_encoder
from edge_emotion.capture.packets import MAX_CHANNELS
from edge_emotion.errors import DeviceError

SOUND_SERVERS = ("default", "sysdefault", "pulse", "pipewire")
CARDS = Path("/proc/asound")
NODES = Path("/dev/snd")
MAX_SUGGESTIONS = 5


@cache
def _open_sound_system() -> Any:
    try:
        import sounddevice
    except OSError:
        return None
    except Exception as error:  # Its own error class is out of reach when the import fails.
        with suppress(OSError):
            return Alsa()
        raise DeviceError(f"The sound system cannot be opened ({error}). Check that it is running.") from None
    return sounddevice


def sound_system() -> Any:
    """sounddevice, imported late as the import opens the sound system; or ALSA itself, if PortAudio cannot start."""
    if (found := _open_sound_system()) is None:
        raise DeviceError("There is no microphone without PortAudio. Run `sudo apt install libportaudio2`.")
    return found


def list_microphones() -> list[dict[str, Any]]:
    sounddevice = sound_system()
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


def busy_cards() -> list[str]:
    """The sound cards that some program is recording from. PortAudio leaves those out of its list."""
    names = []
    for status in sorted(CARDS.glob("card[0-9]*/pcm*c/sub*/status")):
        with suppress(OSError):
            if status.read_text().strip() != "closed":
                names.append((status.parents[2] / "id").read_text(errors="replace").strip())
    return list(dict.fromkeys(names))


def why_unlisted() -> str | None:
    """Why a microphone that is plugged in may be missing from the list, with the remedy."""
    if busy := busy_cards():
        return (
            f"A microphone that is in use is not listed, and a program is recording from {', '.join(busy)}. See which"
            " with `sudo fuser -v /dev/snd/*`: it may be a sound server, or the edge-emotion service."
        )
    for node in sorted(NODES.glob("controlC*")):
        if remedy := refusal(node, "audio"):
            return f"{node} may not be opened. {remedy}"
    return None


def suggestions(microphones: list[dict[str, Any]], tried: str) -> list[str]:
    """The names of other microphones, one for each card, with the likeliest first."""

    def rank(name: str) -> tuple[bool, bool]:
        # APE is a Jetson's I2S header. It is the default, has twenty inputs, and gives zeros with nothing wired to it.
        return " APE" in name, "(hw:" not in name

    by_card: dict[str, str] = {}
    for name in sorted((each["name"] for each in microphones if each["name"] != tried), key=rank):
        by_card.setdefault(name.partition(":")[0], name)
    return list(by_card.values())[:MAX_SUGGESTIONS]


def _lasting(name: str) -> str:
    """Without the card's number, which changes when it is plugged in again."""
    return re.sub(r"\(hw:\d+,", "(hw:,", name)


class MicrophoneFinder:
    """Finds the wanted microphone, and later the same one again by its name."""

    def __init__(self, wanted: int | str, rescan: bool, records_only: bool = False) -> None:
        """PortAudio lists devices only as it starts. `rescan` restarts it, which ends all its streams in this
        process, so it is only for a process of our own. `records_only` says that this process plays no sound."""
        self.wanted = None if wanted is True else wanted
        self._rescan = rescan
        self._records_only = records_only
        self._name: str | None = None
        self.others: list[str] = []
        """The names of some microphones beside the one that was last found."""

    def find(self) -> dict[str, Any]:
        sounddevice = sound_system()
        try:
            return self._choose(list_microphones())
        except sounddevice.PortAudioError as error:
            raise DeviceError(f"The sound system cannot be read ({error}). Check that it is running.") from None

    def look_again(self) -> None:
        """Call this before `find`, if no stream is open."""
        if not self._rescan:
            return
        if "sounddevice" not in sys.modules:  # The import itself lists the devices.
            self._prepare_listing()
            return
        sounddevice = sound_system()
        try:
            if sounddevice._initialized:
                sounddevice._terminate()
            self._prepare_listing()  # ALSA's configuration is read anew after each end of PortAudio.
            sounddevice._initialize()
        except sounddevice.PortAudioError as error:
            raise DeviceError(f"The sound system cannot be opened ({error}). Check that it is running.") from None

    def _prepare_listing(self) -> None:
        if self._records_only:
            hide_dolby_encoder()

    def _choose(self, microphones: list[dict[str, Any]]) -> dict[str, Any]:
        if not microphones:
            remedy = why_unlisted() or "Plug one in, and check that no other program is recording from it."
            raise DeviceError(f"No microphone was found. {remedy}")
        wanted = self._name or self.wanted
        if wanted is None:
            found = [max(microphones, key=lambda each: each["default"])]
        else:
            found = [each for each in microphones if wanted in (each["index"], each["name"])]
            if self._name:
                found += [each for each in microphones if _lasting(each["name"]) == _lasting(self._name)]
            elif isinstance(wanted, str):
                found += [each for each in microphones if wanted.casefold() in each["name"].casefold()]
        if not found:
            known = ", ".join(f"{each['index']} ({each['name']})" for each in microphones)
            raise DeviceError(
                f"There is no microphone {wanted!r}. Choose one of: {known}. {why_unlisted() or ''}".strip()
            )
        self._name = found[0]["name"]
        self.others = suggestions(microphones, found[0]["name"])
        return found[0]
