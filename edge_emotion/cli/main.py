"""The entry point, and the one place where errors become messages and exit statuses."""

import io
import os
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from edge_emotion import __version__
from edge_emotion.errors import EdgeEmotionError, SettingsError
from edge_emotion.outputs.escaping import printable

COMMANDS = (
    *("stream", "analyze", "text", "reply", "evaluate", "adapt"),
    *("daemon", "watch", "dashboard", "bridge", "service"),
    *("devices", "doctor", "bench", "models"),
)


class _Commands(click.Group):
    """Each command is in the module of its name, which is imported only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in COMMANDS if os.path.exists(f"{os.path.dirname(__file__)}/commands/{name}.py")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"{__package__}.commands.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SettingsError as error:
            raise click.UsageError(printable(str(error))) from None
        except EdgeEmotionError as error:
            raise click.ClickException(printable(str(error))) from None
        except OSError as error:
            # Python flushes standard output again as it exits, and would complain a second time.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                ctx.exit(0)  # The reader has seen enough, as `head` does.
            raise click.ClickException(printable(f"{error}. Check the disk and where the output goes.")) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="edge-emotion")
def commands() -> None:
    """Read the emotion that people express, from face, voice and words, on this device."""


def main() -> None:
    # The libraries read these as they load. Their thread pools cost more than they give on work this
    # small, and would begin before the lock-down. Their logs would tear the live view.
    for name in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[name] = "1"
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        commands(prog_name="edge-emotion")
    except SystemExit as leaving:
        if any(thread.name in ("Camera", "Microphone") for thread in threading.enumerate()):
            # A driver hangs, and the libraries' own clean-up would hang or abort with it.
            with suppress(OSError):
                sys.stdout.flush()
            os._exit(leaving.code if isinstance(leaving.code, int) else 1)
        raise
