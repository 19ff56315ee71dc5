"""Fill the settings from a TOML file and from keywords, and check them."""

import difflib
import math
import numbers
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import Field
from pathlib import Path
from typing import Any

from edge_emotion.errors import SettingsError
from edge_emotion.settings.fields import NAME_PATTERN, PROFILES, ROTATIONS, SETTINGS, SITE_PATTERN, Settings
from edge_emotion.settings.redaction import redacted
from edge_emotion.settings.text_files import read_text_file

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT = 1
MAX_FILE_BYTES = 1_000_000
MAX_REGIONS = 64
PATTERNS = {
    "name": (NAME_PATTERN, 'up to 64 of A to Z, a to z, digits, - and _, such as "kiosk-3"'),
    "site": (SITE_PATTERN, 'up to 40 letters, digits, spaces and dashes, with no . / + or #, such as "High Street"'),
}
"""The settings that take only some names, each with its pattern and how to say it."""


def load_settings(config: str | os.PathLike[str] | None = None, **given: Any) -> Settings:
    """The defaults, overridden by the file, overridden by what is given."""
    return merge_settings(config, given)


def read_settings_file(config: str | os.PathLike[str] | None) -> dict[str, Any]:
    """The file's values, not yet checked."""
    if not isinstance(config, str | os.PathLike | None):
        raise SettingsError(f"config must be the path of a TOML file, not {redacted(config)!r:.80}.")
    if config is None:
        return {}
    _refuse_url("config", os.fspath(config))
    return read_toml(Path(config))


def merge_settings(
    config: str | os.PathLike[str] | None, given: Mapping[str, Any], file_values: Mapping[str, Any] | None = None
) -> Settings:
    """As `load_settings`, from a mapping. `file_values` are those of the file, if it has been read already."""
    if file_values is None:
        file_values = read_settings_file(config)
    stored = _checked(file_values, f" in {os.fspath(config or '')}")
    for name, value in stored.items():
        if config is not None and SETTINGS[name].metadata["kind"] == "path":
            stored[name] = str(Path(config).parent / os.path.expanduser(value))
    given = _checked(given, "")
    if _sources(given):  # A source that is given replaces the file's, of whatever kind.
        stored = {name: value for name, value in stored.items() if name not in ("input", "demo")}
        if given.get("input") or given.get("demo"):
            stored = {name: value for name, value in stored.items() if name not in ("camera", "mic") or value is False}
    # Rates that are named beat a profile that is named in the same place.
    if "profile" in given:
        stored = {name: value for name, value in stored.items() if not name.endswith("_hz")}
    chosen = {**stored, **given}
    chosen = {**PROFILES[chosen.get("profile", Settings.profile)], **chosen}
    sources = _sources(chosen)
    if len(sources) > 1 and sources != ["camera", "mic"]:
        raise SettingsError(f"{' and '.join(sources)} cannot be used together. Choose devices, an input or the demo.")
    if chosen.get("camera") is False and chosen.get("mic") is False:
        raise SettingsError("With both the camera and the microphone off there is nothing to read. Leave one on.")
    if chosen.get("strict") and chosen.get("privacy") == "open":
        raise SettingsError("strict asks for a lock-down, and privacy open has none. Choose one.")
    return Settings(**chosen)


def check_transcripts(settings: Settings) -> None:
    """For all but a `Recognizer`, whose host may push the text itself."""
    if settings.transcripts and not settings.words:
        raise SettingsError("transcripts lets out what `words` transcribes, and that is off. Add --words.")


def _sources(values: Mapping[str, Any]) -> list[str]:
    named = [name for name in ("camera", "mic") if not isinstance(values.get(name, True), bool)]
    return named + [name for name in ("input", "demo") if values.get(name)]


def _checked(values: Mapping[str, Any], where: str) -> dict[str, Any]:
    checked = {}
    for name, value in values.items():
        if name not in SETTINGS:
            plain = name.lower().replace("-", "_")
            aliases = {
                "microphone": "mic",
                **{known.split("_")[0]: known for known in reversed(list(SETTINGS)) if known[:3] != "min"},
            }
            close = difflib.get_close_matches(plain, [*SETTINGS, *aliases], n=1)
            hint = (
                f"Did you mean {aliases.get(close[0], close[0])!r}?"
                if close
                else f"The settings are: {', '.join(SETTINGS)}."
            )
            if isinstance(value, dict):
                hint = "Settings stand at the top of the file, in no [section]."
            raise SettingsError(f"Unknown setting {redacted(name)!r}{where}. {hint}")
        if SETTINGS[name].metadata["kind"] == "path" or name == "mic":
            _refuse_url(f"{name}{where}", value)
        try:
            checked[name] = None if value is None and SETTINGS[name].default is None else _value(SETTINGS[name], value)
        except (TypeError, ValueError, OverflowError):
            shown = f"{redacted(value)!r:.80}"
            raise SettingsError(f"{name}{where} must be {_expected(SETTINGS[name])}, not {shown}.") from None
    return checked


