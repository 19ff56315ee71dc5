"""The preview in a terminal, with the live view beneath it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.segment import SegmentLines
from rich.text import Text

from edge_emotion.events import Event
from edge_emotion.outputs.preview.blocks import picture_lines
from edge_emotion.outputs.preview.scene import Scene
from edge_emotion.outputs.terminal import LiveView

REDRAWS_PER_SECOND = 10
VIEW_LINES = 5
"""Kept free for the live view, so that the picture holds its size as people come and go."""


class TerminalScreen:
    """Draws the preview on a terminal's alternate screen, so that no picture is left in the scrollback."""

    def __init__(self, console: Console) -> None:
        self.on_stdout = not console.stderr
        self._console = console
        self._view = LiveView()
        self._lock = threading.Lock()
        self._scene = Scene(lambda: False)

    def take(self, event: object) -> None:
        if isinstance(event, Event):  # A reply on its way to JSON Lines is none.
            with self._lock:
                self._view.take(event)

    @contextmanager
    def showing(self, scene: Scene) -> Iterator[None]:
        self._scene = scene
        options = {"screen": True, "redirect_stdout": self.on_stdout}
        with Live(self, console=self._console, refresh_per_second=REDRAWS_PER_SECOND, **options):  # type: ignore[arg-type]
            yield

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width, height = options.size
        with self._lock:  # With no height to spare, the view gives each person one line.
            view = Console(width=width, height=1).render_lines(self._view, options.reset_height())[: height // 2]
        room = max(height - max(len(view), VIEW_LINES), 1)
        greys = console.color_system in ("256", "truecolor") and not console.no_color
        if lines := picture_lines(self._scene, width, room, greys, options.ascii_only):
            yield SegmentLines(lines, new_lines=True)
        else:
            yield Text(self._scene.caption, "bold", no_wrap=True)
        yield SegmentLines(view, new_lines=True)
