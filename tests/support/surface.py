"""Describe what a program can rely on: the public names and their arguments, the flags, and the settings.

At a release, save it for the tests:  python -m tests.support.surface > tests/released/VERSION/surface.json
"""

import dataclasses
import inspect
import json
import sys

import click

import edge_emotion
from edge_emotion.settings import Settings

PROTOCOLS = ("__enter__", "__exit__", "__iter__", "__next__", "__aenter__", "__aexit__", "__aiter__", "__anext__")


def arguments(function):
    """As in a `def`, without the types. The lists are in order."""
    positional = []
    by_keyword = []
    for each in inspect.signature(function).parameters.values():
        text = str(each.replace(annotation=each.empty))
        (by_keyword if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else positional).append(text)
    return {"positional": positional, "by_keyword": by_keyword}


def public_name(value):
    if inspect.isfunction(value):
        return arguments(value)
    if isinstance(value, tuple):
        return {"value": repr(value)}
    if not inspect.isclass(value):
        return {"members": sorted(each.__name__ for each in value.__args__)}
    if issubclass(value, Exception):
        return {"bases": [each.__name__ for each in value.__mro__[1:-2]]}
    # A result's fields are its constructor's arguments, and the keys of its JSON. Only `stream()` makes a Stream.
    described = {} if value is edge_emotion.Stream else arguments(value)
    fields = [each.name for each in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    for name, member in inspect.getmembers(value):
        if name not in fields and (not name.startswith("_") or name in PROTOCOLS):
            if inspect.isfunction(member):
                described[f".{name}"] = arguments(member)
            else:
                described[f".{name}"] = "property" if isinstance(member, property) else repr(member)
    return described


def commands(command, name="edge-emotion"):
    """Each command's flags and arguments, with their choices."""
    context = click.Context(command)
    described = {}
    for parameter in command.params:
        for spelling in (*parameter.opts, *parameter.secondary_opts):
            described[spelling] = {"takes_value": not getattr(parameter, "is_flag", False)}
            described[spelling]["required"] = parameter.required
            if isinstance(parameter.type, click.Choice):
                described[spelling]["choices"] = list(parameter.type.choices)
    found = {name: described}
    for each in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= commands(command.get_command(context, each), f"{name} {each}")
    return found


def surface(root_command):
    return {
        "names": {name: public_name(getattr(edge_emotion, name)) for name in edge_emotion.__all__},
        "commands": commands(root_command),
        "settings": {each.name: repr(each.default) for each in dataclasses.fields(Settings)},
    }


def write(described, file):
    """One line for each name, command and setting."""
    parts = []
    for part, entries in described.items():
        lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
        parts.append(f' "{part}": {{\n{lines}\n }}')
    print("{", ",\n".join(parts), "}", sep="\n", file=file)


if __name__ == "__main__":
    from edge_emotion.cli.group import commands as root

    write(surface(root), sys.stdout)
