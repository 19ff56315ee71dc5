"""The reference of docs/commands.md, from each command's own help."""

from collections.abc import Iterator

import click

from edge_emotion.cli.group import commands
from edge_emotion.cli.options import overwrite_option, setting_options
from edge_emotion.settings import SETTINGS
from tools.manual.markdown import code_list, first_paragraph, split_default, table


def command_reference() -> str:
    """What each command does, and then the options that are its own."""
    jobs = []
    sections = []
    shared = _shared_options()
    first_with: dict[tuple[str, ...], str] = {}
    for name, command in _runnable(commands):
        title = f"`{' '.join([name, *_arguments(command)])}`"
        options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
        rows = [_row(option) for option in options if _row(option) not in shared]
        if rows:
            title = f"[{title}](#{name.replace(' ', '-')})"
            sections += [f"### {name}", _options(name, rows, first_with)]
        jobs.append((title, first_paragraph(command.help)))
    return "\n\n".join([table(("command", "job"), jobs), *sections])


def _runnable(group: click.Group, prefix: str = "") -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        assert command
        if not isinstance(command, click.Group) or command.invoke_without_command:
            yield prefix + name, command
        if isinstance(command, click.Group):
            yield from _runnable(command, f"{prefix}{name} ")


def _shared_options() -> set[tuple[str, ...]]:
    """The flags of the settings, `--config` and `--overwrite`, which the manual describes once."""
    command = overwrite_option(setting_options(*SETTINGS)(click.Command("shared")))
    return {_row(option) for option in command.params if isinstance(option, click.Option)}


def _options(name: str, rows: list[tuple[str, ...]], first_with: dict[tuple[str, ...], str]) -> str:
    """A table of the options. Those that an earlier command has too are only named."""
    own = [row for row in rows if first_with.setdefault(row, name) == name]
    parts = [table(("option", "default", "meaning"), own)] if own else []
    for earlier in dict.fromkeys(first_with[row] for row in rows if row not in own):
        flags = ", ".join(row[0] for row in rows if first_with[row] == earlier)
        parts.append(f"As for [`{earlier}`](#{earlier.replace(' ', '-')}): {flags}.")
    return "\n\n".join(parts)


def _arguments(command: click.Command) -> list[str]:
    context = click.Context(command)
    return [each.make_metavar(context) for each in command.params if isinstance(each, click.Argument)]


def _row(option: click.Option) -> tuple[str, ...]:
    flags = [*option.opts, *option.secondary_opts]
    if not option.is_flag:
        is_count = isinstance(option.type, click.types.IntParamType) and not option.metavar
        flags[-1] += " N" if is_count else " " + option.make_metavar(click.Context(commands))
    meaning, default = split_default(option.help or "")
    return code_list(flags), default or _default(option), meaning


def _default(option: click.Option) -> str:
    values = option.default if isinstance(option.default, tuple) else (option.default,)
    return "" if option.is_flag else ", ".join(str(each) for each in values if isinstance(each, str | int | float))
