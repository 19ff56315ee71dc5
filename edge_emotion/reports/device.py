"""Which device a log, or a daemon's answer, comes from."""

import re
import socket
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from datetime import tzinfo
from typing import Any

from edge_emotion.errors import SettingsError
from edge_emotion.reports.local_time import parse_timezone
from edge_emotion.settings.fields import NAME_PATTERN, SITE_PATTERN

_WORD = r"[\w+:/.-]{1,64}"


@dataclass(frozen=True)
class Device:
    """A device, where it stands, and what it runs."""

    name: str
    site: str | None
    timezone: str
    """A name such as Europe/Berlin, or an offset such as UTC+01:00 if the machine does not name its zone."""
    release: str
    fingerprint: str
    """The same on all devices that have the same models and settings."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_dict(values: Any) -> "Device":
        """Raises `ValueError` unless the values are a device's. They may have come over the network."""
        with suppress(TypeError, AttributeError):
            device = Device(*(values.get(field.name) for field in fields(Device)))
            if (
                re.fullmatch(NAME_PATTERN, device.name)
                and (device.site is None or re.fullmatch(SITE_PATTERN, device.site))
                and all(re.fullmatch(_WORD, each) for each in (device.timezone, device.release, device.fingerprint))
            ):
                return device
        raise ValueError("That does not describe a device.")

    @property
    def zone(self) -> tzinfo | None:
        """None, which stands for this machine's zone, if this machine does not know the device's."""
        try:
            return parse_timezone(self.timezone)
        except SettingsError:
            return None


def host_name() -> str:
    """The name of a device that has not been given one."""
    return re.sub(r"[^A-Za-z0-9_-]", "-", socket.gethostname().split(".")[0]) or "device"
