"""From a turn to its reply: appraise it, follow the chain, and write."""

from collections import deque
from collections.abc import Iterable

from edge_emotion.api.text import shared_reader
from edge_emotion.empathy.appraisal import appraise, mood_of
from edge_emotion.empathy.composer import Composer, Draft
from edge_emotion.empathy.crisis import CRISES, crisis_in
from edge_emotion.empathy.phrases import Phrases
from edge_emotion.empathy.reflection import event_and_cause, named, said_back
from edge_emotion.empathy.result import Reply
from edge_emotion.errors import InputError
from edge_emotion.events import LABELS
from edge_emotion.perception.words.reader import check_text
from edge_emotion.settings import Settings

REMEMBERED_TURNS = 40
_CRISIS_GOAL = "Get them to a person who can help, now"
_REASONS = ("no_words", "unknown_language")


class Replier:
    """Answers the turns of one conversation, and remembers the latest of them."""

    def __init__(self, settings: Settings, phrases: Phrases, history: Iterable[str] = ()) -> None:
        if isinstance(history, str) or not isinstance(history, Iterable):
            raise InputError(f"history must be a list of turns, not {history!r:.80}. Put a single turn in a list.")
        self._turns: deque[str] = deque(history, maxlen=REMEMBERED_TURNS)
        for turn in self._turns:
            check_text(turn)
        self._crisis = next(filter(None, map(crisis_in, self._turns)), None)
        """Of either side's turns, as a host may give the speaker's alone."""
        self._reader = shared_reader(settings)
        self._phrases = phrases
        self._composer = Composer(phrases)

    def reply(self, text: str, emotion: str | None = None) -> Reply:
        """`emotion` is the label that the face or the voice showed, if any."""
        if emotion is not None and not (isinstance(emotion, str) and emotion in LABELS):
            raise InputError(f"The emotion seen must be one of {', '.join(LABELS)}, not {emotion!r:.80}.")
        history = list(self._turns)
        reading = self._reader.read(text, history)
        earlier = history[len(history) % 2 :: 2]
        appraisal = appraise(text, reading, earlier, emotion, alarmed=bool(self._crisis))
        subject = appraisal.subjects[0]
        self._crisis = subject if subject in CRISES else self._crisis
        event, cause = event_and_cause(text) if appraisal.mood or subject in (*CRISES, "mixed") else (None, None)
        if subject in CRISES:
            goal = _CRISIS_GOAL
            draft = Draft(self._phrases.crisis[subject], "suggesting", False, "fixed")
        else:
            slots = named(text, subject in ("bereavement", "illness")) | self._echo(event, appraisal.mood)
            goal = self._phrases.goals[self._composer.subjects(appraisal)[0]]
            draft = self._composer.compose(appraisal, slots, [*history, text])
        self._turns += (text, draft.text)
        chain = (appraisal.emotion, appraisal.situation, event, cause, goal)
        reason = self._crisis or (subject if subject in _REASONS else None)
        return Reply(*chain, draft.intent, appraisal.tone, draft.text, draft.writer, reason, draft.echoes)

    def _echo(self, event: str | None, mood: str | None) -> dict[str, str]:
        """The event alone must have the turn's mood: "My car broke. Luckily it's cheap" is no joy at a break."""
        echo = said_back(event or "")
        return {"event": echo} if event and echo and mood_of(self._reader.read(event)) == mood else {}

    def forget(self) -> None:
        """Wipe the turns, for the next person. They still get other phrases than the last one did."""
        self._turns.clear()
        self._crisis = None
