"""Speaks a stream's replies, and tells when the microphone may have heard them."""

import math
from collections.abc import Callable
from time import monotonic

from edge_emotion.errors import DeviceError, EdgeEmotionError
from edge_emotion.events import Reply, Status
from edge_emotion.replies.speaking.loudspeaker import Loudspeaker
from edge_emotion.replies.speaking.speech import Voice
from edge_emotion.settings import Settings

ECHO_SECONDS = 0.7
"""The microphone stays muted for this long after the last sound: the room rings, and the sound system is late."""


class Playback:
    """Gives a status when replies stop being spoken, and one when they are spoken again."""

    def __init__(self, settings: Settings, voice: Voice | EdgeEmotionError) -> None:
        """In the place of a voice, it takes the error that says why there is none, and speaks nothing."""
        self._settings = settings
        self._voice = voice
        self._loudspeaker = Loudspeaker(settings.loudspeaker)
        self._failing = False
        self._audible_until = -math.inf
        self._last_asked = monotonic()

    def check(self) -> list[Status]:
        """See whether replies can be spoken."""
        if not isinstance(self._voice, Voice):
            return self._status(self._voice)
        try:
            self._loudspeaker.check()
        except DeviceError as error:
            return self._status(error)
        return []

    def speak(self, reply: Reply, still_wanted: Callable[[], bool]) -> list[Status]:
        """Return when the reply has been spoken, or is no longer wanted."""
        # A loudspeaker may come back while the stream runs. An unpaced recording looks for it only once.
        paced = self._settings.live or self._settings.realtime
        if not isinstance(self._voice, Voice) or (self._failing and not paced):
            return []
        self._audible_until = math.inf
        try:
            self._loudspeaker.play(self._voice.synthesize(reply.reply or "", reply.tone, reply.slow), still_wanted)
        except DeviceError as error:
            return self._status(error)
        finally:
            self._audible_until = monotonic() + ECHO_SECONDS
        return self._status(None)

    def was_audible(self) -> bool:
        """Whether a microphone may have heard a reply since the last call. A recording never has."""
        since = self._last_asked
        self._last_asked = monotonic()
        return self._settings.live and since < self._audible_until

    def _status(self, fault: EdgeEmotionError | None) -> list[Status]:
        if bool(fault) == self._failing:
            return []
        self._failing = bool(fault)
        if fault is None:
            return [Status(0.0, "reply", "ok", "Speaking again.")]
        message = f"Replies are not spoken. {fault}"
        if self._settings.privacy != "aggregate" and not self._settings.transcripts:
            message += " Add --transcripts to see all of them in the events."
        return [Status(0.0, "reply", "unspoken", message)]
