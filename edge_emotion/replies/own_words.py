"""Recognise the device's own words when they come back as a transcript, so that it never answers itself."""

import re
from collections import deque
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from edge_emotion.replies.understanding.wording import normalize, sentences

SECONDS_PER_CHARACTER = 0.12
LATE_SECONDS = 2.5
"""An echo begins within the time that a slow voice takes for the reply, and this much more."""
LONG_WORDS = 5
LONG_LATE_SECONDS = 20.0
"""Nobody says so many of its words by chance, so those are an echo even from a host that speaks late."""
MIN_LIKENESS = 0.7
"""The share of letters that must agree. An echo is often misheard."""
PROMPT_SECONDS = 1.0
PROMPT_LIKENESS = 0.6
PROMPT_WORDS = 3
"""Nobody has heard a reply and begun to answer it so soon. So many words that begin then need agree less."""
_OPENS_AN_ANSWER = re.compile(r"(yes|yeah|no|i|im|id|we|were)\b")


class _Said(NamedTuple):
    time: float
    until: float
    text: str


class OwnWords:
    """Remembers the last replies for as long as their echo may take."""

    def __init__(self) -> None:
        self._said: deque[_Said] = deque(maxlen=3)

    def add(self, reply: str, time: float) -> None:
        until = time + SECONDS_PER_CHARACTER * len(reply) + LATE_SECONDS
        self._said.append(_Said(time, until, reply))

    def expire(self, time: float) -> None:
        while self._said and self._said[0].until + LONG_LATE_SECONDS < time:
            self._said.popleft()

    def remove_from(self, text: str, start: float, end: float) -> str:
        """The sentences of a transcript that are no echo. It was spoken between these times."""
        heard = sentences(text)
        for said in self._said:
            if end <= said.time:
                continue
            others = [each for each in heard if not _is_echo(each, said.text, late=start > said.until)]
            if others == heard and start < said.time + PROMPT_SECONDS and _is_misheard_whole(text, said.text):
                return ""
            heard = others
        return " ".join(heard)


def _is_misheard_whole(text: str, reply: str) -> bool:
    """The transcriber may get its first word, its sentences and its question marks wrong."""
    heard = normalize(text)
    said = normalize(reply)
    if len(heard.split()) < PROMPT_WORDS or _OPENS_AN_ANSWER.match(heard):
        return False
    if len(heard.split()) > len(said.split()) + 1:  # Someone has said something as well.
        return False
    return SequenceMatcher(None, heard, said, autojunk=False).ratio() >= PROMPT_LIKENESS


def _is_echo(sentence: str, reply: str, late: bool) -> bool:
    """An answer often has the words of its question, but opens another way and asks nothing."""
    heard = normalize(sentence)
    words = heard.split()
    if not words or (late and len(words) < LONG_WORDS):
        return False
    for run, asks in _runs(reply, len(words)):
        same_opening = run.split()[:1] == words[:1]
        same_kind = asks == sentence.endswith("?") and not _OPENS_AN_ANSWER.match(heard)
        if (same_opening or same_kind) and _likeness(heard, run) >= MIN_LIKENESS:
            return True
    return False


def _runs(reply: str, length: int) -> Iterator[tuple[str, bool]]:
    """The parts of a reply that may come back as a sentence of this many words, and whether each ends a question."""
    whole = sentences(reply)
    for first in range(len(whole)):
        for last in range(first, min(first + 3, len(whole))):
            yield normalize(" ".join(whole[first : last + 1])), whole[last].endswith("?")
    statements = " ".join(each for each in whole if not each.endswith("?"))
    if length < LONG_WORDS:
        yield from ((normalize(clause), False) for clause in re.split(r"[.!,;:] ", statements))
        if length > 1:  # A reply that was stopped comes back as the start of a sentence.
            yield from ((" ".join(normalize(each).split()[:length]), False) for each in sentences(statements))
        return
    words = normalize(statements).split()
    for first in range(len(words)):
        yield from ((" ".join(words[first : first + size]), False) for size in (length - 1, length + 1))


def _likeness(heard: str, run: str) -> float:
    matcher = SequenceMatcher(None, heard, run, autojunk=False)
    return matcher.ratio() if matcher.real_quick_ratio() >= MIN_LIKENESS <= matcher.quick_ratio() else 0.0
