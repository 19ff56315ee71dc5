"""What the environment provides: a cache folder, and the libraries that only an extra installs."""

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


def require(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise EdgeEmotionError(
            f"This needs the `{extra}` extra ({error}). In the folder that you installed edge-emotion from, run:"
            f" pip install '.[{extra}]'"
        ) from None
