"""A site's own writer of replies, and what keeps its failures from the person who waits."""

import inspect
import logging
import math
import threading
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field

from edge_emotion.errors import EdgeEmotionError, SettingsError
from edge_emotion.events import Channel, TextReading
from edge_emotion.replies.writing.speakable import closes_unopened_thinking, speakable, whole_sentences

MAX_WRITTEN_CHARACTERS = 5000
POLL_SECONDS = 0.02
END_SECONDS = 0.25
"""How long a writer that was given up may take to end."""
FIRST_HOLD_SECONDS = 0.5
"""Until one whole reply has shown whether the writer thinks aloud. Then it is not held at all, or to its end."""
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


Writer = Callable[[Turn], str | Iterator[str] | None]
"""Returns the reply, or yields it piece by piece, or returns None to leave the turn to the phrases."""


class WriterError(EdgeEmotionError):
    """A writer gave no reply. The message never quotes a turn, as it goes into a status."""


class CutOffError(WriterError):
    """A writer was stopped by its limit of tokens. That is no fault once it has written a whole sentence."""


class TimedWriter:
    """Calls a writer on a thread of its own, and gives up on it when a sentence takes longer than `seconds`."""

    def __init__(self, writer: Writer, seconds: float, cancel: Callable[[], None] = lambda: None) -> None:
        """`cancel` makes a call of the writer end soon, if there is a way."""
        if not callable(writer) or inspect.iscoroutinefunction(writer) or inspect.isasyncgenfunction(writer):
            raise SettingsError(
                f"writer must be a plain function that takes a Turn, not {writer!r:.80}. For a server, give"
                " writer_socket."
            )
        self._writer = writer
        self._seconds = seconds
        self._cancel = cancel
        self._thread: threading.Thread | None = None
        self._hold_seconds = FIRST_HOLD_SECONDS
        """How long a first sentence is held back, in case a closing tag shows that it was thinking."""
        self.fault: str | None = None
        """Why the last call failed, if it did. It may still have given its first sentences."""

    def write(self, turn: Turn, on_sentences: Callable[[str], None] = lambda text: None) -> str | None:
        """The reply, fit to be shown and spoken, or None if the writer declines or fails before a whole sentence.

        While it is written, `on_sentences` is called with its whole sentences so far.
        """
        self.fault = None
        # A thread cannot be stopped. One at a time, so that a writer which hangs does not pile them up.
        if self._thread:
            self._cancel()
            self._thread.join(min(self._seconds, END_SECONDS))
            if self._thread.is_alive():
                self.fault = "It is still at work on an earlier turn."
                return None
        progress = _Progress()
        self._thread = threading.Thread(target=self._call, args=(turn, progress), name="Writer", daemon=True)
        self._thread.start()
        try:
            self._follow(progress, on_sentences)
        finally:
            progress.abandoned = True
            self._cancel()
        return self._result(progress)

    def _follow(self, progress: "_Progress", on_sentences: Callable[[str], None]) -> None:
        """Return when the writer has ended, or has taken too long."""
        deadline = time.monotonic() + self._seconds
        hold_until = math.inf
        whole = given = ""
        while not progress.ended.wait(POLL_SECONDS):
            now = time.monotonic()
            latest = whole_sentences(speakable(progress.text), more_to_come=True)
            if not whole.startswith(latest):
                whole = latest
                deadline = now + self._seconds
                hold_until = min(hold_until, now + self._hold_seconds)
            if whole != given and now >= hold_until:
                given = whole
                on_sentences(whole)
            if now > deadline:
                progress.error = WriterError(
                    f"It took over {self._seconds:g} s for a sentence. Use a faster one, or raise writer_seconds."
                )
                return

    def _result(self, progress: "_Progress") -> str | None:
        error = progress.error
        if closes_unopened_thinking(progress.text):
            self._hold_seconds = math.inf
        elif self._hold_seconds == math.inf and error:
            self.fault = str(error)
            return None  # It has not reached the closing tag, so all of this may be thinking.
        elif self._hold_seconds < math.inf and progress.text and not error:
            self._hold_seconds = 0.0
        text = speakable(progress.text)
        text = whole_sentences(text, more_to_come=True) if error else text
        has_words = any(map(str.isalnum, text))
        if error and not (has_words and isinstance(error, CutOffError)):
            self.fault = str(error)
        elif not (has_words or progress.declined):
            self.fault = "It wrote no words."
        return text if has_words else None

    def _call(self, turn: Turn, progress: "_Progress") -> None:
        try:
            written = self._writer(turn)
            progress.declined = written is None
            for piece in written if isinstance(written, Iterator) else [] if written is None else [written]:
                if progress.abandoned:
                    return
                if not isinstance(piece, str):
                    raise WriterError(f"It returned {type(piece).__name__}. Return a str, or None.")
                progress.text += piece[:MAX_WRITTEN_CHARACTERS]
                if len(progress.text) >= MAX_WRITTEN_CHARACTERS:
                    raise CutOffError("It wrote on and on, and ended no sentence.")
            progress.declined |= isinstance(written, Generator) and not progress.text and not progress.abandoned
        except WriterError as error:
            progress.error = progress.error or error
        except BaseException as error:
            _LOG.exception("The writer of replies raised an error.")
            progress.error = WriterError(f"It raised {type(error).__name__}.")
        finally:
            progress.ended.set()


@dataclass(repr=False)
class _Progress:
    """One call of a writer, as its thread and the caller share it."""

    text: str = ""
    declined: bool = False
    error: WriterError | None = None
    ended: threading.Event = field(default_factory=threading.Event)
    abandoned: bool = False
