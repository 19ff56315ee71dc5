"""Where things are kept that are slow to make and hold nothing of a person."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if given_by_systemd := os.environ.get("CACHE_DIRECTORY"):
        return Path(given_by_systemd.partition(":")[0])
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "edge-emotion"
