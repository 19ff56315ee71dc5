"""What the environment provides: folders for a cache and for state, and the libraries that only an extra installs."""

import os
from importlib import import_module
from pathlib import Path
from types import ModuleType

from edge_emotion.errors import EdgeEmotionError

QUIET_VARIABLE = "EDGE_EMOTION_QUIET_RUNTIME"
"""Set to 1, it lets us close standard error for a moment, to hide LiteRT's greeting. The command sets it."""


def cache_folder() -> Path:
    """Where things are kept that are slow to make and hold nothing of a person."""
    if given_by_systemd := os.environ.get("CACHE_DIRECTORY"):
        return Path(given_by_systemd.partition(":")[0])
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "edge-emotion"


def state_folder() -> Path:
    """Where things are kept that must outlast a restart, such as a pause."""
    # A unit with no state folder sees no home either, so its cache folder is the one place that lasts.
    if given_by_systemd := os.environ.get("STATE_DIRECTORY") or os.environ.get("CACHE_DIRECTORY"):
        return Path(given_by_systemd.partition(":")[0])
    return Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")) / "edge-emotion"


def require(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        from edge_emotion.settings.installation import how_to_add_extra  # Reading packages' metadata is slow to load.

        raise EdgeEmotionError(f"This needs the `{extra}` extra ({error}). {how_to_add_extra(extra)}") from None
