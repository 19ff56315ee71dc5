"""Keep a site's secrets, addresses and folders out of a page that may be published."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from edge_emotion.settings import Settings
from edge_emotion.settings.redaction import HIDDEN, camera_name

_PLAIN_KINDS = ("switch", "number", "count", "rotation", "regions")
"""The kinds of setting that hold no text. Any other is hidden, unless it is a choice among our own words."""
_PLAIN_CAMERA = re.compile(r"libcamera|argus(:\d)?|(/dev/video)?\d+|\w+ \(GStreamer\)")
_URL = re.compile(r"\b([a-z][\w+]*://)\S*[^\s.,;)]", re.IGNORECASE)
_PATH = re.compile(r"(?<![\w.:/>])/[^\s'\"`]*/(?=[^\s/])")
_SYSTEM_FOLDERS = ("/dev/snd/", "/etc/", "/opt/edge-emotion/", "/opt/nvidia/", "/proc/", "/sys/", "/usr/", "/Gst")
"""The last is no folder, but the place of an element in a GStreamer pipeline."""
_PACKAGES = str(Path(__file__).parents[3])


def shown_settings(settings: Settings) -> dict[str, str]:
    """The settings that differ from their defaults. Of one that holds text, only the fact that it is set."""
    shown = {}
    for field in fields(settings):
        value = getattr(settings, field.name)
        if field.name == "format" or repr(value) == repr(field.default):
            continue
        if field.name == "camera" and isinstance(value, str):
            shown["camera"] = _shown_camera(value)
        else:
            shown[field.name] = str(value) if _is_plain(field.metadata["kind"], value) else "(set)"
    return shown


def _is_plain(kind: object, value: object) -> bool:
    return kind in _PLAIN_KINDS or isinstance(kind, tuple) or isinstance(value, int)


def _shown_camera(camera: str) -> str:
    name = camera_name(camera)
    if _PLAIN_CAMERA.fullmatch(name):
        return name
    if url := _URL.match(name):
        return f"{url[1]}{HIDDEN}"
    return "libcamera:..." if name.startswith("libcamera:") else "(set)"


def scrubbed(message: str, settings: Settings) -> str:
    """A check's message without the settings' texts, any address, or the folders of a user's files."""
    for secret, shown in sorted(_secrets(settings), key=lambda pair: -len(pair[0])):
        # A value that is one short word, such as `usb`, gives nothing away, and may be a word of the sentence.
        if not re.fullmatch(r"\w{,6}|\W*", secret):
            message = re.sub(rf"(?<![\w/]){re.escape(secret)}(?!\w)", shown, message)
    message = _URL.sub(rf"\1{HIDDEN}", message)
    return _PATH.sub(lambda folder: folder[0] if _is_systems(folder[0]) else f"{HIDDEN}/", message)


def _is_systems(folder: str) -> bool:
    return folder == "/dev/" or folder.startswith(_SYSTEM_FOLDERS)


def _secrets(settings: Settings) -> Iterator[tuple[str, str]]:
    """Each text that must go, and what stands in its place. A pattern would miss a folder with a space in its name."""
    for field in fields(settings):
        value = getattr(settings, field.name)
        if not isinstance(value, str) or _is_plain(field.metadata["kind"], value):
            continue
        if field.name == "camera":
            shown = _shown_camera(value)
            yield from ((each, shown.replace("(set)", "<camera>")) for each in (value, camera_name(value)))
        elif field.metadata["kind"] == "path":
            yield from ((each, f"<{field.name}>") for each in (value, os.path.normpath(value), os.path.abspath(value)))
        else:
            yield value, f"<{field.name}>"
    for name, folder in (("environment", sys.prefix), ("home", os.path.expanduser("~")), ("packages", _PACKAGES)):
        if not _is_systems(f"{folder}/"):
            yield folder, f"<{name}>"
