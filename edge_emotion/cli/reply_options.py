"""`--respond`, for `stream` and the daemon."""

from collections.abc import Mapping
from typing import Any

from edge_emotion.api.responding import for_responding
from edge_emotion.errors import SettingsError
from edge_emotion.settings import REPLY_SETTINGS, Settings


def with_reply_settings(settings: Settings, flags: Mapping[str, Any]) -> Settings:
    """The settings with what replies need turned on. A settings file may name phrases that it does not use yet."""
    given = [name for name in REPLY_SETTINGS if flags[name] is not None]
    if given and not settings.respond:
        raise SettingsError(f"--{given[0].replace('_', '-')} is for replies. Add --respond.")
    return for_responding(settings)
