"""The tables of docs/settings.md, from the fields of `Settings` and the comments that group them."""

import inspect
import re
from dataclasses import Field
from typing import Any

from edge_emotion.settings.fields import PROFILES, ROTATIONS, SETTINGS, Settings
from tools.manual.markdown import code_list, split_default, table


def setting_tables() -> str:
    parts = []
    for heading, names in _groups().items():
        rows = [_row(SETTINGS[name]) for name in names]
        parts += [f"### {heading}", table(("setting", "default", "allowed", "meaning"), rows)]
    return "\n\n".join(parts)


def profile_table() -> str:
    rates = list(dict.fromkeys(name for changes in PROFILES.values() for name in changes))
    rows = []
    for profile, changes in PROFILES.items():
        values = [changes.get(name, SETTINGS[name].default) for name in rates]
        rows.append([f"`{profile}`", *map(_shown, values)])
    return table(("profile", *(f"`{name}`" for name in rates)), rows)


def _groups() -> dict[str, list[str]]:
    """The names of the settings under each comment that begins a paragraph of the class."""
    _, *pieces = re.split(r"\n\n    # (.+)", inspect.getsource(Settings))
    headings = pieces[::2]
    bodies = pieces[1::2]
    return {heading: re.findall(r"(?m)^    (\w+): ", body) for heading, body in zip(headings, bodies, strict=True)}


def _row(setting: Field[Any]) -> list[str]:
    meaning, default = split_default(setting.metadata["help"])
    return [f"`{setting.name}`", default or _shown(setting.default), _allowed(setting), meaning]


def _allowed(setting: Field[Any]) -> str:
    kind = setting.metadata["kind"]
    if isinstance(kind, tuple):
        return code_list(kind)
    if kind == "rotation":
        return ", ".join(ROTATIONS)
    if kind not in ("number", "count"):
        return ""
    low = _shown(setting.metadata["low"])
    high = setting.metadata["high"]
    return f"from {low}" if high == float("inf") else f"{low} to {_shown(high)}"


def _shown(value: object) -> str:
    if value is None or value == ():
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:,.10g}"
    return str(value)