def _refuse_url(name: str, value: object) -> None:
    """Taken for a path or a name, it would be quoted in a later error, password and all."""
    if isinstance(value, str) and re.match(r"\s*[A-Za-z][\w+.-]+://", value):
        raise SettingsError(f"{name} cannot be a URL ({redacted(value)}). Only `camera` takes one.")


def _value(setting: Field[Any], value: Any) -> Any:
    kind = setting.metadata["kind"]
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    is_text = isinstance(value, str) and value.strip() != "" and "\0" not in value
    if setting.name in PATTERNS:
        if is_text and re.fullmatch(PATTERNS[setting.name][0], value):
            return value
    elif kind == "device":
        if value is None or isinstance(value, bool):
            return bool(value)
        if is_text and not value.strip().lstrip("-").isdigit():
            return value
        if (is_text or isinstance(value, numbers.Integral)) and 0 <= int(value) < 2**16:
            return int(value)
    elif kind in ("number", "count"):
        in_range = is_number and math.isfinite(value) and setting.metadata["low"] <= value <= setting.metadata["high"]
        if in_range and (kind == "number" or value == int(value)):
            return float(value) if kind == "number" else int(value)
    elif kind == "rotation":
        if (text := f"{value:g}" if is_number else str(value)) in ROTATIONS:
            return int(text)
    elif kind == "aspect":
        width, height = re.split("[:/x]", value) if is_text and re.search("[:/x]", value) else (value, 1)
        ratio = float(width) / float(height) if (is_text or is_number) and float(height) > 0 else math.nan
        if setting.metadata["low"] <= ratio <= setting.metadata["high"]:
            return ratio
    elif kind == "regions":
        if isinstance(value, list | tuple) and len(value) <= MAX_REGIONS:
            one = len(value) == 4 and all(isinstance(each, numbers.Real) for each in value)
            return tuple(_region(each) for each in ([value] if one else value))
    elif {"switch": isinstance(value, bool), "path": is_text, "name": is_text, "text": is_text}.get(
        kind, isinstance(kind, tuple) and value in kind
    ):
        return value
    raise ValueError


def _region(value: Any) -> tuple[float, ...]:
    x, y, width, height = map(float, value.split(",") if isinstance(value, str) else value)
    if not (0 <= x < 1 and 0 <= y < 1 and 0 < width <= 1 and 0 < height <= 1):
        raise ValueError
    return x, y, width, height


def _expected(setting: Field[Any]) -> str:
    kind = setting.metadata["kind"]
    low = setting.metadata["low"]
    high = setting.metadata["high"]
    if setting.name in PATTERNS:
        return PATTERNS[setting.name][1]
    if isinstance(kind, tuple):
        return f"one of {', '.join(kind)}"
    span = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
    return {
        "device": "an index from 0, a name, or false for none",
        "path": "a path",
        "name": "a name",
        "text": "text",
        "rotation": "0, 90, 180 or 270 degrees, clockwise",
        "aspect": 'a width and a height from 1:5 to 5:1, such as --aspect 16:9 or aspect = "16:9"',
        "regions": f"up to {MAX_REGIONS} regions of x, y, width and height from 0 to 1,"
        " such as --mask 0.5,0,0.5,1 or mask = [[0.5, 0, 0.5, 1]]",
        "switch": "true or false",
        "number": f"a number {span}",
        "count": f"a whole number {span}",
    }[kind]


def read_toml(file: Path, kind: str = "settings file") -> dict[str, Any]:
    """Its values, less `version`, which is checked.

    An empty file is refused: the defaults would lift a mask or a privacy mode, or lose the site's crisis number.
    """
    text = read_text_file(file, kind, MAX_FILE_BYTES, SettingsError)
    if not text.strip() and not file.is_char_device():  # /dev/null asks for the defaults.
        raise SettingsError(
            f"The {kind} {file} is empty, as a full disk or a power cut can leave it. Restore it, or to run with the"
            f" defaults write `version = {FORMAT}` in it."
        )
    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(
            f"{file} is not valid TOML: {error}. Write one `name = value` a line, with text in straight quotes,"
            " decimals with a point, and true or false in lower case."
        ) from None
    version = values.pop("version", FORMAT)
    if version not in (FORMAT, str(FORMAT)):
        raise SettingsError(
            f"{file} has version {redacted(version)!r}, and this release reads {FORMAT}. Upgrade edge-emotion."
        )
    return values
