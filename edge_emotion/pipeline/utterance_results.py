"""Cuts the sound into utterances and summarizes each, with or without its words."""

from collections import Counter, deque
from collections.abc import Sequence

from edge_emotion.events import Reading, Utterance
from edge_emotion.evidence import Speech
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.perception.words.utterances import KEEP_SECONDS, Piece, Utterances
from edge_emotion.results import FrameResult, SpeechResult, WordsResult
from edge_emotion.settings import Settings
from edge_emotion.tracking.addressing import is_addressed
from edge_emotion.tracking.learned_fusion import FusionModel
from edge_emotion.tracking.summary import PersonSummary

LAG_SECONDS = 0.6
"""The voice model's runs go on for up to this long after the speech that they read."""


class UtteranceResults:
    """Cuts the sound as the words stage does, so the utterances are the same whether or not that is on."""

    def __init__(self, settings: Settings, fusion_model: FusionModel | None, sound: SoundTimeline) -> None:
        self._min_confidence = settings.min_confidence
        self._fusion_model = fusion_model
        self._cutter = Utterances(sound)
        self._ended: list[tuple[float, float]] = []
        """The start and end of each utterance that waits for a reading."""
        self._readings: deque[Reading] = deque()
        self._frames: deque[FrameResult] = deque()
        self._spoken: deque[SpeechResult] = deque()
        self._said: list[WordsResult] = []

    def hear(self, time: float, speech: Speech | None) -> None:
        self._end(self._cutter.follow(time, speech if speech and speech.spoken else None))

    def end_utterance(self) -> None:
        self._end(self._cutter.finish())

    def completed_by(
        self,
        reading: Reading,
        frames: Sequence[FrameResult],
        spoken: Sequence[SpeechResult],
        said: Sequence[WordsResult],
    ) -> list[Utterance]:
        """Take the details of one reading, and give the utterances that ended before it."""
        self._readings.append(reading)
        self._frames += frames
        self._spoken += [each for each in spoken if each.speech.spoken]
        self._said += said
        results = [self._result(reading.time, start, end) for start, end in self._ended]
        self._ended.clear()
        for kept in (self._readings, self._frames, self._spoken):
            while kept and kept[0].time < kept[-1].time - KEEP_SECONDS:
                kept.popleft()
        return results

    def forget(self) -> None:
        self._cutter.drop()
        for kept in (self._ended, self._readings, self._frames, self._spoken, self._said):
            kept.clear()

    def _end(self, piece: Piece | None) -> None:
        if piece:
            piece.samples.fill(0)
            self._ended.append((piece.start, piece.end))

    def _result(self, time: float, start: float, end: float) -> Utterance:
        said = [each for each in self._said if each.start < end]
        self._said = self._said[len(said) :]
        spoken = [each for each in self._spoken if start <= each.time <= end + LAG_SECONDS]
        id = said[-1].speaker.id if said else _most_frequent_speaker(spoken)
        person = PersonSummary()
        for frame in self._frames:
            for face in frame.faces or ():
                if face.person.id == id and start <= frame.time <= end:
                    person.see(frame.number, face.sighting)
        for result in spoken:
            person.hear(result.speech)
        for words in said:
            person.read(words.words)
        fields = person.fields("no_speech", self._min_confidence, self._fusion_model)
        text = " ".join(each.text for each in said if each.text) or None
        addressed = is_addressed(id, [each for each in self._readings if start <= each.time], text)
        shared = {name: value for name, value in fields.items() if name in Utterance.__annotations__}
        return Utterance(time, id, round(max(start, 0.0), 2), round(end, 2), addressed=addressed, text=text, **shared)


def _most_frequent_speaker(spoken: Sequence[SpeechResult]) -> str | None:
    counts = Counter(each.speaker.id for each in spoken if each.speaker.id)
    return counts.most_common(1)[0][0] if counts else None
