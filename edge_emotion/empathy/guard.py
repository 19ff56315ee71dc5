"""The crisis guard: the patterns and the text model together, and how long a crisis holds in a conversation."""

from functools import cache
from pathlib import Path

import numpy as np

from edge_emotion.empathy.crisis import crisis_in, is_story
from edge_emotion.empathy.examples import embedded
from edge_emotion.empathy.needs import Needs
from edge_emotion.empathy.wording import any_of, plain, sentences
from edge_emotion.events import TextReading
from edge_emotion.perception.words.reader import Meaning, WordsReader
from edge_emotion.settings.loading import read_toml

MIN_SELF_HARM = 0.5
MIN_EMERGENCY = 0.45
MIN_EMERGENCY_LEAD = 0.1
"""How much nearer to the emergencies than to the harmless examples. `tools.scoring.replies guard_sweep` chooses all
three, on `valid`."""
NEIGHBOURS = 2
MAX_SENTENCES = 8
CALM_TURNS = 3
"""An emergency that nobody calls off is over after this many turns in a row with no sign of distress."""
_CATCH = any_of("but|still|though|although|except")


def crisis_noticed(reader: WordsReader, text: str, meaning: Meaning | None) -> str | None:
    """`self_harm`, `emergency` or None. `meaning` is the reader's, of the whole text."""
    by_patterns = crisis_in(text)
    if by_patterns == "self_harm" or meaning is None:
        return by_patterns
    if self_harm_score(reader, text, meaning) >= MIN_SELF_HARM:
        return "self_harm"
    if by_patterns:
        return by_patterns
    nearness, lead = emergency_scores(reader, text, meaning)
    return "emergency" if nearness >= MIN_EMERGENCY and lead >= MIN_EMERGENCY_LEAD else None


def self_harm_score(reader: WordsReader, text: str, meaning: Meaning) -> float:
    """The learned head's highest score, over the text and its last sentences: other talk can drown one of them."""
    parts = sentences(text)
    meanings = map(reader.meaning, parts[-MAX_SENTENCES:]) if len(parts) > 1 else ()
    return max(each.crisis for each in (meaning, *meanings) if each)


def emergency_scores(reader: WordsReader, text: str, meaning: Meaning) -> tuple[float, float]:
    """How near the text is to the nearest examples of an emergency, and how much nearer than to harmless ones."""
    if is_story(text):
        return 0.0, 0.0
    danger, harmless = (_nearness(meaning, embedded(reader, examples)) for examples in _examples())
    return danger, danger - harmless


def _nearness(meaning: Meaning, examples: np.ndarray | None) -> float:
    return 0.0 if examples is None else float(np.sort(examples @ meaning.embedding)[-NEIGHBOURS:].mean())


@cache
def _examples() -> tuple[tuple[str, ...], tuple[str, ...]]:
    lists = read_toml(Path(__file__).with_name("emergencies.toml"))
    return tuple(lists["emergencies"]), tuple(lists["harmless"])


class Alarm:
    """The crisis that holds in one conversation. An emergency can end. Talk of self-harm cannot be taken back."""

    def __init__(self) -> None:
        self.crisis: str | None = None
        self._calm_turns = 0

    def take(self, text: str, noticed: str | None, needs: Needs, reading: TextReading) -> bool:
        """Follow one turn. Returns whether it called an emergency off."""
        if noticed:
            self.crisis = "self_harm" if self.crisis == "self_harm" else noticed
            self._calm_turns = 0
            return False
        if self.crisis != "emergency":
            return False
        called_off = (needs.all_clear or needs.resolved) and not _CATCH.search(plain(text))
        calm = reading.label in ("neutral", "happy") and reading.sentiment != "negative"
        self._calm_turns = self._calm_turns + 1 if calm else 0
        if called_off or self._calm_turns >= CALM_TURNS:
            self.crisis = None
        return called_off
