"""Summaries as the fine-grained records of MERR, the data set of Emotion-LLaMA (Cheng et al., 2024)."""

import json
from collections.abc import Iterable
from pathlib import Path

from edge_emotion.events import Cue, Summary
from edge_emotion.evidence import UNITS
from edge_emotion.tracking.explanation import voice_clause

NAMES = {"disgust": "contempt"}
"""MERR's records have no disgust, and this is the nearest that they have."""


def merr_json(summary: Summary, peak: tuple[int, tuple[Cue, ...]] | None) -> bytes:
    """A JSON object with the file's record, under the file's name without its ending."""
    cues = summary.cues or ()
    units = _units(cues)
    voice = voice_clause([cue for cue in cues if cue.channel == "voice"])
    record = {
        "AU_list": units,
        "visual_prior_list": [UNITS[unit] for unit in units],
        "audio_prior_list": f"{voice[0].upper()}{voice[1:]}." if voice else "",
        "peak_index": str(peak[0]) if peak else None,
        "peak_AU_list": _units(peak[1]) if peak else [],
        "pseu_emotion": summary.label and NAMES.get(summary.label, summary.label),
        "text": summary.transcript or "",
        "smp_reason_caption": summary.explanation,
    }
    return json.dumps({Path(summary.path).stem: record}).encode()


def _units(cues: Iterable[Cue]) -> list[str]:
    return sorted(cue.name for cue in cues if cue.channel == "face" and cue.name in UNITS)
