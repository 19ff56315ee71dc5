"""`edge-emotion stream --respond`"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from edge_emotion.cli.stages import Stage
from edge_emotion.empathy.result import Reply
from edge_emotion.errors import EdgeEmotionError
from edge_emotion.events import Event, Status
from edge_emotion.outputs.escaping import printable
from edge_emotion.settings import Settings

if TYPE_CHECKING:
    from edge_emotion.pipeline.loop import Loop

FLAGS = ()


def prepare(settings: Settings) -> tuple[Settings, Stage | None]:
    if not settings.respond:
        return settings, None
    if settings.mic is False:
        raise click.UsageError("--respond answers speech, and the microphone is off. Turn it on.")
    from edge_emotion.empathy.phrases import load_phrases
    from edge_emotion.empathy.replier import Replier
    from edge_emotion.empathy.responder import Responder, unspoken
    from edge_emotion.empathy.speech import Voice, find_voice

    phrases = load_phrases(settings.phrases, settings.crisis_message)
    voice = None
    no_voice = None
    try:
        voice = Voice(find_voice(settings.voice, settings.store))
    except EdgeEmotionError as error:
        if settings.live or settings.voice:
            raise
        no_voice = error  # The replies to a recording are of use in writing too.

    def stage(events: Iterator[Event], loop: "Loop") -> Iterator[Any]:
        if no_voice:
            yield unspoken(no_voice, loop)
        answered = Responder(loop, Replier(loop.settings, phrases), voice).through(events)
        yield from _as_notes(answered, keep=not settings.live) if settings.format == "pretty" else answered

    return replace(settings, words=True), stage


def _as_notes(events: Iterable[Event | Reply], keep: bool) -> Iterator[Event]:
    """The live view shows the latest status of each source. With `keep`, each reply also stays above it."""
    from rich import get_console

    for event in events:
        if isinstance(event, Reply):
            said = f'"{event.reply}"' if event.reply else f"{event.tone}; --transcripts shows its words"
            note = f"Reply at {event.time:.1f} s: {said}"
            if keep:
                get_console().print(printable(note), markup=False, highlight=False, emoji=False)
            else:
                yield Status(event.time or 0.0, "replied", "said", note)
        else:
            yield event
