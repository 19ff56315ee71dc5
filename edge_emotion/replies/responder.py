"""Answers aloud what a stream hears."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from edge_emotion.errors import DeviceError, EdgeEmotionError
from edge_emotion.events import Event, Status
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.replies.dialogue import Dialogue
from edge_emotion.replies.replier import Replier
from edge_emotion.replies.result import Reply, without_words
from edge_emotion.replies.speaking.loudspeaker import Loudspeaker
from edge_emotion.replies.speaking.speech import Voice
from edge_emotion.settings import Settings

ECHO_SECONDS = 0.7
"""It stays deaf for this long after its last sound: the room rings, and the sound system is late."""
BREATH_SECONDS = 1.3
POLL_SECONDS = 0.02
IDLE_SECONDS = 1.0
STOP_SECONDS = 3.0
"""Less than the time that systemd gives the daemon to stop."""


class Responder:
    """Speaks the replies to what one pipeline hears.

    For a live or paced source it works on its own thread, so that no reading waits. An unpaced recording waits for it.
    """

    def __init__(
        self, settings: Settings, pipeline: Pipeline, replier: Replier, voice: Voice | EdgeEmotionError
    ) -> None:
        """In the place of a voice, it takes the error that says why there is none, and answers in writing."""
        paced = settings.live or settings.realtime
        self._settings = settings
        self._pipeline = pipeline
        self._dialogue = Dialogue(replier, 0.0 if paced or settings.privacy == "aggregate" else BREATH_SECONDS)
        self._voice = voice if isinstance(voice, Voice) else None
        self._loudspeaker = Loudspeaker(settings.loudspeaker)
        self._news: deque[Reply | Status] = deque(maxlen=64)
        self._wake = threading.Event()
        self._ending = False
        self._stopped = False
        self._mute = False
        self._failure: Exception | None = None
        self._note_speech(self._loudspeaker_fault() if isinstance(voice, Voice) else voice)
        pipeline.watch_utterances(self._dialogue.hear)
        self._thread = threading.Thread(target=self._work, name="Responder", daemon=True) if paced else None
        if self._thread:
            self._thread.start()

    def follow(self, events: list[Event]) -> list[Reply | Status]:
        """Take the events of one step. Returns the replies and statuses that have come since the last."""
        self._dialogue.take(events, self._pipeline.time)
        if not self._thread:
            self._answer()
        elif self._dialogue.waiting:
            self._wake.set()
        return self.news()

    def news(self) -> list[Reply | Status]:
        if self._failure:
            raise self._failure
        return [replace(self._news.popleft(), time=self._pipeline.time) for _ in range(len(self._news))]

    def finish(self) -> bool:
        """The recording has ended, and its last words still get their reply. Call this until it returns True."""
        self._ending = True
        if not self._thread:
            self._answer()
            return True
        self._wake.set()
        self._thread.join(POLL_SECONDS)
        return not self._thread.is_alive()

    def interrupt(self) -> None:
        """Stop speaking, and forget the conversation."""
        self._dialogue.interrupt()
        self._wake.set()

    def close(self) -> None:
        self._stopped = True
        self._wake.set()
        self._pipeline.watch_utterances(None)
        if self._thread:
            self._thread.join(STOP_SECONDS)

    def _work(self) -> None:
        try:
            while not (self._stopped or (self._ending and not self._dialogue.waiting)):
                self._wake.wait(POLL_SECONDS if self._dialogue.waiting else IDLE_SECONDS)
                self._wake.clear()
                self._answer()
        except Exception as error:
            self._failure = error

    def _answer(self) -> None:
        reply = self._dialogue.reply_due(self._pipeline.time, self._ending)
        if reply is None or not self._wanted():
            return
        self._news += self._dialogue.writer_news(self._pipeline.time)
        if self._settings.privacy != "aggregate":
            self._news.append(reply if self._settings.transcripts else without_words(reply))
        # A loudspeaker may come back while the stream runs. An unpaced recording looks for it only once.
        if self._voice and (self._thread or not self._mute):
            self._say(self._voice.say(reply.reply or "", reply.tone))

    def _wanted(self) -> bool:
        return not (self._stopped or self._dialogue.interrupted)

    def _say(self, sentences: Iterator[np.ndarray]) -> None:
        self._pipeline.set_deaf(self._settings.live)
        try:
            self._loudspeaker.play(sentences, self._wanted)
            self._note_speech(None)
        except DeviceError as error:
            self._note_speech(error)
        finally:
            if self._settings.live:
                self._wait_out_echo()
                self._pipeline.set_deaf(False)

    def _wait_out_echo(self) -> None:
        if not self._stopped:
            time.sleep(ECHO_SECONDS)
        # A loop that has fallen behind has yet to take that sound from the microphone.
        taken = self._pipeline.sound_end
        while self._pipeline.sound_end == taken and self._wanted():
            time.sleep(POLL_SECONDS)

    def _loudspeaker_fault(self) -> DeviceError | None:
        try:
            self._loudspeaker.check()
        except DeviceError as error:
            return error
        return None

    def _note_speech(self, fault: EdgeEmotionError | None) -> None:
        """Give a status when replies stop being spoken, and one when they are spoken again."""
        if bool(fault) == self._mute:
            return
        self._mute = bool(fault)
        message = "Speaking again."
        if fault:
            message = f"Replies are not spoken. {fault}"
            if self._settings.privacy != "aggregate" and not self._settings.transcripts:
                message += " Add --transcripts to see all of them in the events."
        self._news.append(Status(self._pipeline.time, "reply", "unspoken" if fault else "ok", message))
