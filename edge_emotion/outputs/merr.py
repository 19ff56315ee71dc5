"""Summaries as the fine-grained records of MERR, the data set of Emotion-LLaMA (Cheng et al., 2024)."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from edge_emotion.events import Cue, Summary
from edge_emotion.evidence import UNITS
from edge_emotion.tracking.explanation import voice_clause

NAMES = {"disgust": "contempt"}
"""MERR's records have no disgust, and this is the nearest that they have."""


class MerrRecords:
    """Collects one record for each file, for `analyze --export merr`."""

    def __init__(self) -> None:
        self.records: dict[str, dict[str, Any]] = {}

    def add(self, summary: Summary, peak: tuple[int, tuple[Cue, ...]] | None) -> None:
        """The key is the file's name without its ending, or its path if that is taken."""
        cues = summary.cues or ()
        units = _units(cues)
        voice = voice_clause([cue for cue in cues if cue.channel == "voice"])
        name = Path(summary.path).stem
        self.records[summary.path if name in self.records else name] = {
            "AU_list": units,
            "visual_prior_list": [UNITS[unit] for unit in units],
            "audio_prior_list": f"{voice[0].upper()}{voice[1:]}." if voice else "",
            "peak_index": str(peak[0]) if peak else None,
            "peak_AU_list": _units(peak[1]) if peak else [],
            "pseu_emotion": summary.label and NAMES.get(summary.label, summary.label),
            "text": summary.transcript or "",
            "smp_reason_caption": summary.explanation,
        }


def _units(cues: Iterable[Cue]) -> list[str]:
    return sorted(cue.name for cue in cues if cue.channel == "face" and cue.name in UNITS)
