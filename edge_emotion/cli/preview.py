"""`edge-emotion stream --preview`"""

import sys
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from edge_emotion.cli.options import F
from edge_emotion.errors import SettingsError
from edge_emotion.events import Event
from edge_emotion.settings import Settings

if TYPE_CHECKING:
    from edge_emotion.outputs.preview.terminal import TerminalScreen
    from edge_emotion.outputs.preview.window import WindowScreen


def preview_option(command: F) -> F:
    return click.option(
        "--preview",
        type=click.Choice(("auto", "terminal", "window")),
        is_flag=False,
        flag_value="auto",
        help="Show the picture with boxes and labels, to aim the camera. By itself: in a window if there is a local"
        " display, or else in the terminal.",
    )(command)


def prepare_preview(settings: Settings, preview: str | None) -> tuple[Settings, "Preview | None"]:
    """Call it before the lock-down, which would refuse to open a window."""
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


class Preview:
    """Shows what the camera sees. Its pictures come through `viewfinder`, as no result holds pixels."""

    def __init__(self, screen: "TerminalScreen | WindowScreen") -> None:
        from edge_emotion.outputs.preview.scene import Scene

        self.screen = screen
        self._is_paused: Callable[[], bool] = lambda: False
        self._scene = Scene(lambda: self._is_paused())
        self.viewfinder = self._scene.look

    def show(self, events: Iterator[Event], is_paused: Callable[[], bool]) -> Generator[Event, None, None]:
        """Draw the events as they pass through. Close the generator to give the screen back."""
        self._is_paused = is_paused
        try:
            with self.screen.showing(self._scene):
                for event in events:
                    self._scene.take(event)
                    self.screen.take(event)
                    yield event
        finally:
            self._scene.wipe()
