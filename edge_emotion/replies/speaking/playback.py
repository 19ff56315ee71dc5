"""Speaks a stream's replies on a thread of its own, sentence by sentence as they are written."""

import queue
import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from time import monotonic

import numpy as np

from edge_emotion.errors import DeviceError, EdgeEmotionError
from edge_emotion.events import Status
from edge_emotion.replies.speaking.loudspeaker import Controls, Loudspeaker
from edge_emotion.replies.speaking.speech import Voice
from edge_emotion.settings import Settings

MAX_PLAYED_BLOCKS = 200
MAX_STATUSES = 16


@dataclass(repr=False)
class _Speech:
    """One reply, from its first sentence until it has been heard."""

    tone: str
    slow: bool
    reusable: bool
    text: str = ""
    complete: bool = False
    parts: "queue.SimpleQueue[str | None]" = field(default_factory=queue.SimpleQueue)
    """What is still to be synthesized. None ends it."""
    controls: Controls = field(default_factory=Controls)


class Playback:
    """Speaks one reply at a time. Gives a status when replies stop being spoken, and one when they are again."""

    def __init__(self, settings: Settings, voice: Voice | EdgeEmotionError) -> None:
        """In the place of a voice, it takes the error that says why there is none, and speaks nothing."""
        self._settings = settings
        self._voice = voice
        self._loudspeaker = Loudspeaker(settings.loudspeaker, lambda *block: self._played.append(block))
        self._speech: _Speech | None = None
        self._thread: threading.Thread | None = None
        self._statuses: deque[Status] = deque(maxlen=MAX_STATUSES)
        self._failing = False
        self._played: deque[tuple[np.ndarray, int, float]] = deque(maxlen=MAX_PLAYED_BLOCKS)

    def check(self) -> None:
        """See whether replies can be spoken."""
        if not isinstance(self._voice, Voice):
            self._report(self._voice)
            return
        try:
            self._loudspeaker.check()
        except DeviceError as error:
            self._report(error)

    def speak(self, text: str, tone: str, slow: bool, complete: bool = True, reusable: bool = False) -> None:
        """Return at once. A text that goes on from an incomplete one is added to it, and any other takes its place.

        The sound of a `reusable` text, which tells nothing of anyone, is kept for the next time.
        """
        # A loudspeaker may come back while the stream runs. An unpaced recording looks for it only once.
        paced = self._settings.live or self._settings.realtime
        if not isinstance(self._voice, Voice) or (self._failing and not paced):
            return
        speech = self._speech
        if speech is None or speech.complete or not text.startswith(speech.text):
            self.stop()
            speech = self._speech = _Speech(tone, slow, reusable)
            arguments = (self._voice, speech, self._thread)
            self._thread = threading.Thread(target=self._play, args=arguments, name="Playback", daemon=True)
            self._thread.start()
        speech.parts.put(text[len(speech.text) :])
        speech.text = text
        speech.complete = complete
        if complete:
            speech.parts.put(None)

    @property
    def speaking(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def hold(self, held: bool) -> None:
        """Fall silent, or go on from the start of the sentence."""
        if speech := self._speech:
            speech.controls.held = held

    def stop(self) -> None:
        """Stop the reply that is being spoken, with all that is still to be written of it."""
        if speech := self._speech:
            speech.controls.stopped = True
            speech.parts.put(None)

    def forget(self) -> None:
        self.stop()
        self._speech = None
        self._played.clear()

    def wait(self, seconds: float | None = None) -> None:
        if self._thread:
            self._thread.join(seconds)

    def take_statuses(self) -> list[Status]:
        return [self._statuses.popleft() for _ in range(len(self._statuses))]

    def take_played(self) -> list[tuple[np.ndarray, int, float]]:
        """Each block since the last call, with its sample rate and its age. A recording cannot hear them."""
        blocks = [self._played.popleft() for _ in range(len(self._played))]
        now = monotonic()
        return [(block, rate, now - time) for block, rate, time in blocks] if self._settings.live else []

    def _play(self, voice: Voice, speech: _Speech, previous: threading.Thread | None) -> None:
        if previous:
            previous.join()
        if speech.controls.stopped:
            return
        try:
            self._loudspeaker.play(_synthesized(voice, speech), speech.controls)
        except DeviceError as error:
            self._report(error)
        else:
            self._report(None)

    def _report(self, fault: EdgeEmotionError | None) -> None:
        if bool(fault) == self._failing:
            return
        self._failing = bool(fault)
        if fault is None:
            self._statuses.append(Status(0.0, "reply", "ok", "Speaking again."))
            return
        message = f"Replies are not spoken. {fault}"
        if self._settings.privacy != "aggregate" and not self._settings.transcripts:
            message += " Add --transcripts to see all of them in the events."
        self._statuses.append(Status(0.0, "reply", "unspoken", message))


def _synthesized(voice: Voice, speech: _Speech) -> Iterator[np.ndarray]:
    while (part := speech.parts.get()) is not None and not speech.controls.stopped:
        if any(map(str.isalnum, part)):
            yield from voice.synthesize(part.strip(), speech.tone, speech.slow, speech.reusable)
