"""Lock a command down at the right moment."""

from contextlib import suppress
from importlib import import_module

from edge_emotion.events import Status
from edge_emotion.settings import Settings


def lock_command(settings: Settings, devices: bool, socket: str | None = None, log: str | None = None) -> Status:
    """After the imports, whose compiled code Python caches on disk, and before any thread or media."""
    from edge_emotion.privacy.policy import enforce

    for module in ("onnxruntime", *(["rich.live", "edge_emotion.outputs.terminal"] * (settings.format == "pretty"))):
        with suppress(ImportError):  # Whoever needs it will say so.
            import_module(module)
    return enforce(settings, devices, socket, log)
