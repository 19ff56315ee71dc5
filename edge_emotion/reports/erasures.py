"""The stretches of time that were erased from a log: the file `erased.json` in its folder."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from edge_emotion.reports.log_files import DAMAGE, LAST_MOMENT
from edge_emotion.reports.stretches import Stretch, joined

NAME = "erased.json"
VERSION = 1


def encode_erased(stretches: Iterable[Stretch]) -> bytes:
    return json.dumps({"version": VERSION, "stretches": joined(stretches)}).encode() + b"\n"


def read_erased(folder: Path) -> list[Stretch]:
    """The lines are gone in any case, so a record that cannot be read is taken for none."""
    try:
        stretches = json.loads((folder / NAME).read_bytes())["stretches"]
        return [(start, end) for start, end in stretches if 0 <= start < end < LAST_MOMENT]
    except (OSError, *DAMAGE):
        return []


def is_erased(event: Mapping[str, Any], moment: float, stretches: Iterable[Stretch]) -> bool:
    """Whether a line that was logged at this Unix time tells of any of the stretches.

    A line that sums up some time, as a visit or an aggregate does, tells of all of that time.
    """
    began = moment - (event["time"] - event.get("start", event["time"]))
    return any(start <= began < end or began < start < moment for start, end in stretches)
