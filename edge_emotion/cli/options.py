"""Flags, made from the description of the settings."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import click

from edge_emotion.settings import SETTINGS, Settings
from edge_emotion.settings.loading import merge_settings

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(readable=False)
"""It checks nothing, but lets a shell complete the name."""
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace a file even if it is not an earlier output of the same kind."
)
_TYPES: dict[str, tuple[Any, str]] = {
    "device": (str, "INDEX|NAME"),
    "path": (PATH, "PATH"),
    "number": (float, "NUMBER"),
    "count": (int, "N"),
    "rotation": (int, "90|180|270"),
    "aspect": (str, "W:H"),
    "name": (str, "NAME"),
    "text": (str, "TEXT"),
}


def setting_options(*names: str) -> Callable[[F], F]:
    """Add a flag for each of these settings, and `--config`."""

    def decorate(command: F) -> F:
        command = click.option(
            "--config", type=PATH, metavar="FILE", help="A TOML file of settings. Flags override it."
        )(command)
        for name in reversed(names):
            kind, text, default = (
                SETTINGS[name].metadata["kind"],
                SETTINGS[name].metadata["help"],
                SETTINGS[name].default,
            )
            flag = "--" + name.replace("_", "-")
            if kind == "device":
                command = click.option(f"--no-{name}", is_flag=True, help=f"Leave the {name} off.")(command)
            if kind == "switch":
                option = click.option(
                    f"{flag}/--no-{flag[2:]}" if default is not False else flag, is_flag=True, default=None, help=text
                )
            elif kind == "regions":
                option = click.option(flag, multiple=True, metavar="X,Y,W,H", help=text)
            elif isinstance(kind, tuple):
                option = click.option(flag, type=click.Choice(kind), help=text)
            else:
                shown = f" [default: {default:g}]" if kind in ("number", "count") and default is not None else ""
                option = click.option(flag, type=_TYPES[kind][0], metavar=_TYPES[kind][1], help=text + shown)
            command = option(command)
        return command

    return decorate


def settings_from(
    config: str | None, flags: dict[str, Any], needs_source: bool = True, file_values: Mapping[str, Any] | None = None
) -> Settings:
    """The settings that the flags and the file ask for, with the format decided."""
    for device in ("camera", "mic"):
        if flags.pop(f"no_{device}", False):
            if flags[device] is not None:
                raise click.UsageError(f"--{device} and --no-{device} cannot be used together. Choose one.")
            flags[device] = False
    given: dict[str, Any] = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in flags.items()
        if value not in (None, ())
    }
    off = {} if needs_source else {name: given.pop(name) for name in ("camera", "mic") if given.get(name) is False}
    settings = replace(merge_settings(config, given, file_values), **off)
    return replace(settings, format=settings.format or ("pretty" if sys.stdout.isatty() else "jsonl"))
