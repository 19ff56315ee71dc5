"""Choose an intent, and put a reply together from phrases that have not been used lately."""

import random
import zlib
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from edge_emotion.replies.understanding.appraisal import Appraisal
from edge_emotion.replies.understanding.news import BAD_NEWS, GOOD_NEWS
from edge_emotion.replies.understanding.wording import normalize
from edge_emotion.replies.writing.checks import SLOT
from edge_emotion.replies.writing.phrases import INTENTS, Phrases

REMEMBERED_PHRASES = 60
_REVEALING = (*BAD_NEWS, *GOOD_NEWS, "health_advice", "refund")
"""Their phrases give away what was spoken of."""


class Draft(NamedTuple):
    """A reply's text and intent. `echoes` says that it gives away what the speaker said."""

    text: str
    intent: str | None
    echoes: bool
    writer: str = "phrases"


class Composer:
    """Builds replies from phrases. It remembers those it used with their slots empty, so nothing that was said."""

    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases
        self._used: deque[str] = deque(maxlen=REMEMBERED_PHRASES)

    def subjects(self, appraisal: Appraisal) -> list[str]:
        """The appraisal's subjects that have phrases, or else a mood, as an operator's file may hold only those."""
        fallback = "bad" if appraisal.tone == "gentle" else "neutral"
        return [name for name in appraisal.subjects if name in self._phrases.subjects] or [fallback]

    def compose(self, appraisal: Appraisal, slots: Mapping[str, str], turns: Sequence[str]) -> Draft:
        """Write a reply. `turns` end with the speaker's, and the same turns always give the same reply."""
        names = self.subjects(appraisal)
        tables = [self._phrases.subjects[name] for name in names]
        rng = random.Random(zlib.crc32("\n".join(turns).encode(errors="replace")))
        earlier_turns = [f" {normalize(turn)} " for turn in turns[:-1]]
        intent = self._intent(names[0], turns, rng)
        openings, closings = (
            self._ranked(tables, part, slots, earlier_turns, rng) for part in ("opening", intent or "")
        )
        pairs = [(first, second) for first in openings for second in closings or [""]]
        pairs.sort(key=_repeats_a_word)
        fresh = (pair for pair in pairs if f" {normalize(_filled(' '.join(pair), slots))} " not in earlier_turns)
        pair = next(fresh, pairs[0])
        self._used.extend(filter(None, pair))
        sorry = appraisal.tone == "gentle" and intent is None
        phrase = " ".join(pair).strip()
        echoes = bool(SLOT.search(phrase)) or names[0] in _REVEALING
        return Draft(_filled(phrase, slots), intent or ("sympathizing" if sorry else "acknowledging"), echoes)

    def _intent(self, subject: str, turns: Sequence[str], rng: random.Random) -> str | None:
        """A practical trouble gets a next step, and other news a question, but never two questions running."""
        offered = [each for each in INTENTS if self._phrases.subjects[subject].get(each)]
        others = [each for each in offered if each != "questioning"]
        if subject in BAD_NEWS and "suggesting" in offered and len(turns) < 3:
            return "suggesting"
        just_asked = len(turns) > 1 and turns[-2].rstrip().endswith("?")
        if "questioning" in offered and not (just_asked and others):
            return "questioning"
        return rng.choice(others) if others else None

    def _ranked(
        self,
        tables: Sequence[Mapping[str, tuple[str, ...]]],
        part: str,
        slots: Mapping[str, str],
        earlier_turns: Sequence[str],
        rng: random.Random,
    ) -> list[str]:
        """The longest unused first; then those of the nearest subject; then those that say something back."""
        last_used = {phrase: place for place, phrase in enumerate(self._used)}
        ranks = {}
        for distance, table in reversed(list(enumerate(tables))):
            for phrase in table.get(part, ()):
                if set(wanted := SLOT.findall(phrase)) <= slots.keys():
                    words = f" {normalize(_filled(phrase, slots))} "
                    last_spoken = max((place for place, turn in enumerate(earlier_turns) if words in turn), default=-1)
                    ranks[phrase] = (last_spoken, last_used.get(phrase, -1), distance, not wanted, rng.random())
        return sorted(ranks, key=ranks.__getitem__)


def _repeats_a_word(pair: tuple[str, str]) -> bool:
    """Whether both phrases use the same word, as in "That sounds hard. What is hardest?"."""
    first, second = ({word[:4] for word in normalize(each).split() if len(word) > 3} for each in pair)
    return bool((first & second) - {"that", "your", "what", "have", "with", "this", "some", "thin"})


def _filled(phrase: str, slots: Mapping[str, str]) -> str:
    filled = SLOT.sub(lambda slot: slots[slot[1]], phrase)
    return filled[:1].upper() + filled[1:] if SLOT.match(phrase) else filled
