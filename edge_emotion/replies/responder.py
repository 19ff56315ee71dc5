"""The one driver of replies, for `stream`, the daemon and `Recognizer`: a pipeline's results in, replies out."""

import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from edge_emotion.events import Reply, Status
from edge_emotion.replies.interruption import Interruption
from edge_emotion.replies.own_words import OwnWords
from edge_emotion.replies.replier import Replier
from edge_emotion.replies.turns import TurnTaker
from edge_emotion.results import Listening, PipelineResult, WordsResult

if TYPE_CHECKING:
    from edge_emotion.replies.speaking.playback import Playback

STOP_SECONDS = 3.0
"""Less than the time that systemd gives the daemon to stop."""
MAX_WAITING = 64


class Responder:
    """Decides when a reply is due, has it written, and has it spoken. Its replies go through the privacy filter."""

    def __init__(
        self, replier: Replier, playback: "Playback | None" = None, threaded: bool = False, pause_seconds: float = 0.0
    ) -> None:
        """Without `playback`, the host speaks. If `threaded`, no reading waits for a reply.

        `pause_seconds` is how long to wait for more speech before a reply.
        """
        self._replier = replier
        self._playback = playback
        self._pause_seconds = pause_seconds
        self._turns = TurnTaker(pause_seconds)
        self._time = 0.0
        self._listening = Listening()
        self._interruption = Interruption()
        self._own_words = OwnWords()
        self._output: deque[Reply | Status] = deque(maxlen=MAX_WAITING)
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._answering = False
        self._forgotten = False
        """Whether `forget` was called since the last reply was begun. That reply must not come out."""
        self._closed = False
        self._failure: Exception | None = None
        self._reported_writer_fault: str | None = None
        if playback:
            playback.check()
        self._thread = threading.Thread(target=self._work, name="Responder", daemon=True) if threaded else None

    @property
    def host_speaks(self) -> bool:
        return self._playback is None

    @property
    def busy(self) -> bool:
        """Whether someone waits for a reply, or one is being written or spoken."""
        with self._lock:
            return self._turns.waiting or self._answering or bool(self._playback and self._playback.speaking)

    def take_played(self) -> list[tuple[np.ndarray, int, float]]:
        """What has gone to the loudspeaker since the last call: each block, its sample rate, and its age in seconds."""
        return self._playback.take_played() if self._playback else []

    def stop_speaking(self) -> None:
        """Stop the reply that is being spoken. The conversation goes on."""
        with self._lock:
            self._stop_speech()

    def take(
        self, results: Sequence[PipelineResult], time: float, listening: Listening, ending: bool = False
    ) -> list[Reply | Status]:
        """Take the latest results, and give the replies and statuses that have come since the last call.

        When the sound is `ending`, nobody is waited for.
        """
        said = [(each, self._replier.is_urgent(each.text or "")) for each in self._others_words(results, time)]
        with self._lock:
            self._time = time
            for result in results:
                self._turns.take(result)
            for words, urgent in said:  # After the readings, which show the speaker.
                if self._turns.add_words(words, time, urgent):
                    self._stop_speech()
            self._follow_interruption(listening)
            if ending:
                self._turns.stop_waiting()
            if self._turns.waiting or self._turns.expired(time):
                self._wake.set()
        if self._thread is None:
            self._answer()
        elif self._thread.ident is None:  # Not sooner, so that a source which fails to open leaves no thread behind.
            self._thread.start()
        if self._playback:
            self._output += self._playback.take_statuses()
        if failure := self._failure:
            self._failure = None  # The pipeline must still be able to close.
            raise failure
        return [replace(self._output.popleft(), time=time) for _ in range(len(self._output))]

    def _others_words(self, results: Sequence[PipelineResult], time: float) -> list[WordsResult]:
        """The words among the results, less the device's own."""
        with self._lock:
            self._own_words.expire(time)
            heard = [each for each in results if isinstance(each, WordsResult)]
            kept = [
                self._own_words.remove_from(each.text or "", each.start, each.end) if each.may_be_echo else each.text
                for each in heard
            ]
        return [replace(words, text=text) for words, text in zip(heard, kept, strict=True) if text]

    def _follow_interruption(self, listening: Listening) -> None:
        if self._playback and self._playback.speaking:
            self._interruption.follow(self._time, listening)
            self._playback.hold(self._interruption.holding)
        elif self.host_speaks and listening.talked_over and not self._listening.talked_over:
            message = "Someone is talking over the playback. Stop it, and call stop_speaking()."
            self._output.append(Status(self._time, "reply", "interrupted", message))
            self._replier.note_interruption()
        self._listening = listening

    def _stop_speech(self) -> None:
        if self._playback and self._playback.speaking:
            self._playback.stop()
            self._replier.note_interruption()

    def forget(self) -> None:
        """Stop speaking, and forget the conversation."""
        with self._lock:
            self._turns = TurnTaker(self._pause_seconds)
            self._forgotten = True
            self._own_words = OwnWords()
            if self._playback:
                self._playback.forget()
        self._wake.set()

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        if self._thread and self._thread.is_alive():
            self._thread.join(STOP_SECONDS / 2)
        if self._playback:
            self._playback.forget()
            self._playback.wait(STOP_SECONDS / 2)

    def _work(self) -> None:
        while True:
            self._wake.wait()
            self._wake.clear()
            if self._closed:
                return
            try:
                self._answer()
            except Exception as error:
                self._failure = error

    def _answer(self) -> None:
        """Give the reply that is due now, if any."""
        with self._lock:
            if self._turns.end_conversation_if_over(self._time) or self._forgotten:
                self._replier.forget()
            self._forgotten = False
            turn = self._turns.pop_due_turn(self._time, self._listening.addressed)
            self._answering = turn is not None
            self._interruption = Interruption() if turn else self._interruption
        if turn is None:
            return
        try:
            reply = self._replier.reply(turn.text, turn.seen, turn.person, partial(self._speak, complete=False))
            if self._still_wanted():
                self._output += [*self._writer_status(), replace(reply, id=turn.id)]
            self._speak(reply.reply or "", reply.tone, reply.slow, reusable=not reply.echoes)
            if self._playback and self._thread is None:
                self._playback.wait()
        finally:
            self._answering = False

    def _speak(self, text: str, tone: str, slow: bool, complete: bool = True, reusable: bool = False) -> None:
        with self._lock:
            if not self._still_wanted():
                return
            if complete:
                self._own_words.add(text, self._time)
            if self._playback:
                self._playback.speak(text, tone, slow, complete, reusable)

    def _still_wanted(self) -> bool:
        return not (self._closed or self._forgotten)

    def _writer_status(self) -> list[Status]:
        """A status when the site's writer begins to fail, and one when it works again."""
        fault = self._replier.writer_fault
        if fault == self._reported_writer_fault:
            return []
        self._reported_writer_fault = fault
        return [Status(self._time, "writer", "failed" if fault else "ok", fault or "The writer answers again.")]
