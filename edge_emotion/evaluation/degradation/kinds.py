"""The kinds of `--degrade`, and their strengths."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from edge_emotion.errors import SettingsError
from edge_emotion.evaluation.corpora.vocabulary import plain


@dataclass(frozen=True)
class Kind:
    """One way to make media worse, and the strengths that it takes."""

    channel: str
    default: float
    low: float
    high: float
    unit: str
    other_names: tuple[str, ...] = ()
    recorded: bool = False
    """It mixes in a recording, so it is applied only when it is asked for by name."""


KINDS = {
    "noise": Kind("voice", 10, -20, 60, "dB of speech above the noise", ("snr",)),
    "reverb": Kind("voice", 0.6, 0.05, 5, "seconds of reverberation", ("reverberation",)),
    "place": Kind("voice", 10, -20, 60, "dB of speech above the place", recorded=True),
    "talker": Kind("voice", 12, -20, 60, "dB of speech above a second talker", ("second talker",), recorded=True),
    "blur": Kind("face", 0.03, 0.001, 0.5, "of the face's size"),
    "dark": Kind("face", 0.2, 0.01, 1, "of the brightness", ("darkness",)),
    "lowres": Kind("face", 32, 4, 1000, "pixels across the face", ("low resolution", "low res", "resolution")),
    "occlusion": Kind("face", 0.2, 0.01, 1, "of the face covered", ("occlude",)),
    "lost-frames": Kind("face", 0.5, 0.01, 1, "of a video's frames lost", ("lost frames", "lost", "drop")),
}


def parse_degradation(asked: Iterable[str]) -> dict[str, float]:
    """From `noise=5,dark` to each kind's strength. `face`, `voice` and `all` stand for several kinds."""
    strengths: dict[str, float] = {}
    for part in (part for each in asked for part in each.split(",")):
        written, strength = [*re.split("[=:]", part, maxsplit=1), ""][:2]
        name = plain(written)
        named = [key for key, kind in KINDS.items() if name in (key, *kind.other_names)]
        group = [
            key for key, kind in KINDS.items() if name in ("all", kind.channel) and not (strength or kind.recorded)
        ]
        if not named and not group:
            raise SettingsError(f"--degrade {part}: choose from {', '.join(KINDS)}, as in --degrade noise=10,dark.")
        strengths |= {key: _strength(key, strength) for key in named or group}
    return {key: strengths[key] for key in KINDS if key in strengths}


def _strength(name: str, written: str) -> float:
    kind = KINDS[name]
    number = re.fullmatch(r"\s*(-?\d*\.?\d+)\s*(db|s|px|%)?\s*", written.lower())
    value = float(number[1]) / (100 if number[2] == "%" else 1) if number else None if written else kind.default
    if value is None or not kind.low <= value <= kind.high:
        raise SettingsError(f"--degrade {name}={written}: give from {kind.low:g} to {kind.high:g} {kind.unit}.")
    return float(value)
