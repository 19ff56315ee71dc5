"""The group of commands, and the one place where errors become messages and exit statuses."""

import errno
import os
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from edge_emotion import __version__
from edge_emotion.errors import EdgeEmotionError, SettingsError
from edge_emotion.outputs.escaping import printable
from edge_emotion.settings.redaction import camera_name

COMMANDS = (
    *("stream", "analyze", "text", "reply", "evaluate", "adapt"),
    *("daemon", "watch", "dashboard", "report", "erase", "bridge", "collect", "service"),
    *("devices", "doctor", "bench", "models"),
)

REMEDIES = {
    errno.ENOSPC: "Free some room on the disk, or send the output elsewhere.",
    errno.EDQUOT: "Free some room on the disk, or send the output elsewhere.",
    errno.EFBIG: "Raise the limit on a file's size (`ulimit -f`), or send the output elsewhere.",
    errno.EIO: "Check the disk, device or terminal that was in use.",
    errno.EROFS: "Choose a place that may be written.",
    errno.EACCES: "Check its owner and permissions.",
    errno.EPERM: "Check its owner and permissions, and whether the privacy mode's lock-down forbids it.",
    errno.ENOENT: "Check the path.",
    errno.EMFILE: "Raise the limit on open files (`ulimit -n`).",
    errno.ENFILE: "Close other programs.",
    errno.ENOMEM: "Close other programs, or use a lighter profile.",
}
"""For the errors of the operating system that no command explains by itself."""


class _Commands(click.Group):
    """Each command is in the module of its name, which is imported only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in COMMANDS if os.path.exists(f"{os.path.dirname(__file__)}/commands/{name}.py")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"{__package__}.commands.{cmd_name}"), cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _errors_as_messages():  # `--help` and `--version` print from here.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _errors_as_messages():
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        message = error.format_message()
        if _without_passwords(message) == message:
            raise
        raise click.UsageError(_without_passwords(message), error.ctx) from None
    except SettingsError as error:
        raise click.UsageError(printable(_without_passwords(str(error)))) from None
    except EdgeEmotionError as error:
        raise click.ClickException(printable(str(error))) from None
    except ModuleNotFoundError as error:
        if error.name not in ("av", "PIL", "pillow_heif"):  # The smallest install leaves these out.
            raise
        from edge_emotion.settings.installation import FILE_PACKAGES, how_to_add

        raise click.ClickException(f"Files need PyAV and Pillow. {how_to_add(*FILE_PACKAGES)}") from None
    except OSError as error:
        failure = _explained(error)
        try:
            sys.stdout.flush()
        except OSError:
            # Python flushes standard output again as it exits, and would complain a second time.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise failure from None


def _without_passwords(message: str) -> str:
    """click quotes an argument that it did not expect, which may be a camera's URL."""
    for argument in sys.argv[1:]:
        if "://" in argument:
            value = argument.partition("=")[2] if argument.startswith("--") else argument
            message = message.replace(value or argument, camera_name(value))
    return message


def _explained(error: OSError) -> Exception:
    if isinstance(error, BrokenPipeError) and _reader_has_gone():
        return click.exceptions.Exit(0)  # It has seen enough, as `head` does.
    if error.errno == errno.EBADF and not _output_is_writable():
        return click.ClickException("Standard output is closed. Send it to a file, a pipe or /dev/null.")
    place = f": {error.filename}" if error.filename else ""
    remedy = REMEDIES.get(error.errno or 0, "Run `edge-emotion doctor` to check this machine.")
    return click.ClickException(printable(f"{error.strerror or error}{place}. {remedy}"))


def _reader_has_gone() -> bool:
    watcher = select.poll()
    for stream in (sys.stdout, sys.stderr):
        watcher.register(stream, 0)
    return bool(watcher.poll(0))


def _output_is_writable() -> bool:
    try:
        os.write(sys.stdout.fileno(), b"")
    except OSError:
        return False
    return True


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="edge-emotion")
def commands() -> None:
    """Read the emotion that people express, from face, voice and words, on this device."""
