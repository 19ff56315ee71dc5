"""Answers aloud what a stream hears."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from edge_emotion.empathy import loudspeaker
from edge_emotion.empathy.replier import Replier
from edge_emotion.empathy.result import Reply, without_words
from edge_emotion.empathy.speech import Voice
from edge_emotion.empathy.turns import Turns
from edge_emotion.errors import DeviceError
from edge_emotion.events import Event, Reading, Status
from edge_emotion.pipeline.loop import Loop
from edge_emotion.pipeline.words import Utterance

ECHO_SECONDS = 0.7
"""It stays deaf for this long after its last sound: the room rings, and the sound system is late."""
BREATH_SECONDS = 1.3
POLL_SECONDS = 0.02
IDLE_SECONDS = 1.0
STOP_SECONDS = 5.0


class Responder:
    """Adds spoken replies to a stream.

    For a live or paced source it works on its own thread, so that no reading waits. An unpaced recording waits for it.
    """

    def __init__(self, loop: Loop, replier: Replier, voice: Voice | None) -> None:
        paced = loop.settings.live or loop.settings.realtime
        self._breath = 0.0 if paced or loop.settings.privacy == "aggregate" else BREATH_SECONDS
        self._loop = loop
        self._replier = replier
        self._voice = voice
        self._turns = Turns(self._breath)
        self._news: deque[Reply | Status] = deque(maxlen=64)
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._ending = self._stopped = self._paused_since_reply = self._mute = False
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="Responder", daemon=True) if paced else None

    def through(self, events: Iterator[Event]) -> Iterator[Event | Reply]:
        """The same events, with the replies among them."""
        self._loop.pipeline.watch_utterances(self._hear)
        self._check_loudspeaker()
        if self._thread:
            self._thread.start()
        try:
            for event in events:
                self._take(event)
                yield event
                if isinstance(event, Reading | Status):
                    yield from self._news_until(event.time)
            if not self._loop.settings.live:  # The last words of a recording still get their reply.
                self._ending = True
                self._wake.set()
                self._thread.join() if self._thread else self._answer()
            yield from self._news_until(math.inf)
        finally:
            self._stopped = True
            self._wake.set()
            if self._thread:
                self._thread.join(STOP_SECONDS)

    def _take(self, event: Event) -> None:
        with self._lock:
            self._turns.take(event)
            if isinstance(event, Status) and event.state == "paused":
                self._turns = Turns(self._breath)
                self._paused_since_reply = True
                self._wake.set()
        if not self._thread:
            self._answer()

    def _hear(self, utterance: Utterance) -> None:
        with self._lock:
            self._turns.hear(utterance, self._loop.time)
        self._wake.set()
        if not self._thread and self._loop.settings.privacy == "aggregate":  # Then no reading comes to prompt it.
            self._answer()

    def _news_until(self, until: float) -> Iterator[Reply | Status]:
        if self._failure:
            raise self._failure
        while self._news and self._news[0].time <= until:  # type: ignore[operator]
            yield self._news.popleft()

    def _work(self) -> None:
        try:
            while not (self._stopped or (self._ending and not self._turns.waiting)):
                self._wake.wait(POLL_SECONDS if self._turns.waiting else IDLE_SECONDS)
                self._wake.clear()
                self._answer()
        except Exception as error:
            self._failure = error

    def _answer(self) -> None:
        with self._lock:
            if self._turns.over(self._loop.time) or self._paused_since_reply:
                self._replier.forget()
            self._paused_since_reply = False
            turn = self._turns.due(math.inf if self._ending else self._loop.time)
        if turn is None:
            return
        reply = replace(self._replier.reply(turn.text, turn.seen), id=turn.id)
        sentences = self._voice.say(reply.reply or "", reply.tone) if self._voice and self._can_try() else iter(())
        first = next(sentences, None)
        if not self._wanted():
            return
        if self._loop.settings.privacy != "aggregate":
            shown = reply if self._loop.settings.transcripts else without_words(reply)
            self._news.append(replace(shown, time=self._loop.time))
        if first is not None:
            self._say(chain([first], sentences))

    def _can_try(self) -> bool:
        """A loudspeaker may be plugged in while the devices are read. For a recording, it is looked for once."""
        return self._loop.settings.live or not self._mute

    def _wanted(self) -> bool:
        return not (self._stopped or self._loop.paused or self._paused_since_reply)

    def _say(self, sentences: Iterator[np.ndarray]) -> None:
        live = self._loop.settings.live
        self._loop.pipeline.set_deaf(live)
        try:
            loudspeaker.play(sentences, self._wanted)
            self._note_loudspeaker(None)
        except DeviceError as error:
            self._note_loudspeaker(error)
        if live:
            time.sleep(ECHO_SECONDS)
            # A loop that has fallen behind has yet to take that sound from the microphone.
            taken = self._loop.pipeline.sound_end
            while self._loop.pipeline.sound_end == taken and self._wanted():
                time.sleep(POLL_SECONDS)
            self._loop.pipeline.set_deaf(False)

    def _check_loudspeaker(self) -> None:
        try:
            if self._voice:
                loudspeaker.check_loudspeaker()
        except DeviceError as error:
            self._note_loudspeaker(error)

    def _note_loudspeaker(self, error: DeviceError | None) -> None:
        if bool(error) != self._mute:
            self._mute = bool(error)
            told = unspoken(error, self._loop) if error else Status(self._loop.time, "reply", "ok", "Speaking again.")
            self._news.append(told)


def unspoken(cause: Exception, loop: Loop) -> Status:
    more = loop.settings.privacy != "aggregate" and not loop.settings.transcripts
    hint = " Add --transcripts to see all of them in the events." * more
    return Status(loop.time, "reply", "unspoken", f"Replies are not spoken. {cause}{hint}")
