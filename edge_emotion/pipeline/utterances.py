"""Sums up each turn of talk as an `Utterance`: its voice, its words, and the face of whoever spoke it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, fields

from edge_emotion.events import Reading, Utterance
from edge_emotion.results import FrameResult, TurnResult, WordsResult
from edge_emotion.settings import Settings
from edge_emotion.tracking.learned_fusion import FusionModel
from edge_emotion.tracking.speakers import SpokenTurn
from edge_emotion.tracking.summary import PersonSummary

KEEP_SECONDS = 16.0
"""Frames and words are kept for this long: the longest turn, and the time that it takes to find its end."""
MAX_KEPT = 2048
"""Reached only if time stands still while frames or texts are pushed."""
UTTERANCE_FIELDS = {field.name for field in fields(Utterance)}


@dataclass(frozen=True)
class _WaitingTurn:
    spoken: SpokenTurn
    frames: list[FrameResult]
    said: list[WordsResult]


class UtteranceBuilder:
    """Holds each turn back until its speaker has an id and its words have come."""

    def __init__(self, settings: Settings, fusion_model: FusionModel | None) -> None:
        self._min_confidence = settings.min_confidence
        self._fusion_model = fusion_model
        self._frames: deque[FrameResult] = deque(maxlen=MAX_KEPT)
        self._said: deque[WordsResult] = deque(maxlen=MAX_KEPT)
        self._waiting: deque[_WaitingTurn] = deque()

    @property
    def needs_reading(self) -> bool:
        """Whether a turn waits for its speaker to get an id."""
        return any(each.spoken.speaker and not each.spoken.speaker.id for each in self._waiting)

    def add(self, spoken: SpokenTurn) -> None:
        turn = spoken.turn
        frames = [frame for frame in self._frames if turn.start <= frame.time <= turn.end]
        self._waiting.append(_WaitingTurn(spoken, frames, []))

    def completed_by(
        self, reading: Reading, frames: Sequence[FrameResult], said: Sequence[WordsResult]
    ) -> list[Utterance | TurnResult]:
        """Take a reading with its details, and give the utterances that it completes, in order."""
        self._frames += frames
        self._said += said
        self._hand_words_to_turns()
        while self._frames and self._frames[0].time < reading.time - KEEP_SECONDS:
            self._frames.popleft()
        while self._said and self._said[0].end < reading.time - KEEP_SECONDS:
            self._said.popleft()
        results: list[Utterance | TurnResult] = []
        while self._waiting and not self._waiting[0].spoken.awaits_words:
            waiting = self._waiting.popleft()
            if waiting.spoken.runs or waiting.said:
                utterance = self._utterance(reading, waiting)
                results += [utterance, TurnResult(utterance, waiting.spoken.turn.voice.pitch_hz)]
        return results

    def forget(self) -> None:
        for kept in (self._frames, self._said, self._waiting):
            kept.clear()

    def _hand_words_to_turns(self) -> None:
        """Words belong to a turn if they were transcribed from it, or a host pushed them before it was complete."""
        for waiting in self._waiting:
            turn = waiting.spoken.turn
            id = waiting.spoken.speaker and waiting.spoken.speaker.id
            for words in list(self._said):
                pushed = words.start == words.end
                middle = (words.start + words.end) / 2
                if words.speaker.id == id and turn.start <= middle and (pushed or middle <= turn.end):
                    waiting.said.append(words)
                    self._said.remove(words)

    def _utterance(self, reading: Reading, waiting: _WaitingTurn) -> Utterance:
        turn = waiting.spoken.turn
        id = waiting.spoken.speaker.id if waiting.spoken.speaker else None
        person = PersonSummary()
        for frame in waiting.frames:
            for face in frame.faces or ():
                if face.person.id == id:
                    person.see(frame.number, face.sighting)
        for _, speech in waiting.spoken.runs:
            person.hear(speech)
        for words in waiting.said:
            person.read(words.words)
        summed = person.fields("no_speech", self._min_confidence, self._fusion_model)
        text = " ".join(each.text for each in waiting.said if each.text) or None
        return Utterance(
            time=reading.time,
            id=id,
            start=round(min(max(turn.start, 0.0), reading.time), 2),
            end=round(min(turn.end, reading.time), 2),
            addressed=waiting.spoken.addressed,
            text=text,
            **{name: value for name, value in summed.items() if name in UTTERANCE_FIELDS},
        )
