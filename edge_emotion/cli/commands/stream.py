"""`edge-emotion stream`"""

import signal
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from edge_emotion.cli.locking import lock_command
from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.cli.stages import Stage, preview, respond
from edge_emotion.events import Event
from edge_emotion.outputs.events import print_events, show_events
from edge_emotion.privacy.policy import check_sources
from edge_emotion.settings import DAEMON_SETTINGS, SETTINGS

if TYPE_CHECKING:
    from edge_emotion.api.streaming import Stream


@click.command()
@preview.options
@setting_options(*(name for name in SETTINGS if name not in DAEMON_SETTINGS))
def stream(config: str | None, **flags: Any) -> None:
    """Read emotion live, from a camera and a microphone or from a recording.

    SIGUSR1 pauses it, and SIGUSR2 resumes.

    \b
    edge-emotion stream --camera 0
    edge-emotion stream --camera 0 --preview
    edge-emotion stream --camera 0 --respond
    edge-emotion stream --demo
    edge-emotion stream --input clip.mp4 > events.jsonl
    """
    preview_flags = {name: flags.pop(name) for name in preview.FLAGS}
    settings = respond.checked(settings_from(config, flags), flags)
    check_sources(settings)
    if settings.demo and settings.format == "pretty" and settings.realtime is None:
        settings = replace(settings, realtime=True)  # It is there to be watched.
    with suppress(KeyboardInterrupt):
        from edge_emotion.api.streaming import Stream, open_loop

        stages: list[Stage] = [respond.as_notes] if settings.respond and settings.format == "pretty" else []
        settings, previewer = preview.prepare(settings, **preview_flags)
        stages += [previewer] if previewer else []
        privacy = lock_command(settings, devices=settings.live, speaks=settings.respond)
        loop = open_loop(settings, own_process=True)
        with Stream(loop) as events, obeying_signals(events), ExitStack() as stack:
            shown: Iterator[Event] = chain([privacy, loop.backend_status], events)
            for stage in stages:
                shown = stage(shown, loop)
                if isinstance(shown, Generator):
                    stack.callback(shown.close)
            if any(isinstance(stage, preview.Preview) and stage.screen.on_stdout for stage in stages):
                deque(shown, maxlen=0)  # The preview has the live view in it.
            else:
                (show_events if settings.format == "pretty" else print_events)(shown)


@contextmanager
def obeying_signals(events: "Stream") -> Iterator[None]:
    """Ctrl-C closes the stream. A KeyboardInterrupt would be lost if it came during a finalizer."""
    if not hasattr(signal, "SIGUSR1"):
        yield
        return

    def stop(*_: object) -> None:
        signal.alarm(1)  # Interrupts a write to a reader who has stalled.
        events.close()

    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGUSR1, lambda *_: events.pause())
    signal.signal(signal.SIGUSR2, lambda *_: events.resume())
    try:
        yield
    finally:
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
