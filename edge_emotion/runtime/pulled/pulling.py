"""Put a model into the store, whole or not at all."""

import fcntl
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from edge_emotion.errors import ModelError
from edge_emotion.runtime.pulled.catalogue import Pullable
from edge_emotion.runtime.pulled.sources import copied_files, download, pulled_copy
from edge_emotion.runtime.pulled.store import RECORD, fault_in, record_of
from edge_emotion.settings.environment import require


def pull(model: Pullable, store: Path, source: Path | None = None, on_progress: Callable[[str], object] = str) -> bool:
    """From the hub, or from the folder `source`. Returns False if it was there and intact already."""
    folder = store / model.name
    staged = store / f".{model.name}.new"
    downloads = store / f".{model.name}.download"
    if not fault_in(folder, model):
        return False
    if os.path.isdir(folder) and os.listdir(folder) and not os.path.exists(folder / RECORD):
        raise ModelError(f"{folder} holds something that was not pulled. Move it away, or choose another --store.")
    ready = pulled_copy(model, source) if source else None
    for module in () if ready else model.modules:
        require(module, model.extra)
    try:
        with _writing(store):
            shutil.rmtree(staged, ignore_errors=True)
            try:
                if ready:
                    shutil.copytree(ready, staged, copy_function=shutil.copyfile)
                else:
                    files = copied_files(model, source) if source else download(model, downloads, on_progress)
                    on_progress(f"Preparing {model.name}.")
                    staged.mkdir()
                    model.convert(files, staged)
                    (staged / RECORD).write_text(json.dumps(record_of(staged, model), indent=2) + "\n")
                _put_in_place(staged, folder)
            finally:
                shutil.rmtree(staged, ignore_errors=True)
            shutil.rmtree(downloads, ignore_errors=True)
    except OSError as error:
        raise ModelError(
            f"The {model.name} model cannot be written to {store}: {error.strerror or error}. Check the disk and the"
            " folder's permissions, or choose another with --store."
        ) from None
    return True


@contextmanager
def _writing(store: Path) -> Iterator[None]:
    """One pull at a time. What it makes can be read by all, as the daemon has a user of its own."""
    mask = os.umask(0o022)
    try:
        store.mkdir(parents=True, exist_ok=True)
        with (store / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    finally:
        os.umask(mask)


def _put_in_place(staged: Path, folder: Path) -> None:
    for path in (staged, *staged.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
        if path.is_file():  # A board that loses power must not be left with a name and no content.
            with path.open("rb") as file:
                os.fsync(file.fileno())
    unusable = staged.with_suffix(".old")
    shutil.rmtree(unusable, ignore_errors=True)
    if folder.exists():
        folder.rename(unusable)
    staged.rename(folder)
    shutil.rmtree(unusable, ignore_errors=True)
