"""What a log's folder remembers of its device and its settings: the file `log-settings.json`."""

import json
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path

from edge_emotion.errors import InputError, SettingsError
from edge_emotion.migrations.event_log import latest_min_visitors
from edge_emotion.reports.device import Device
from edge_emotion.reports.log_files import DAMAGE, first_lines, log_files, read_lines
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import load_settings

NAME = "log-settings.json"
VERSION = 1
LIMITS = ("log_days", "log_megabytes", "log_totals_days")
REMEMBERED = (*LIMITS, "privacy", "min_visitors")


def encode_log_settings(settings: Settings, device: Device | None = None) -> bytes:
    values = {name: getattr(settings, name) for name in REMEMBERED}
    if device:
        values["device"] = device.to_dict()
    return json.dumps({"version": VERSION, **values}).encode() + b"\n"


def read_log_settings(folder: Path) -> Settings | None:
    """Settings with the remembered values, or None if the folder has none that can be read."""
    try:
        values = json.loads((folder / NAME).read_bytes())
        return load_settings(**{name: values[name] for name in REMEMBERED})
    except (OSError, SettingsError, *DAMAGE):
        return None


def read_device(log: Path) -> Device | None:
    """The device that last wrote this log, as its folder remembers it or else as its events say."""
    with suppress(OSError, *DAMAGE):
        return Device.from_dict(json.loads((log / NAME).read_bytes())["device"])
    with suppress(InputError, IndexError, *DAMAGE):
        return Device.from_dict(first_lines(read_lines(log_files(log)[-1]))[0][0]["device"])
    return None


def zone_of(log: Path) -> tzinfo | None:
    """The zone of the device that wrote this log. None stands for this machine's."""
    device = read_device(log)
    return device.zone if device else None


def aggregate_threshold(log: Path) -> int | None:
    """`min_visitors` if the daemon last ran on this log in privacy mode `aggregate`, or else None."""
    if settings := read_log_settings(log):
        return settings.min_visitors if settings.privacy == "aggregate" else None
    heads = (first_lines(read_lines(file)) for file in reversed(log_files(log)))
    return latest_min_visitors([event for event, _ in head] for head in heads)
