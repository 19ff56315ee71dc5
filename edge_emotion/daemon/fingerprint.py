"""Tells what a daemon runs: its `Device`, with a fingerprint of its models and settings."""

import hashlib
import json
from pathlib import Path

from edge_emotion import __version__
from edge_emotion.reports.device import Device, host_name
from edge_emotion.reports.local_time import machine_timezone
from edge_emotion.runtime.bundle import MANIFEST, shipped_folder
from edge_emotion.settings import SETTINGS, Settings
from edge_emotion.settings.redaction import camera_name

LEFT_OUT = ("name", "site", "format", "socket", "log_dir", "store")
"""These say where a device is and where it keeps things, and differ between devices that work alike."""


def describe_device(settings: Settings) -> Device:
    return Device(settings.name or host_name(), settings.site, machine_timezone(), __version__, fingerprint(settings))


def fingerprint(settings: Settings) -> str:
    """Files count by their content, and not by their path. A manifest holds the checksum of each of its models."""
    values = {name: getattr(settings, name) for name in SETTINGS if name not in LEFT_OUT}
    if isinstance(settings.camera, str):
        values["camera"] = camera_name(settings.camera)  # A password could be guessed from its hash.
    values["models"] = _checksum(Path(settings.models or shipped_folder()) / MANIFEST)
    values["adaptation"] = _checksum(settings.adaptation)
    values["phrases"] = _checksum(settings.phrases if settings.respond else None)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def _checksum(file: Path | str | None) -> str | None:
    try:
        return hashlib.sha256(Path(file).read_bytes()).hexdigest() if file else None
    except OSError:  # It has gone since it was loaded.
        return None
