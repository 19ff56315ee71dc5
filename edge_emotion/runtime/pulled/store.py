"""Where pulled models are kept: a folder for each, with a record of its files. Nothing here downloads or writes."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from edge_emotion.errors import ModelError
from edge_emotion.runtime.pulled.catalogue import Pullable, pullable

FORMAT = 1
RECORD = "pulled.json"
VARIABLE = "EDGE_EMOTION_STORE"
SYSTEM_STORE = Path("/var/lib/edge-emotion/models")
"""The system's unit has no home folder, and reads this one."""


def stores(chosen: str | None = None) -> list[Path]:
    """Where to look, in order. A pull goes to the first."""
    if chosen := chosen or os.environ.get(VARIABLE):
        return [Path(chosen)]
    data = Path(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"))
    return [data / "edge-emotion/models", SYSTEM_STORE]


def find(name: str, store: str | None = None) -> Path | None:
    return next((each / name for each in stores(store) if os.path.exists(each / name / RECORD)), None)


def pulled(name: str, store: str | None = None) -> Path:
    """The folder of a pulled model, with its checksums verified. `store` is the setting of that name."""
    command = f"edge-emotion models pull {name}{f' --store {store}' if store else ''}"
    if (folder := find(name, store)) is None:
        raise ModelError(
            f"The {name} model is not in {stores(store)[0]}. Run `{command}`."
            + " For the system's service, run that as root with --system." * (len(stores(store)) > 1)
        )
    if fault := fault_in(folder, pullable(name)):
        raise ModelError(f"The {name} model in {folder} cannot be used: {fault}. Run `{command}` again.")
    return folder


def fault_in(folder: Path, model: Pullable) -> str | None:
    """Why this folder is not the model, whole and as this release needs it."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        if record["format"] != FORMAT or record["version"] != model.version:
            return "it was pulled by another release of edge-emotion"
        if record["name"] != model.name or not record["files"]:
            return f"it is not the {model.name} model"
        for path, expected in record["files"].items():
            if checksum(folder / path) != expected:
                return f"{path} is damaged"
    except OSError as error:
        return f"{os.path.basename(error.filename or RECORD)} cannot be read ({error.strerror})"
    except (ValueError, KeyError, TypeError, AttributeError):
        return f"{RECORD} is damaged"
    return None


def record_of(folder: Path, model: Pullable) -> dict[str, Any]:
    files = sorted(file for file in folder.rglob("*") if file.is_file() and file.name != RECORD)
    return {
        "format": FORMAT,
        **{key: getattr(model, key) for key in ("name", "version", "title", "repository", "revision")},
        "files": {file.relative_to(folder).as_posix(): checksum(file) for file in files},
    }


def checksum(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as opened:
        while block := opened.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
