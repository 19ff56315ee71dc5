"""What the sender and the collector tell each other. docs/fleet.md describes it."""

import re
from typing import Any, NamedTuple

from edge_emotion.clients.state import Line, wordless
from edge_emotion.settings.fields import NAME_PATTERN, SITE_PATTERN

VERSION = 1
ROOT = "edge-emotion-log"
COLLECTOR_TOPIC = f"{ROOT}/collector"
"""Retained: `online` or `offline`. A device sends nothing until it has heard `online`."""
SENT_TOPICS = (f"{ROOT}/+/sent", f"{ROOT}/+/+/sent")
LOCK_NAME = ".collect-lock"
"""An empty file in the collector's folder. It also marks that folder as a fleet's before any device has come."""
_LOGS_OWN_FIELDS = ("at", "demo", "lost", "device")


class Identity(NamedTuple):
    """What a device is called on the broker."""

    name: str
    site: str | None = None

    def __str__(self) -> str:
        """Its levels of a topic."""
        return f"{self.site}/{self.name}" if self.site else self.name

    @staticmethod
    def of_topic(topic: str) -> "Identity":
        """Raises `ValueError` unless it is a device's `sent` topic. The names are then safe in a path."""
        match = re.fullmatch(rf"{ROOT}/(?:(?P<site>{SITE_PATTERN})/)?(?P<name>{NAME_PATTERN})/sent", topic)
        if not match:
            raise ValueError("the topic names no device")
        return Identity(match["name"], match["site"])

    @property
    def sent_topic(self) -> str:
        return f"{ROOT}/{self}/sent"

    @property
    def acknowledged_topic(self) -> str:
        return f"{ROOT}/{self}/acknowledged"

    @property
    def folder_name(self) -> str:
        return str(self).replace("/", ".")


class Position(NamedTuple):
    """A place in one of the device's files, just after a line. `erase` moves lines, so the line is described too."""

    offset: int = 0
    length: int = 0
    checksum: int = 0
    moment: float = 0.0
    """When the last event before it was logged, as Unix time."""

    @staticmethod
    def from_json(values: Any) -> "Position":
        """Raises `ValueError` or `TypeError`."""
        offset, length, checksum, moment = values
        if not (0 <= length <= offset < 2**63 and 0 <= checksum < 2**32 and 0 <= moment < 2**63):
            raise ValueError("that is no place in a file")
        return Position(int(offset), int(length), int(checksum), float(moment))


def without_words(event: Line) -> Line | None:
    """A logged event with only the fields that cannot quote anyone, or None if it tells of nothing else."""
    kept = None if event["type"] == "reply" else wordless(event)
    if kept is None:
        return None
    return {name: kept.get(name, event[name]) for name in event if name in kept or name in _LOGS_OWN_FIELDS}


def is_personal(event: Line) -> bool:
    """Whether privacy mode `aggregate` keeps it on the device."""
    return event["type"] not in ("status", "aggregate")
