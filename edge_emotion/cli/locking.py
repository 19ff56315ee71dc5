"""Lock a command down at the right moment."""

from importlib import import_module
from pathlib import Path

from edge_emotion.events import Status
from edge_emotion.settings import Settings
from edge_emotion.settings.environment import require


def lock_command(
    settings: Settings,
    devices: bool,
    socket: str | None = None,
    log: str | None = None,
    speaks: bool = False,
    marker: Path | None = None,
) -> Status:
    """After the imports, whose compiled code Python caches on disk, and before any thread or media."""
    from edge_emotion.privacy.policy import enforce
    from edge_emotion.runtime.backends import open_backend
    from edge_emotion.runtime.choice import order_for

    open_backend(settings.backend, order=order_for(settings.backend))
    import_module("edge_emotion.pipeline.live" if devices else "edge_emotion.pipeline.recording")
    if settings.words:
        require("ctranslate2", "words")
    if settings.format == "pretty":
        import_module("rich.live")
        import_module("edge_emotion.outputs.terminal")
    return enforce(settings, devices, socket, log, speaks, marker)
