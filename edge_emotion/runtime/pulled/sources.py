"""Where a pull gets its files: the hub, or a folder that was carried to the device."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from edge_emotion.errors import ModelError
from edge_emotion.privacy.telemetry import switch_off_hub_telemetry
from edge_emotion.runtime.pulled.catalogue import Pullable
from edge_emotion.runtime.pulled.store import RECORD, checksum, fault_in
from edge_emotion.settings.environment import require


def download(model: Pullable, folder: Path, on_progress: Callable[[str], object]) -> dict[str, Path]:
    """Files that an earlier try left in `folder` are not fetched again."""
    switch_off_hub_telemetry()
    hub = require("huggingface_hub", model.extra)
    files = {}
    for path, expected in model.files.items():
        file = files[path] = folder / path
        if file.is_file() and checksum(file) == expected:
            continue
        on_progress(f"Fetching {path} from {model.repository}.")
        try:
            hub.hf_hub_download(model.repository, path, revision=model.revision, local_dir=folder, token=False)
        except Exception as error:  # Its errors, and those of the HTTP library under it, differ by version.
            cause = re.split(r"\.\s|\.$|\n", str(error).strip())[0][:200] or type(error).__name__
            raise ModelError(
                f"{path} of {model.repository} cannot be fetched: {cause}. Run this again to go on from there. With"
                f" no network, pull on another machine and use `edge-emotion models pull {model.name} --from FOLDER`."
            ) from None
        if checksum(file) != expected:
            file.unlink()
            raise ModelError(f"{path} of {model.repository} came with the wrong checksum. Run this again.")
    return files


def pulled_copy(model: Pullable, source: Path) -> Path | None:
    """The pulled model, if `source` is one or is a store that holds one."""
    for folder in (source / model.name, source):
        if os.path.exists(folder / RECORD):
            if fault := fault_in(folder, model):
                raise ModelError(f"{folder} cannot be used: {fault}. Pull it and copy it again.")
            return folder
    return None


def copied_files(model: Pullable, source: Path) -> dict[str, Path]:
    """The hub's files, as in the repository or side by side, in `source` or in a folder named after the model."""
    folders = (source / model.name, source / model.repository.rpartition("/")[2], source)
    files = {}
    for path, expected in model.files.items():
        places = [folder / name for folder in folders for name in (path, os.path.basename(path))]
        found = [file for file in places if os.path.isfile(file) and os.access(file, os.R_OK)]
        if not found:
            raise ModelError(
                f"{source} has no {path} that can be read. Give a folder that `models pull` made, or one with these"
                f" files of {model.repository}: {', '.join(model.files)}."
            )
        if checksum(found[0]) != expected:
            raise ModelError(
                f"{found[0]} is damaged, or is not that of {model.repository} at {model.revision[:12]}. Copy it again;"
                " a git clone needs Git LFS."
            )
        files[path] = found[0]
    return files
