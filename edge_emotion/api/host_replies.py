"""Replies for a `Recognizer`, whose host speaks them."""

from dataclasses import replace
from typing import cast

from edge_emotion.api.conversation import replier_for
from edge_emotion.errors import SettingsError
from edge_emotion.events import Event
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.replies.dialogue import Dialogue
from edge_emotion.replies.writing.writer import Writer
from edge_emotion.settings import Settings


class HostReplies:
    """Answers what one pipeline hears or is told, on the caller's thread.

    The host needs each reply's text. So without `transcripts` it is kept, and the phrases say nobody's words back.
    """

    def __init__(self, settings: Settings, pipeline: Pipeline, writer: Writer | None) -> None:
        if settings.privacy == "aggregate":
            raise SettingsError("A reply is to one person, which privacy mode aggregate forbids. Leave respond out.")
        self._pipeline = pipeline
        self._transcripts = settings.transcripts
        self._dialogue = Dialogue(replier_for(settings, writer=writer, quoting=settings.transcripts))
        pipeline.watch_utterances(self._dialogue.hear)

    def follow(self, events: list[Event], ending: bool) -> list[Event]:
        """Take the latest events, and give the reply that is due, after any status of the writer."""
        time = self._pipeline.time
        self._dialogue.take(events, time)
        reply = self._dialogue.reply_due(time, ending)
        if reply is None:
            return []
        told = reply if self._transcripts else replace(reply, event=None, cause=None)
        return [*self._dialogue.writer_news(time), cast(Event, told)]

    def forget(self) -> None:
        self._dialogue.interrupt()
