"""A bundle that lacks the text or the units model uses the shipped one, whose terms then hold too. Say so."""

import logging
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from edge_emotion.errors import ModelError

BORROWABLE = ("text", "units")


def allows_fallback(manifest: Mapping[str, Any]) -> bool:
    return manifest.get("fallback") is not False


def announce_fallback(name: str, folder: Path, manifest: Mapping[str, Any]) -> None:
    """Call this before using the shipped model `name` for the bundle in `folder`. It raises if that forbids it."""
    if not allows_fallback(manifest):
        raise ModelError(
            f"The bundle {folder} has no {name} model, and its manifest forbids using the shipped one. Add a {name}"
            ' model, or take `"fallback": false` out of the manifest.'
        )
    _warn_once(name, folder)


@cache
def _warn_once(name: str, folder: Path) -> None:
    logging.getLogger("edge_emotion").warning(
        "The bundle %r has no %s model, so the shipped one is used, which is not for commercial use. Add your own, or"
        ' forbid this with `"fallback": false` in its manifest.',
        str(folder),
        name,
    )
