"""A reply, with the chain that led to it. docs/replies.md describes each field."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from edge_emotion.events import Result


@dataclass(frozen=True)
class Reply(Result):
    """`emotion`, `event`, `cause` and `goal` are the chain. `time` and `id` are set only in a stream."""

    type: ClassVar[Literal["reply"]] = "reply"
    emotion: str | None
    situation: str | None
    event: str | None
    cause: str | None
    goal: str | None
    intent: str | None
    tone: str
    reply: str | None
    writer: str
    reason: str | None
    echoes: bool
    time: float | None = None
    id: str | None = None
    topic: str | None = None


def without_words(reply: Reply) -> Reply:
    """Leave out all that gives away what the speaker said."""
    told = replace(reply, event=None, cause=None)
    return replace(told, goal=None, intent=None, reply=None) if reply.echoes else told
