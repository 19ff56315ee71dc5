"""The inference loop with spoken replies, for `stream` and the daemon."""

from dataclasses import replace
from typing import cast

from edge_emotion.api.conversation import replier_for, shared_voice
from edge_emotion.errors import EdgeEmotionError, SettingsError
from edge_emotion.events import Event, Status
from edge_emotion.pipeline.loop import Loop
from edge_emotion.replies.responder import Responder
from edge_emotion.replies.result import Reply
from edge_emotion.replies.speaking.speech import Voice
from edge_emotion.replies.writing.writer import Writer
from edge_emotion.settings import Settings


class RespondingLoop(Loop):
    """A `Loop` that answers what it hears. Each reply is also among the events that `step` returns."""

    def __init__(
        self, settings: Settings, own_process: bool = False, patient: bool = False, writer: Writer | None = None
    ) -> None:
        self._writer = writer
        self._source_ended = False
        voice = _voice_for(settings)
        replier = replier_for(settings, writer=writer)
        super().__init__(settings, own_process, patient)
        self._responder = Responder(settings, self.pipeline, replier, voice)

    def step(self) -> list[Event]:
        events = None if self._source_ended else self._feed.step()
        if events is not None:
            return events + _as_events(self._responder.follow(events))
        self._source_ended = True
        finished = self.settings.live or self._responder.finish()
        news = _as_events(self._responder.news())
        return news + self.close() if finished else news

    def pause(self) -> list[Event]:
        """A reply that was made just before the pause comes out before its status."""
        self._responder.interrupt()
        return _as_events(self._responder.news()) + super().pause()

    def reconfigure(self, settings: Settings) -> list[Event]:
        """It reads the phrases file again. With the same settings, the devices and the people stay as they are."""
        voice = _voice_for(settings)
        replier = replier_for(settings, writer=self._writer)
        events = [] if settings == self.settings else super().reconfigure(settings)
        self._responder.close()
        self.pipeline.set_deaf(False)
        self._responder = Responder(settings, self.pipeline, replier, voice)
        self._source_ended = False
        return events

    def close(self) -> list[Event]:
        self._responder.interrupt()
        try:
            return super().close()
        finally:
            self._responder.close()


def for_responding(settings: Settings) -> Settings:
    """Replies need the words, and so the microphone."""
    if settings.mic is False:
        raise SettingsError("respond answers speech, and the microphone is off. Turn it on.")
    return replace(settings, words=True)


def _voice_for(settings: Settings) -> Voice | EdgeEmotionError:
    try:
        return shared_voice(settings.voice, settings.store)
    except EdgeEmotionError as error:
        if settings.live or settings.voice:
            raise
        return error  # The replies to a recording are of use in writing too.


def _as_events(news: list[Reply | Status]) -> list[Event]:
    """`Event` leaves `Reply` out: its `time` may be None, and a program that asks for no replies never gets one."""
    return cast(list[Event], news)
