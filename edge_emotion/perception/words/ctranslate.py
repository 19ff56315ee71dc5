"""Load a pulled model into CTranslate2."""

import ctypes
import os
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from edge_emotion.errors import ModelError


def load_model(kind: Callable[..., Any], folder: Path, threads: int, owner: object) -> Any:
    """`kind` is the runtime's class. The model starts threads, and lives as long as `owner`."""
    try:
        model = kind(str(folder), "cpu", compute_type="int8", intra_threads=threads)
    except (RuntimeError, ValueError) as error:
        raise ModelError(
            f"CTranslate2 cannot run {folder}: {error}. Upgrade it, or delete that folder and run"
            f" `edge-emotion models pull {folder.name}`."
        ) from None
    weakref.finalize(owner, _keep_if_forked, model, os.getpid())
    return model


def _keep_if_forked(model: object, owner: int) -> None:
    """Freeing the model joins its threads. A forked process has none of them, and would crash."""
    if os.getpid() != owner:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(model))
