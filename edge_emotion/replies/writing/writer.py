"""A site's own writer of replies, and what keeps its failures from the person who waits."""

import inspect
import logging
import re
import threading
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from edge_emotion.errors import EdgeEmotionError, SettingsError
from edge_emotion.events import Channel, TextReading
from edge_emotion.replies.writing.checks import MAX_CHARACTERS

_LOG = logging.getLogger("edge_emotion")


@dataclass(frozen=True, repr=False)
class Turn:
    """What a writer is given. It has no repr, so that the words cannot end up in a log by accident.

    For example:

        def writer(turn: edge_emotion.Turn) -> str | None:
            return "We close at six." if "close" in turn.text else None
    """

    text: str
    history: tuple[str, ...]
    """The turns before it, oldest first. They alternate, and the last is the device's."""
    emotion: str | None
    """The label that the reply is for, from all the channels."""
    seen: str | None
    """The label that the face or the voice clearly showed, or that the host gave as `emotion`."""
    face: Channel | None
    voice: Channel | None
    """Those two are None outside a stream or a `Recognizer`, and when nothing was seen or heard."""
    words: TextReading
    tone: str
    """The tone in which the reply will be spoken."""
    fallback: str
    """What the phrases would say."""


Writer = Callable[[Turn], str | None]
"""Returns the reply, or None to leave the turn to the phrases."""


class WriterError(EdgeEmotionError):
    """A writer gave no reply. The message never quotes a turn, as it goes into a status."""


class TimedWriter:
    """Calls a writer on a thread of its own, and gives up on it after `seconds`."""

    def __init__(self, writer: Writer, seconds: float) -> None:
        if not callable(writer) or inspect.iscoroutinefunction(writer):
            raise SettingsError(
                f"writer must be a plain function that takes a Turn, not {writer!r:.80}. For a server, give"
                " writer_socket."
            )
        self._writer = writer
        self._seconds = seconds
        self._thread: threading.Thread | None = None

    def write(self, turn: Turn) -> str | None:
        """The reply, fit to be shown and spoken, or None if the writer declines. Raises `WriterError`."""
        # A thread cannot be stopped. One at a time, so that a writer which hangs does not pile them up.
        if self._thread and self._thread.is_alive():
            raise WriterError("It is still at work on an earlier turn.")
        outcome: list[object] = []
        self._thread = threading.Thread(target=self._call, args=(turn, outcome), name="Writer", daemon=True)
        self._thread.start()
        self._thread.join(self._seconds)
        if self._thread.is_alive():
            raise too_slow(self._seconds)
        (written,) = outcome
        if isinstance(written, WriterError):
            raise written
        if written is None:
            return None
        if not isinstance(written, str):
            raise WriterError(f"It returned {type(written).__name__}. Return a str, or None.")
        return _speakable(written)

    def _call(self, turn: Turn, outcome: list[object]) -> None:
        try:
            outcome.append(self._writer(turn))
        except WriterError as error:
            outcome.append(error)
        except BaseException as error:
            _LOG.exception("The writer of replies raised an error.")
            outcome.append(WriterError(f"It raised {type(error).__name__}."))


def too_slow(seconds: float) -> WriterError:
    return WriterError(f"It took over {seconds:g} s. Use a faster one, or raise writer_seconds.")


def whole_sentences(text: str) -> str:
    """A text that was cut off, up to the end of its last sentence. Empty if it has none."""
    found = re.match(r".*[.!?](?=\s|$)", text, re.DOTALL)
    return found[0] if found else ""


def _speakable(written: str) -> str:
    """One line, with no control characters, and no longer than a phrase may be."""
    start = written[: 10 * MAX_CHARACTERS]
    text = " ".join("".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in start).split())
    if len(text) > MAX_CHARACTERS:
        text = whole_sentences(text[:MAX_CHARACTERS]) or text[:MAX_CHARACTERS].rsplit(" ", 1)[0]
    if not any(map(str.isalnum, text)):
        raise WriterError("It wrote no words.")
    return text
