"""From a turn to its reply: the crisis guard, then the site's topics, then its writer or the phrases."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from edge_emotion.errors import InputError
from edge_emotion.events import LABELS, Person, Reply, TextReading
from edge_emotion.perception.words.reader import Meaning, WordsReader, check_text
from edge_emotion.replies.understanding.alarm import Alarm
from edge_emotion.replies.understanding.appraisal import Appraisal, ParsedTurn, appraise, mood_of
from edge_emotion.replies.understanding.dialogue_acts import dialogue_act
from edge_emotion.replies.understanding.guard import CRISES, Guard
from edge_emotion.replies.understanding.needs import Needs, needs_of
from edge_emotion.replies.understanding.news import NewsReader
from edge_emotion.replies.understanding.topics import TopicMatcher, follow_up_for
from edge_emotion.replies.writing.composer import Composer, Draft
from edge_emotion.replies.writing.phrases import Phrases
from edge_emotion.replies.writing.reflection import event_and_cause, named, reflected
from edge_emotion.replies.writing.site_topics import Topic, with_follow_ups
from edge_emotion.replies.writing.writer import TimedWriter, Turn

REMEMBERED_TURNS = 40
_CRISIS_GOAL = "Get them to a person who can help, now"
_CHECK_GOAL = "Ask calmly whether this is a crisis"
_TOPIC_GOAL = "Give the site's answer"
_REPEAT_GOAL = "Say the last reply again"
_UNREAD = ("no_words", "unknown_language")
_NOT_FOR_A_WRITER = (
    *_UNREAD,
    "after_emergency",
    "wants_person",
    "identity",
    "identity_at_bad_news",
    "health_advice",
    "stop",
    "nothing_to_repeat",
)
"""The guard could not read the first two, and the last two need no invention. In the others, one could do harm."""

OnStart = Callable[[str, str, bool], None]
"""Takes the whole sentences that a writer has written so far, their tone, and whether to speak slowly."""


@dataclass(repr=False)
class _DialogueState:
    """What the turns so far leave open."""

    alarm: Alarm = field(default_factory=Alarm)
    last_reply: Reply | None = None
    """What "say that again" means."""
    asked: Topic | None = None
    """The topic whose question waits for its answer."""
    asked_twice: bool = False
    slow: bool = False
    doubted: ParsedTurn | None = None
    """The turn that the guard asked about. It is answered after a no."""
    interrupted: bool = False
    """Whether the last reply was not heard to its end."""


class Replier:
    """Answers the turns of one conversation, and remembers the latest of them."""

    def __init__(
        self,
        reader: WordsReader,
        phrases: Phrases,
        history: Iterable[str] = (),
        writer: TimedWriter | None = None,
        quoting: bool = True,
    ) -> None:
        """Without `quoting`, the phrases say none of the speaker's words back."""
        if isinstance(history, str) or not isinstance(history, Iterable):
            raise InputError(f"history must be a list of turns, not {history!r:.80}. Put a single turn in a list.")
        self._turns: deque[str] = deque(history, maxlen=REMEMBERED_TURNS)
        for turn in self._turns:
            check_text(turn)
        self._reader = reader
        self._phrases = phrases
        self._writer = writer
        self._quoting = quoting
        self._guard = Guard(reader)
        self._news = NewsReader(reader)
        self._composer = Composer(phrases)
        self._topics = TopicMatcher(phrases.topics, reader)
        self._state = _DialogueState()
        self.writer_fault: str | None = None
        """Why the phrases answered in the writer's place when it was last asked, or None if it did not fail."""
        self._replay_history()

    def reply(
        self, text: str, seen: str | None = None, person: Person | None = None, on_start: OnStart | None = None
    ) -> Reply:
        """`seen` is the label that the face or the voice clearly showed, and `person` is the speaker."""
        if seen is not None and not (isinstance(seen, str) and seen in LABELS):
            raise InputError(f"The emotion seen must be one of {', '.join(LABELS)}, not {seen!r:.80}.")
        history = tuple(self._turns)
        parsed = self._parse(text, history)
        state = self._state
        again = parsed.act in ("repeat", "slower") and not parsed.topic
        state.slow |= again and parsed.act == "slower"
        if again and state.last_reply:
            answer = self._repeated(state.last_reply, seen)
        else:
            change = self._follow_alarm(parsed)
            if change == "denied" and state.doubted and not parsed.topic:
                parsed = replace(state.doubted, risk=None)
            answer = self._new_reply(parsed, change, history, seen, person, on_start)
            self._remember(parsed, answer)
        self._turns += (text, answer.reply or "")
        state.interrupted = False
        return answer

    def note_interruption(self) -> None:
        """The last reply was cut short. A crisis message is then said again."""
        self._state.interrupted = True

    def _follow_alarm(self, parsed: ParsedTurn) -> str | None:
        change = self._state.alarm.take(parsed.text, parsed.risk, parsed.needs, parsed.reading, parsed.asks_for_topic)
        if change == "asked":
            self._state.doubted = parsed
        return change

    def _repeated(self, last: Reply, seen: str | None) -> Reply:
        return replace(
            last,
            emotion=seen,
            situation=None,
            event=None,
            cause=None,
            goal=_REPEAT_GOAL,
            intent="repeating",
            reason=self._state.alarm.reason,
            slow=self._state.slow,
        )

    def _new_reply(
        self,
        parsed: ParsedTurn,
        change: str | None,
        history: tuple[str, ...],
        seen: str | None,
        person: Person | None,
        on_start: OnStart | None,
    ) -> Reply:
        text = parsed.text
        appraisal = appraise(parsed, history, seen, self._state.alarm, change)
        subject = appraisal.subjects[0]
        tells_news = appraisal.mood or subject in (*CRISES, "mixed")
        event, cause = event_and_cause(text) if tells_news else (None, None)
        goal, draft = self._draft(appraisal, text, history, event)
        if not (self._state.alarm.reason or appraisal.topic or subject in _NOT_FOR_A_WRITER):
            face, voice = (person.face, person.voice) if person else (None, None)
            turn = Turn(text, history, appraisal.emotion, seen, face, voice, parsed.reading, appraisal.tone, draft.text)
            draft = self._ask_writer(turn, on_start) or draft
        return Reply(
            emotion=appraisal.emotion,
            situation=appraisal.situation,
            event=event,
            cause=cause,
            goal=goal,
            intent=draft.intent,
            tone=appraisal.tone,
            reply=draft.text,
            writer=draft.writer,
            reason=self._reason(parsed, subject),
            echoes=draft.echoes,
            topic=appraisal.topic.name if appraisal.topic else None,
            slow=self._state.slow,
        )

    def _remember(self, parsed: ParsedTurn, answer: Reply) -> None:
        state = self._state
        topic = parsed.topic if answer.topic else None
        state.asked_twice = topic is state.asked
        state.asked = topic if topic and topic.follow_ups else None
        if topic or parsed.act not in ("stop", "repeat", "slower"):
            state.last_reply = answer

    def is_urgent(self, text: str) -> bool:
        """Whether the crisis guard is sure of this text. It changes nothing, so any thread may ask."""
        risk = self._guard.risk(text)
        return bool(risk and risk.sure)

    def forget(self) -> None:
        """Wipe the turns, for the next person. They still get other phrases than the last one did."""
        self._turns.clear()
        self._state = _DialogueState()

    def _parse(self, text: str, history: tuple[str, ...]) -> ParsedTurn:
        reading = self._reader.read(text, history)
        if reading.language not in (None, "en"):  # It can be read, but the phrases are English.
            reading = TextReading(reason="unknown_language")
        meaning = self._reader.meaning(text)
        act = dialogue_act(text)
        return ParsedTurn(
            text=text,
            reading=reading,
            needs=Needs() if act else needs_of(meaning),
            risk=None if act else self._guard.risk(text),
            topic=self._topic(text, meaning, act),
            act=act,
            news=None if act else self._news.news_in(text),
            earlier_news=tuple(map(self._news.news_in, history[len(history) % 2 :: 2][-2:])),
        )

    def _topic(self, text: str, meaning: Meaning | None, act: str | None) -> Topic | None:
        """A follow-up to the question that was asked, or any topic. A bare yes to "this or that?" is asked again."""
        asked = self._state.asked
        if act in ("stop", "repeat", "slower") or (act and not asked):
            return self._topics.verbatim(text)
        if asked and (follow_up := follow_up_for(asked, text, meaning, self._reader)):
            return follow_up
        if act:
            return asked if act == "yes" and not self._state.asked_twice else None
        return self._topics.match(text, meaning)

    def _replay_history(self) -> None:
        """Follow the history. The listener's turns count too, as a host may give the speaker's alone."""
        alarm = self._state.alarm
        for turns_ago, turn in zip(range(len(self._turns), 0, -1), self._turns, strict=True):
            if turns_ago % 2 == 0:
                if dialogue_act(turn) not in ("repeat", "slower") and (alarm.reason or self._guard.risk(turn)):
                    self._follow_alarm(self._parse(turn, ()))
                continue
            if alarm.asked and turn != self._phrases.crisis[f"check_{alarm.asked.kind}"]:
                alarm.asked = None
            if not self._phrases.could_say(turn) and self.is_urgent(turn):
                self._follow_alarm(self._parse(turn, ()))
        turns = [""] * (len(self._turns) % 2) + list(self._turns)
        for text, answer in zip(turns[::2], turns[1::2], strict=True):
            self._replay_exchange(text, answer)

    def _replay_exchange(self, text: str, answer: str) -> None:
        state = self._state
        act = dialogue_act(text)
        state.slow |= act == "slower"
        if act in ("repeat", "slower"):
            return
        candidates = [*(state.asked.follow_ups if state.asked else ()), *with_follow_ups(self._phrases.topics)]
        topic = next((each for each in candidates if answer in (each.answer, each.answer_if_upset)), None)
        state.asked = topic if topic and topic.follow_ups else None
        if act != "stop" and any(map(str.isalnum, answer)):
            tone = "serious" if self._state.alarm.crisis else "calm"
            writer = "topic" if topic else "phrases" if self._phrases.could_say(answer) else "site"
            state.last_reply = Reply(None, None, None, None, None, None, tone, answer, writer, None, True)

    def _draft(self, appraisal: Appraisal, text: str, history: tuple[str, ...], event: str | None) -> tuple[str, Draft]:
        """The goal, and the reply that needs no writer."""
        subject = appraisal.subjects[0]
        state = self._state
        missed_message = state.interrupted and state.last_reply and state.last_reply.writer == "fixed"
        if subject == "after_crisis" and state.alarm.crisis and missed_message and not appraisal.topic:
            subject = state.alarm.crisis
        if state.alarm.asked:
            return _CHECK_GOAL, Draft(self._phrases.crisis[subject], "questioning", False, "fixed")
        if subject in CRISES:
            return _CRISIS_GOAL, Draft(self._phrases.crisis[subject], "suggesting", False, "fixed")
        if topic := appraisal.topic:
            answer = topic.answer_if_upset if appraisal.tone == "gentle" else topic.answer
            return _TOPIC_GOAL, Draft(answer, "suggesting", False, "topic")
        slots = {}
        if self._quoting:
            slots = named(text, subject in ("bereavement", "illness")) | self._event_slot(event, appraisal.mood)
        goal = self._phrases.goals[self._composer.subjects(appraisal)[0]]
        return goal, self._composer.compose(appraisal, slots, [*history, text])

    def _event_slot(self, event: str | None, mood: str | None) -> dict[str, str]:
        """The event alone must have the turn's mood: "My car broke. Luckily it's cheap" is no joy at a break."""
        echo = reflected(event or "")
        return {"event": echo} if event and echo and mood_of(self._reader.read(event)) == mood else {}

    def _ask_writer(self, turn: Turn, on_start: OnStart | None) -> Draft | None:
        if self._writer is None:
            return None
        slow = self._state.slow
        text = self._writer.write(turn, lambda start: on_start(start, turn.tone, slow) if on_start else None)
        outcome = "its reply was cut short" if text else "the phrases answer"
        self.writer_fault = self._writer.fault and f"The writer failed, so {outcome}. {self._writer.fault}"
        return Draft(text, None, True, "site") if text else None

    def _reason(self, parsed: ParsedTurn, subject: str) -> str | None:
        if reason := self._state.alarm.reason:
            return reason
        if parsed.needs.person:
            return "wants_person"
        return subject if subject in _UNREAD else None
