"""`--respond`, for `stream` and the daemon."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import click

from edge_emotion.empathy.result import Reply
from edge_emotion.events import Event, Status
from edge_emotion.outputs.escaping import printable
from edge_emotion.settings import REPLY_SETTINGS, Settings

if TYPE_CHECKING:
    from edge_emotion.pipeline.loop import Loop


def checked(settings: Settings, flags: Mapping[str, Any]) -> Settings:
    """The settings with what replies need turned on. A settings file may name phrases that it does not use yet."""
    if not settings.respond:
        if given := [name for name in REPLY_SETTINGS if flags[name] is not None]:
            raise click.UsageError(f"--{given[0].replace('_', '-')} is for replies. Add --respond.")
        return settings
    if settings.mic is False:
        raise click.UsageError("--respond answers speech, and the microphone is off. Turn it on.")
    from edge_emotion.api.responding import for_responding

    return for_responding(settings)


def as_notes(events: Iterator[Event], loop: "Loop") -> Iterator[Event]:
    """A stage for the live view, which shows the latest status of each source. A recording's replies stay above it."""
    from rich import get_console

    event: Event | Reply
    for event in events:
        if isinstance(event, Reply):
            said = f'"{event.reply}"' if event.reply else f"{event.tone}; --transcripts shows its words"
            note = f"Reply at {event.time:.1f} s: {said}"
            if loop.settings.live:
                yield Status(event.time or 0.0, "replied", "said", note)
            else:
                get_console().print(printable(note), markup=False, highlight=False, emoji=False)
        else:
            yield event
