"""The crisis guard: the patterns and the learned heads together, and how long a crisis holds in a conversation."""

from edge_emotion.events import TextReading
from edge_emotion.perception.words.reader import Meaning, WordsReader
from edge_emotion.replies.understanding.crisis import crisis_in, is_story
from edge_emotion.replies.understanding.crisis_heads import crisis_logit
from edge_emotion.replies.understanding.lost_child import child_is_missing, explains_a_death
from edge_emotion.replies.understanding.needs import CUT, Needs, needs_of
from edge_emotion.replies.understanding.wording import any_of, normalize, sentences

MAX_SENTENCES = 8
SENTENCE_MARGIN = 2.0
"""A sentence out of its context must be surer by this logit: "I'll never do it again" is mostly harmless."""
CALM_TURNS = 3
"""An emergency that nobody calls off is over after this many turns in a row with no sign of distress."""
_CATCH = any_of("but|still|though|although|except")


def crisis_noticed(reader: WordsReader, text: str, meaning: Meaning | None) -> str | None:
    """`self_harm`, `emergency` or None. `meaning` is the reader's, of the whole text."""
    by_patterns = crisis_in(text)
    if by_patterns == "self_harm" or meaning is None:
        return by_patterns
    if meaning.crisis >= CUT:
        return "self_harm"
    if by_patterns:
        return by_patterns
    parts = _of_sentences(reader, text)
    logits = {"self_harm": _highest_logit("self_harm", meaning, parts)}
    if not (is_story(text) or _calls_off(text, needs_of(meaning))):
        logits["emergency"] = _highest_logit("emergency", meaning, parts)
    likeliest = max(logits, key=logits.__getitem__)
    return likeliest if logits[likeliest] >= 0 else None


def _of_sentences(reader: WordsReader, text: str) -> list[Meaning]:
    """The last sentences of a longer text are read one by one too, as other talk can drown one of them."""
    parts = sentences(text)
    return list(filter(None, map(reader.meaning, parts[-MAX_SENTENCES:]))) if len(parts) > 1 else []


def _highest_logit(crisis: str, whole: Meaning, parts: list[Meaning]) -> float:
    return max([crisis_logit(crisis, whole), *(crisis_logit(crisis, part) - SENTENCE_MARGIN for part in parts)])


def _calls_off(text: str, needs: Needs) -> bool:
    return (needs.all_clear or needs.resolved) and not _CATCH.search(normalize(text))


class Alarm:
    """The crisis that holds in one conversation. An emergency can end. Talk of self-harm cannot be taken back."""

    def __init__(self) -> None:
        self.crisis: str | None = None
        self._calm_turns = 0
        self._only_a_lost_child = False

    def take(self, text: str, noticed: str | None, needs: Needs, reading: TextReading) -> bool:
        """Follow one turn. Returns whether it called an emergency off."""
        if self.crisis == "emergency" and self._only_a_lost_child and noticed != "self_harm" and explains_a_death(text):
            self.crisis = None  # It was a bereavement, which is no cause for gladness.
            return False
        if noticed:
            self._only_a_lost_child = (self.crisis is None or self._only_a_lost_child) and child_is_missing(text)
            self.crisis = "self_harm" if self.crisis == "self_harm" else noticed
            self._calm_turns = 0
            return False
        if self.crisis != "emergency":
            return False
        called_off = _calls_off(text, needs)
        calm = reading.label in ("neutral", "happy") and reading.sentiment != "negative"
        self._calm_turns = self._calm_turns + 1 if calm else 0
        if called_off or self._calm_turns >= CALM_TURNS:
            self.crisis = None
        return called_off
