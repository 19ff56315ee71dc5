"""A conversation with whoever a pipeline hears: their turns in, replies out."""

import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from edge_emotion.events import Event, Status
from edge_emotion.pipeline.words import Utterance
from edge_emotion.replies.replier import Replier
from edge_emotion.replies.result import Reply
from edge_emotion.replies.turns import Turns


class Dialogue:
    """Takes a pipeline's events and utterances on one thread, and gives replies on that or on one other."""

    def __init__(self, replier: Replier, breath_seconds: float = 0.0) -> None:
        self._replier = replier
        self._breath_seconds = breath_seconds
        self._turns = Turns(breath_seconds)
        self._heard: deque[tuple[Utterance, bool]] = deque()
        self._lock = threading.Lock()
        self._reported_fault: str | None = None
        self.interrupted = False
        """Whether `interrupt` was called since the last reply was begun. That reply must not come out."""

    @property
    def waiting(self) -> bool:
        """Whether someone has spoken and has had no reply yet."""
        return self._turns.waiting

    def take(self, events: Iterable[Event], time: float) -> None:
        with self._lock:
            for event in events:
                self._turns.take(event)
            while self._heard:
                utterance, urgent = self._heard.popleft()
                self._turns.hear(utterance, time, urgent)

    def hear(self, utterance: Utterance) -> None:
        """For `Pipeline.watch_utterances`. It takes effect with the next events, which show the speaker."""
        self._heard.append((utterance, self._replier.is_urgent(utterance.text)))

    def interrupt(self) -> None:
        """Drop what waits for a reply. The next call of `reply_due` forgets the rest of the conversation."""
        with self._lock:
            self._turns = Turns(self._breath_seconds)
            self._heard.clear()
            self.interrupted = True

    def reply_due(self, time: float, ending: bool = False) -> Reply | None:
        """The reply that is due at this time, if any. When the sound is `ending`, nobody is waited for."""
        with self._lock:
            if self._turns.over(time) or self.interrupted:
                self._replier.forget()
            self.interrupted = False
            turn = self._turns.due(time, ending)
        if turn is None:
            return None
        return replace(self._replier.reply(turn.text, turn.seen, turn.person), time=time, id=turn.id)

    def writer_news(self, time: float) -> list[Status]:
        """A status when the site's writer begins to fail, and one when it works again."""
        fault = self._replier.writer_fault
        if fault == self._reported_fault:
            return []
        self._reported_fault = fault
        return [Status(time, "writer", "failed" if fault else "ok", fault or "The writer answers again.")]
