"""Replies, for a host program."""

import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from edge_emotion.api.text import shared_reader
from edge_emotion.errors import InputError, SettingsError
from edge_emotion.events import Reply
from edge_emotion.replies.replier import Replier
from edge_emotion.replies.writing.phrases import load_phrases
from edge_emotion.replies.writing.writer import TimedWriter, Writer
from edge_emotion.settings import REPLY_SETTINGS, SETTINGS, Settings
from edge_emotion.settings.loading import load_settings

if TYPE_CHECKING:
    from edge_emotion.replies.speaking.speech import Voice

_LOG = logging.getLogger("edge_emotion")


def reply(text: str, history: Iterable[str] = (), emotion: str | None = None, **options: Any) -> Reply:
    """Answer one turn. `history` and the options are `Conversation`'s, and `emotion` is that of its `reply`."""
    return Conversation(history, **options).reply(text, emotion)


class Conversation:
    """Answers one turn after another, and does not repeat itself. Use it from one thread at a time.

    `history` is the turns so far, the oldest first: they alternate, and the last is the listener's. `phrases` is a
    TOML file, and `crisis_message` is said at talk of self-harm or an emergency. `writer` is a function that takes a
    `Turn` and returns or yields the reply, or returns None to leave it to the phrases. Any setting is a keyword.
    """

    def __init__(
        self,
        history: Iterable[str] = (),
        *,
        phrases: str | os.PathLike[str] | None = None,
        crisis_message: str | None = None,
        config: str | os.PathLike[str] | None = None,
        writer: Writer | None = None,
        **settings: Any,
    ) -> None:
        for name, value in (("phrases", phrases), ("crisis_message", crisis_message)):
            if value is not None:
                settings[name] = value
        self._replier = replier_for(load_settings(config, **settings), history, writer)
        self._logged_fault: str | None = None

    def reply(self, text: str, emotion: str | None = None) -> Reply:
        """`emotion` is the label that the face or the voice showed, if any."""
        answer = self._replier.reply(text, emotion)
        fault = self._replier.writer_fault
        if fault and fault != self._logged_fault:
            _LOG.warning(fault)
        self._logged_fault = fault
        return answer

    def forget(self) -> None:
        """Wipe the turns, for the next person. They still get other phrases than the last one did."""
        self._replier.forget()


def synthesize(
    reply: Reply, *, config: str | os.PathLike[str] | None = None, **settings: Any
) -> tuple[np.ndarray, int]:
    """The reply as speech in its tone: mono float32 samples, and their rate. It opens no device.

        sounddevice.play(*edge_emotion.synthesize(edge_emotion.reply("I got the job!")), blocking=True)

    It needs the `reply` extra, and `models pull speech` or the `voice` setting. The voice is loaded once and kept.
    """
    from edge_emotion.replies.speaking.speech import SAMPLE_RATE
    from edge_emotion.replies.speaking.tones import TONES

    if not isinstance(reply, Reply) or reply.tone not in TONES:
        raise InputError(f"synthesize takes a Reply in one of the tones {', '.join(TONES)}. Give it one from reply().")
    if not reply.reply:
        raise InputError("This reply's text was left out, as it gives away what was said. Turn `transcripts` on.")
    chosen = load_settings(config, **settings)
    sentences = shared_voice(chosen.voice, chosen.store).synthesize(reply.reply, reply.tone, reply.slow)
    return np.concatenate([np.zeros(0, np.float32), *sentences]), SAMPLE_RATE


@lru_cache(maxsize=1)
def shared_voice(file: str | None, store: str | None) -> "Voice":
    from edge_emotion.replies.speaking.speech import Voice, find_voice

    return Voice(find_voice(file, store))


def replier_for(
    settings: Settings, history: Iterable[str] = (), writer: Writer | None = None, quoting: bool = True
) -> Replier:
    """A replier with the phrases that the settings name, and with the host's writer or else their server."""
    phrases = load_phrases(settings.phrases, settings.crisis_message)
    if settings.privacy == "aggregate" and (writer or settings.writer_socket):
        raise SettingsError("A writer sees what was said, which privacy mode aggregate forbids. Choose one of the two.")
    timed = None if writer is None else TimedWriter(writer, settings.writer_seconds)
    if writer is None and settings.writer_socket:
        from edge_emotion.replies.writing.chat_server import ChatServer

        server = ChatServer(settings.writer_socket, settings.writer_model, phrases.instructions)
        timed = TimedWriter(server, settings.writer_seconds, server.cancel)
    # Conversations that differ only in their phrases or their writer share one text model.
    defaults: dict[str, Any] = {name: SETTINGS[name].default for name in REPLY_SETTINGS}
    return Replier(shared_reader(replace(settings, **defaults)), phrases, history, timed, quoting)
