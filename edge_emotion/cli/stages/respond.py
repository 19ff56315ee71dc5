"""`--respond`, for `stream` and the daemon."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from edge_emotion.errors import SettingsError
from edge_emotion.events import Event, Status
from edge_emotion.outputs.escaping import printable
from edge_emotion.replies.result import Reply
from edge_emotion.settings import REPLY_SETTINGS, Settings

if TYPE_CHECKING:
    from edge_emotion.pipeline.loop import Loop


def checked(settings: Settings, flags: Mapping[str, Any]) -> Settings:
    """The settings with what replies need turned on. A settings file may name phrases that it does not use yet."""
    if not settings.respond:
        if given := [name for name in REPLY_SETTINGS if flags[name] is not None]:
            raise SettingsError(f"--{given[0].replace('_', '-')} is for replies. Add --respond.")
        return settings
    from edge_emotion.api.responding import for_responding

    return for_responding(settings)


def as_notes(events: Iterator[Event], loop: "Loop") -> Iterator[Event]:
    """A stage for the live view, which shows the latest status of each source. A recording's replies stay above it."""
    from rich import get_console

    event: Event | Reply
    for event in events:
        if isinstance(event, Reply):
            note = note_of(event.to_dict())
            if loop.settings.live:
                yield note
            else:
                get_console().print(printable(note.message), markup=False, highlight=False, emoji=False)
        else:
            yield event


def note_of(reply: Mapping[str, Any]) -> Status:
    """A reply, given as its JSON, in the form that the live view shows."""
    said = f'"{reply["reply"]}"' if reply["reply"] else f"{reply['tone']}; --transcripts shows its words"
    reason = f" ({reply['reason']})" if reply["reason"] else ""
    return Status(reply["time"], "replied", "said", f"Reply at {reply['time']:.1f} s{reason}: {said}")
