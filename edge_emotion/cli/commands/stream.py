"""`edge-emotion stream`"""

import signal
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from edge_emotion.cli.locking import lock_command
from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.cli.preview import prepare_preview, preview_option
from edge_emotion.cli.reply_options import with_reply_settings
from edge_emotion.events import Event
from edge_emotion.outputs.events import print_events, show_events, with_replies_as_notes
from edge_emotion.privacy.policy import check_sources
from edge_emotion.settings import DAEMON_SETTINGS, SETTINGS

if TYPE_CHECKING:
    from edge_emotion.api.streaming import Stream

CLOSE_SECONDS = 5
"""After Ctrl-C, the step that is under way and the closing of the devices get this long."""
LAST_WRITE_SECONDS = 1
"""After that, a reader who has stalled gets this long to take the last events."""


@click.command()
@preview_option
@setting_options(*(name for name in SETTINGS if name not in DAEMON_SETTINGS))
def stream(config: str | None, preview: str | None, **flags: Any) -> None:
    """Read emotion live, from a camera and a microphone or from a recording.

    SIGUSR1 pauses it, and SIGUSR2 resumes.

    \b
    edge-emotion stream --camera 0
    edge-emotion stream --camera 0 --preview
    edge-emotion stream --camera 0 --respond
    edge-emotion stream --demo
    edge-emotion stream --input clip.mp4 > events.jsonl
    """
    settings = with_reply_settings(settings_from(config, flags), flags)
    check_sources(settings)
    if settings.demo and settings.format == "pretty" and settings.realtime is None:
        settings = replace(settings, realtime=True)  # It is there to be watched.
    with suppress(KeyboardInterrupt):
        from edge_emotion.api.streaming import Stream, open_loop

        settings, previewer = prepare_preview(settings, preview)
        privacy = lock_command(settings, devices=settings.live, speaks=settings.respond)
        loop = open_loop(settings, own_process=True, viewfinder=previewer.viewfinder if previewer else None)
        with Stream(loop) as events, obeying_signals(events, lambda: loop.ended), ExitStack() as stack:
            shown: Iterator[Event] = chain([privacy, loop.backend_status], events)
            if settings.format == "pretty":
                shown = with_replies_as_notes(shown, settings.live)
            if previewer:
                shown = stack.enter_context(closing(previewer.show(shown, lambda: loop.paused)))
            if previewer and previewer.screen.on_stdout:
                deque(shown, maxlen=0)  # The preview has the live view in it.
            else:
                (show_events if settings.format == "pretty" else print_events)(shown)


@contextmanager
def obeying_signals(events: "Stream", has_ended: Callable[[], bool]) -> Iterator[None]:
    """Ctrl-C and SIGTERM close the stream, which then gives its last events.

    A KeyboardInterrupt would lose those, and would itself be lost if it came during a finalizer.
    """
    if not hasattr(signal, "SIGUSR1"):
        yield
        return

    def stop(*_: object) -> None:
        signal.alarm(CLOSE_SECONDS)
        events.close()  # If the signal came during a step, the stream closes when that step ends.
        if has_ended():
            signal.alarm(LAST_WRITE_SECONDS)

    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGUSR1, lambda *_: events.pause())
    signal.signal(signal.SIGUSR2, lambda *_: events.resume())
    try:
        yield
    finally:
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
