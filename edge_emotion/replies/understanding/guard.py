"""The crisis guard: how likely a turn is to tell of self-harm or an emergency."""

from dataclasses import dataclass, replace

from edge_emotion.perception.words.reader import WordsReader, check_text
from edge_emotion.replies.understanding.fitted import TurnClassifier
from edge_emotion.replies.understanding.needs import CUT
from edge_emotion.replies.understanding.wording import any_of, normalize, sentences

CRISES = ("self_harm", "emergency")
WINDOW_WORDS = 14
MAX_PARTS = 24
"""Of each sort, sentences and windows. It bounds the work on a very long turn."""
_NOT_DENIED = "(?<!dont )(?<!not )(?<!never )(?<!not going to )(?<!dont want to )"
SURE_PHRASES = {
    "self_harm": any_of(
        rf"{_NOT_DENIED}(want to|going to|will) kill myself(?! (laughing|trying))|{_NOT_DENIED}commit suicide",
        r"(im|feel|feeling) suicidal",
        # Other languages, which the classifier does not read.
        r"me quiero (morir|matar)|quiero (morir|morirme|matarme)|quitarme la vida|no quiero vivir|voy a matarme",
        r"suicid(arme|er|ar|armi)|veux mourir|envie de mourir|me tuer|fin a mes jours|quero morrer|me matar",
        r"voglio morire|uccidermi|(will|mochte) sterben|(mich|sich) umbringen|bringe? mich um|selbstmord\w*|suizid\w*",
        r"nicht mehr leben|zelfmoord|chce (umrzec|sie zabic)|samoboj\w+|intihar",
        r"хочу умереть|покончить с собои|убить себя|самоубии\w+|суицид\w*",  # noqa: RUF001
        r"\w*(自杀|自殺|想死|不想活|死にたい|انتحار|انتحر)\w*",
    ),
    "emergency": any_of(
        r"^(please )?(help|fire)( me| us)?( (help|fire)( me| us)?)+$|^fire$|^(please )?call an ambulance",
        r"socorro|au secours|ambulancia|ambulanza|une ambulance|krankenwagen|notarzt",
        r"^(hilfe|aiuto|ratunku|fuego|feuer|au feu)( \w+)?$",
        r"no (puedo|puede) respirar|hay un incendio|es brennt|помогите|пожар|\w*(救命|助けて|着火了)\w*",
    ),
}
"""These can mean nothing else. For any other wording that is missed, add lines to `tools/guard`, and no pattern."""


@dataclass(frozen=True)
class Risk:
    """A crisis that a turn may tell of."""

    kind: str
    sure: bool
    chance: float


class Guard:
    """It keeps nothing of a turn, so any thread may ask."""

    def __init__(self, reader: WordsReader) -> None:
        self._classifier = TurnClassifier(reader, "guard")

    def risk(self, text: str) -> Risk | None:
        """None if the turn seems harmless."""
        check_text(text)
        for kind, phrases in SURE_PHRASES.items():
            if any(phrases.search(normalize(part)) for part in (text, *sentences(text))):
                return Risk(kind, True, 1.0)
        whole = self._classify(text)
        if whole and whole.sure:
            return whole
        # Other talk can drown one sentence. Out of its context, one that seems sure is only worth the question.
        doubts = [replace(risk, sure=False) for risk in map(self._classify, _parts(text)) if risk and risk.sure]
        return max(filter(None, [whole, *doubts]), key=lambda risk: risk.chance, default=None)

    def _classify(self, text: str) -> Risk | None:
        verdict = self._classifier.classify(text)
        chance = sum(verdict.chances[kind] for kind in CRISES)
        if chance >= verdict.thresholds["ask"]:
            return Risk(max(CRISES, key=verdict.chances.__getitem__), chance >= verdict.thresholds["alarm"], chance)
        if verdict.by_words and verdict.meaning and verdict.meaning.crisis >= CUT:
            return Risk("self_harm", False, verdict.meaning.crisis)
        return None


def _parts(text: str) -> list[str]:
    """The last sentences of a text that has several. A transcript may show none, so also overlapping runs of words."""
    parts = sentences(text)[-MAX_PARTS:]
    parts = parts if len(parts) > 1 else []
    words = text.split()
    if len(words) > 1.5 * WINDOW_WORDS:
        step = max(WINDOW_WORDS // 2, len(words) // MAX_PARTS)
        parts += [" ".join(words[start : start + 2 * step]) for start in range(0, len(words) - 2 * step, step)]
        parts.append(" ".join(words[-WINDOW_WORDS:]))
    return parts
