"""Builds the `Responder` that the settings ask for. Only then is anything for replies imported."""

from dataclasses import replace
from typing import TYPE_CHECKING

from edge_emotion.errors import EdgeEmotionError, SettingsError
from edge_emotion.perception.words.transcriber import pulled_name
from edge_emotion.runtime.pulled.store import pulled
from edge_emotion.settings import Settings
from edge_emotion.settings.environment import require

if TYPE_CHECKING:
    from edge_emotion.replies.responder import Responder
    from edge_emotion.replies.speaking.playback import Playback
    from edge_emotion.replies.writing.writer import Writer

PAUSE_SECONDS = 1.3
"""How long an unpaced recording waits for more speech. Live, transcription already takes about that long."""


def for_responding(settings: Settings) -> Settings:
    """A stream's settings, with the words turned on if it responds."""
    if not settings.respond:
        return settings
    if settings.mic is False:
        raise SettingsError("respond answers speech, and the microphone is off. Turn it on.")
    return replace(settings, words=True)


def why_words_are_missing(settings: Settings) -> str | None:
    """None if speech can be transcribed. A host that pushes only text needs no transcriber, so this raises nothing."""
    try:
        require("ctranslate2", "words")
        pulled(pulled_name(settings.transcriber), settings.store)
    except EdgeEmotionError as error:
        return f"Speech gets no reply. {error} If your program transcribes it, pass words=False."
    return None


def responder_for(settings: Settings, writer: "Writer | None" = None, host_speaks: bool = False) -> "Responder | None":
    """A stream speaks its replies itself. The host of a `Recognizer` speaks them, and waits for each."""
    if not settings.respond:
        if writer is not None:
            raise SettingsError("writer is for replies. Add respond=True.")
        return None
    from edge_emotion.api.conversation import replier_for
    from edge_emotion.replies.responder import Responder

    if host_speaks:
        if settings.privacy == "aggregate":
            raise SettingsError("A reply is to one person, which privacy mode aggregate forbids. Leave respond out.")
        # The host gets each reply's text, so without `transcripts` the phrases must quote nobody.
        return Responder(replier_for(settings, writer=writer, quoting=settings.transcripts))
    playback = _playback_for(settings)
    if settings.live:
        require("livekit.rtc", "reply")  # Now, and not in the middle of the first reply.
    paced = bool(settings.live or settings.realtime)
    pause_seconds = 0.0 if paced or settings.privacy == "aggregate" else PAUSE_SECONDS
    return Responder(replier_for(settings, writer=writer), playback, paced, pause_seconds)


def _playback_for(settings: Settings) -> "Playback":
    from edge_emotion.api.conversation import shared_voice
    from edge_emotion.replies.speaking.playback import Playback

    try:
        return Playback(settings, shared_voice(settings.voice, settings.store))
    except EdgeEmotionError as error:
        if settings.live or settings.voice:
            raise
        return Playback(settings, error)  # The replies to a recording are of use in writing too.
