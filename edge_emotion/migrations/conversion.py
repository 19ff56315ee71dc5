"""What it takes to make one of today's models from a stored one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Entry = Mapping[str, Any]
"""What a manifest says of one model."""
Run = Callable[[np.ndarray], list[np.ndarray]]
ReadFile = Callable[[Mapping[str, str]], bytes]
"""Gives the content of a file that the manifest lists."""


@dataclass(frozen=True)
class Conversion:
    entry: Entry
    """The manifest entry in today's format. It lists the stored model's files."""
    stored_outputs: list[str]
    """The outputs to ask the stored model for."""
    wrap: Callable[[Run], Run]
    """Turns the stored model into one with today's input and outputs."""
