"""The settings: their fields, loading them, and what the environment provides."""

from edge_emotion.settings.fields import (
    BACKENDS,
    DAEMON_SETTINGS,
    GPU_BACKENDS,
    PROFILES,
    REPLY_SETTINGS,
    SETTINGS,
    Settings,
    is_pipeline,
)

__all__ = [
    "BACKENDS",
    "DAEMON_SETTINGS",
    "GPU_BACKENDS",
    "PROFILES",
    "REPLY_SETTINGS",
    "SETTINGS",
    "Settings",
    "is_pipeline",
]
