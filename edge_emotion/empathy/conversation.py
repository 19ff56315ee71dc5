"""Replies, for a host program."""

import os
from collections.abc import Iterable
from typing import Any

from edge_emotion.empathy.phrases import load_phrases
from edge_emotion.empathy.replier import Replier
from edge_emotion.empathy.result import Reply
from edge_emotion.settings.loading import load_settings


def reply(text: str, history: Iterable[str] = (), emotion: str | None = None, **options: Any) -> Reply:
    """Answer one turn. `history` and the options are `Conversation`'s, and `emotion` is that of its `reply`."""
    return Conversation(history, **options).reply(text, emotion)


class Conversation(Replier):
    """Answers one turn after another, and does not repeat itself. Use it from one thread at a time.

    `history` is the turns so far, the oldest first: they alternate, and the last is the listener's. `phrases` is a
    TOML file, and `crisis_message` is said at talk of self-harm or an emergency. Any setting is a keyword.
    """

    def __init__(
        self,
        history: Iterable[str] = (),
        *,
        phrases: str | os.PathLike[str] | None = None,
        crisis_message: str | None = None,
        config: str | os.PathLike[str] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(load_settings(config, **settings), load_phrases(phrases, crisis_message), history)
