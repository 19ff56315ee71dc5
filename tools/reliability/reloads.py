"""Reload a daemon's settings many times, each time with a change, and watch its memory."""

import os
import signal
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from edge_emotion.clients.connection import Connection
from tools.reliability.process import Footprint, running_daemon

MAX_GROWTH_MEGABYTES = 20
SETTLE_SECONDS = 11.5
"""By then every model has run on the demo."""


def wait_for(connection: Connection, kind: str, source: str | None = None) -> dict[str, Any]:
    return next(each for each in connection.messages() if (each["type"], each.get("source")) == (kind, source))


@click.command()
@click.option("--times", default=100, show_default=True)
@click.option("--words", is_flag=True, help="With the transcriber and the text model. It needs `models pull`.")
def main(times: int, words: bool) -> None:
    """Fails if the memory after any reload is over 20 MB above what it was before the first."""
    with tempfile.TemporaryDirectory() as name:
        config = Path(name) / "settings.toml"
        socket = Path(name) / "s"
        config.write_text("min_confidence = 0.35")
        with (
            running_daemon(socket, "--demo", "--loop", "--config", config, *["--words"] * words) as pid,
            closing(Connection(str(socket))) as connection,
        ):
            while wait_for(connection, "reading")["time"] < SETTLE_SECONDS:
                pass
            before = Footprint.of(pid)
            click.echo(f"Before: {before}")
            most = 0.0
            began = time.monotonic()
            for count in range(1, times + 1):
                config.write_text(f"min_confidence = {0.35 + 0.01 * (count % 2)}")
                os.kill(pid, signal.SIGHUP)
                if (status := wait_for(connection, "status", "settings"))["state"] != "ok":
                    raise click.ClickException(status["message"])
                wait_for(connection, "reading")
                most = max(most, Footprint.of(pid).megabytes)
                if count in (1, 5) or count % 25 == 0:
                    click.echo(f"After {count}: {Footprint.of(pid)}")
            click.echo(f"A reload took {(time.monotonic() - began) / times:.2f} s")
            end = wait_for(connection, "reading")["time"] + SETTLE_SECONDS
            while wait_for(connection, "reading")["time"] < end:
                pass
            after = Footprint.of(pid)
            click.echo(f"Once every model has run again: {after}")
    if (growth := max(most, after.megabytes) - before.megabytes) > MAX_GROWTH_MEGABYTES:
        raise click.ClickException(f"Memory grew by {growth:.1f} MB.")


if __name__ == "__main__":
    main()
