"""One description of every setting. A TOML file, flags and keywords all fill it."""

import difflib
import math
import numbers
import os
import sys
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any

from edge_emotion.errors import SettingsError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT = 1
MAX_FILE_BYTES = 1_000_000
BACKENDS = ("auto", "onnxruntime", "openvino", "litert", "tensorrt", "cuda")


def _setting(default: Any, kind: str | tuple[str, ...], text: str, low: float = 0, high: float = math.inf) -> Any:
    """`kind` is device, path, switch, number or count, or the words to choose from."""
    return field(default=default, metadata={"kind": kind, "help": text, "low": low, "high": high})


@dataclass(frozen=True)
class Settings:
    camera: int | str | bool = _setting(True, "device", "Camera index, device path or URL. By default, camera 0.")
    mic: int | str | bool = _setting(True, "device", "Microphone index or part of its name. By default, the system's.")
    input: str | None = _setting(None, "path", "Read this recording in place of the devices.")
    demo: bool = _setting(False, "switch", "Read the built-in synthetic sample in place of the devices.")
    realtime: bool | None = _setting(None, "switch", "Play a recording at its own pace, not as fast as it goes.")
    duration: float | None = _setting(None, "number", "Stop after this many seconds.", 0.01)

    format: str | None = _setting(None, ("pretty", "jsonl"), "By default, pretty on a terminal and jsonl in a pipe.")
    backend: str = _setting("auto", BACKENDS, "The inference runtime. This release has onnxruntime only.")
    threads: int = _setting(1, "count", "Threads for each model.", 1, 64)
    models: str | None = _setting(None, "path", "A folder with a model bundle, in place of the shipped one.")

    max_people: int = _setting(8, "count", "The most people to follow at once.", 1, 8)
    min_confidence: float = _setting(0.35, "number", "The lowest score that gets a label.", 0, 1)
    window_seconds: float = _setting(1.0, "number", "How far back evidence counts.", 0.2, 30)
    hold_seconds: float = _setting(0.3, "number", "How long a new label must lead before it is shown.", 0, 30)
    leave_seconds: float = _setting(2.0, "number", "How long someone may be out of sight and keep their id.", 0.3, 30)

    detect_hz: float = _setting(4.0, "number", "Searches for new faces, per second.", 0.1, 60)
    follow_hz: float = _setting(15.0, "number", "Updates of each face's place and mouth, per second.", 1, 60)
    expression_hz: float = _setting(10.0, "number", "Readings of each face's expression, per second.", 1, 60)
    voice_hz: float = _setting(5.0, "number", "Readings of the voice, per second.", 1, 10)


SETTINGS: Mapping[str, Field[Any]] = {each.name: each for each in fields(Settings)}


def load_settings(config: str | os.PathLike[str] | None = None, **given: Any) -> Settings:
    """The defaults, overridden by the file, overridden by what is given."""
    stored = _checked(_read_file(Path(config)), f" in {os.fspath(config)}") if config is not None else {}
    for name, value in stored.items():
        if config is not None and SETTINGS[name].metadata["kind"] == "path":
            stored[name] = str(Path(config).parent / os.path.expanduser(value))
    given = _checked(given, "")
    if _sources(given):  # A source that is given replaces the file's, of whatever kind.
        stored = {name: value for name, value in stored.items() if name not in ("input", "demo")}
        if given.get("input") or given.get("demo"):
            stored = {name: value for name, value in stored.items() if name not in ("camera", "mic")}
    chosen = {**stored, **given}
    sources = _sources(chosen)
    if len(sources) > 1 and sources != ["camera", "mic"]:
        raise SettingsError(f"{' and '.join(sources)} cannot be used together. Choose devices, an input or the demo.")
    if chosen.get("camera") is False and chosen.get("mic") is False:
        raise SettingsError("With both the camera and the microphone off there is nothing to read. Leave one on.")
    return Settings(**chosen)


def _sources(values: Mapping[str, Any]) -> list[str]:
    named = [name for name in ("camera", "mic") if not isinstance(values.get(name, True), bool)]
    return named + [name for name in ("input", "demo") if values.get(name)]


def _checked(values: Mapping[str, Any], where: str) -> dict[str, Any]:
    checked = {}
    for name, value in values.items():
        if name not in SETTINGS:
            plain = name.lower().replace("-", "_")
            aliases = {"microphone": "mic", **{known.split("_")[0]: known for known in SETTINGS if known[:3] != "min"}}
            close = difflib.get_close_matches(plain, [*SETTINGS, *aliases], n=1)
            hint = (
                f"Did you mean {aliases.get(close[0], close[0])!r}?"
                if close
                else f"The settings are: {', '.join(SETTINGS)}."
            )
            if isinstance(value, dict):
                hint = "Settings stand at the top of the file, in no [section]."
            raise SettingsError(f"Unknown setting {name!r}{where}. {hint}")
        try:
            checked[name] = None if value is None and SETTINGS[name].default is None else _value(SETTINGS[name], value)
        except (TypeError, ValueError, OverflowError):
            raise SettingsError(f"{name}{where} must be {_expected(SETTINGS[name])}, not {value!r}.") from None
    return checked


def _value(setting: Field[Any], value: Any) -> Any:
    kind = setting.metadata["kind"]
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    is_text = isinstance(value, str) and value.strip() != "" and "\0" not in value
    if kind == "device":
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
    elif {"switch": isinstance(value, bool), "path": is_text}.get(kind, isinstance(kind, tuple) and value in kind):
        return value
    raise ValueError


def _expected(setting: Field[Any]) -> str:
    kind, low, high = (setting.metadata[key] for key in ("kind", "low", "high"))
    if isinstance(kind, tuple):
        return f"one of {', '.join(kind)}"
    span = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
    return {
        "device": "an index from 0, a name, or false for none",
        "path": "a path",
        "switch": "true or false",
        "number": f"a number {span}",
        "count": f"a whole number {span}",
    }[kind]


def _read_file(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"The settings file {file} cannot be read: {error.strerror}. Check the path.") from None
    if len(content) > MAX_FILE_BYTES:
        raise SettingsError(f"{file} is past the limit of 1 MB for settings. Check that it is the right file.")
    try:
        # Editors on Windows save with a byte-order mark, as UTF-16, or in the old Western code page.
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    try:
        values = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(
            f"{file} is not valid TOML: {error}. Write one `name = value` a line, with text in straight quotes,"
            " decimals with a point, and true or false in lower case."
        ) from None
    version = values.pop("version", FORMAT)
    if version != FORMAT:
        raise SettingsError(f"{file} has version {version!r}, and this release reads {FORMAT}. Upgrade edge-emotion.")
    return values
