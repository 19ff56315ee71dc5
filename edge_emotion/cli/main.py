"""The entry point, and the one place where errors become messages and exit statuses."""

import io
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import Any

import click

from edge_emotion import __version__
from edge_emotion.cli.analyze import analyze
from edge_emotion.cli.bench import bench
from edge_emotion.cli.daemon import daemon
from edge_emotion.cli.devices import devices
from edge_emotion.cli.doctor import doctor
from edge_emotion.cli.models import models
from edge_emotion.cli.service import service
from edge_emotion.cli.stream import stream
from edge_emotion.cli.watch import watch
from edge_emotion.errors import EdgeEmotionError, SettingsError
from edge_emotion.outputs.text import printable


class _Commands(click.Group):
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
    """Read the emotion that people express, from face and voice, on this device."""


for _command in (stream, analyze, daemon, watch, service, devices, doctor, bench, models):
    commands.add_command(_command)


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
