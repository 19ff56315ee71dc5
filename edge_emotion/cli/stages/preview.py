"""`edge-emotion stream --preview`"""

import sys
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import click

from edge_emotion.cli.options import F
from edge_emotion.cli.stages import Stage
from edge_emotion.errors import SettingsError
from edge_emotion.events import Event
from edge_emotion.settings import Settings

if TYPE_CHECKING:
    from edge_emotion.outputs.preview.terminal import TerminalScreen
    from edge_emotion.outputs.preview.window import WindowScreen
    from edge_emotion.pipeline.loop import Loop

FLAGS = ("preview",)


def options(command: F) -> F:
    return click.option(
        "--preview",
        type=click.Choice(("auto", "terminal", "window")),
        is_flag=False,
        flag_value="auto",
        help="Show the picture with boxes and labels, to aim the camera. By itself: in a window if there is a local"
        " display, or else in the terminal.",
    )(command)


def prepare(settings: Settings, preview: str | None) -> tuple[Settings, Stage | None]:
    if not preview:
        return settings, None
    if settings.privacy == "aggregate":
        raise SettingsError("--preview shows people, and privacy mode aggregate never does. Aim with --privacy local.")
    if settings.camera is False:
        raise SettingsError("--preview needs a picture, and the camera is off. Turn it on, or leave --preview out.")
    if not settings.live and settings.realtime is None:
        settings = replace(settings, realtime=True)  # It is there to be watched.
    return settings, Preview(_screen(preview, settings))


def _screen(wanted: str, settings: Settings) -> "TerminalScreen | WindowScreen":
    from rich.console import Console

    from edge_emotion.outputs.preview.terminal import TerminalScreen
    from edge_emotion.outputs.preview.window import WindowScreen, why_no_window

    causes = []
    if wanted != "terminal":
        if not (cause := why_no_window()):
            return WindowScreen()
        causes.append(cause)
    if wanted != "window":
        # With standard output in a file or a pipe, standard error may still be the terminal.
        console = Console(stderr=not sys.stdout.isatty(), force_terminal=True, force_interactive=True)
        if not console.file.isatty() or console.is_dumb_terminal:
            causes.append("neither standard output nor standard error is a terminal that can draw")
        elif settings.format == "jsonl" and not console.stderr:
            causes.append("the terminal is taken by --format jsonl")
        else:
            return TerminalScreen(console)
    remedy = "Try --preview terminal" if wanted == "window" else "Run it in a terminal, with JSON Lines sent to a file"
    raise SettingsError(f"The preview has nowhere to go: {'; and '.join(causes)}. {remedy}.")


@dataclass
class Preview:
    """Shows what the camera sees while the events pass through."""

    screen: "TerminalScreen | WindowScreen"

    def __call__(self, events: Iterator[Event], loop: "Loop") -> Generator[Event, None, None]:
        """Close it, to give the screen back."""
        from edge_emotion.outputs.preview.scene import Scene

        scene = Scene(lambda: loop.paused)
        loop.pipeline.watch_pictures(scene.look)
        try:
            with self.screen.showing(scene):
                for event in events:
                    scene.take(event)
                    self.screen.take(event)
                    yield event
        finally:
            loop.pipeline.watch_pictures(None)
            scene.wipe()
