"""What a reload of the settings may change, how it is reported, and giving back the old models' memory."""

import gc
import json

from edge_emotion.errors import SettingsError
from edge_emotion.privacy.policy import covers
from edge_emotion.runtime.memory import trim_heap
from edge_emotion.settings import GPU_BACKENDS, SETTINGS, Settings
from edge_emotion.settings.redaction import camera_name

FIXED_AT_START = (
    *("privacy", "strict", "allow_network", "backend"),
    *("socket", "socket_group", "log_dir", "keep_pause", "respond"),
)
"""The lock-down was made from these, and cannot be changed."""


def check_reloadable(locked_for: Settings, old: Settings, new: Settings, new_models: bool = False) -> None:
    """Raises `SettingsError` if the change needs another lock-down than the one that was made at the start."""
    fixed = [name for name in FIXED_AT_START if getattr(old, name) != getattr(new, name)]
    if not covers(locked_for, new):
        fixed.append("the kind of source")
    if (new_models or new.models != old.models) and new.backend in GPU_BACKENDS:
        fixed.append("the models on a GPU")
    if fixed:
        raise SettingsError(f"Changing {' and '.join(fixed)} takes a restart.")


def describe_changes(old: Settings, new: Settings, new_models: bool = False) -> str:
    changes = []
    for name in SETTINGS:
        if getattr(old, name) != getattr(new, name):
            before = _shown(name, old)
            after = _shown(name, new)
            # Two addresses of a camera look the same if they differ only in what is hidden.
            changes.append(
                f"{name}, in a part that is not shown" if before == after else f"{name} from {before} to {after}"
            )
    if new_models and (old.models, old.adaptation) == (new.models, new.adaptation):
        changes.append("the models' files")
    return f"Changed: {'; '.join(changes)}." if changes else "Nothing changed."


def _shown(name: str, settings: Settings) -> str:
    """The value as a settings file would have it."""
    value = getattr(settings, name)
    if value is None:
        return "unset"
    if SETTINGS[name].metadata["kind"] == "device" and isinstance(value, str):
        value = camera_name(value)
    return json.dumps(value, ensure_ascii=False)


def release_memory() -> None:
    """Give the memory of a replaced pipeline back to the system.

    Python's full collection is very rare in a process that makes few lasting objects, so one reference cycle would
    keep the old models for days. glibc then keeps freed memory for itself until it is asked to return it.
    """
    gc.collect()
    trim_heap()
