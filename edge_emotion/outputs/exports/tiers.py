"""Collects what each person in a recording showed and said, as tiers of labelled spans."""

from collections import defaultdict
from dataclasses import dataclass

from edge_emotion.events import Reading, Utterance
from edge_emotion.pipeline.scheduler import READINGS_PER_SECOND

KINDS = ("speech", "emotion", "text")
"""Each turn with its label; the label that the person showed over time; and what they said in each turn."""
NO_LABEL = "no label"


@dataclass
class Span:
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Tier:
    person: str
    kind: str
    spans: list[Span]
    """In order. They do not overlap, and none is empty."""

    @property
    def name(self) -> str:
        return f"{self.person} {self.kind}"


class Tiers:
    """Takes the results of one recording."""

    def __init__(self) -> None:
        self._spans: dict[str, dict[str, list[Span]]] = defaultdict(lambda: {"speech": [], "emotion": []})
        self.seconds = 0.0
        """The length of the recording, as far as its results reach."""

    def take(self, result: object) -> None:
        if isinstance(result, Reading):
            self._take_reading(result)
        elif isinstance(result, Utterance) and result.id:
            self._add(result.id, "speech", Span(result.start, result.end, result.label or NO_LABEL))
            if result.text:
                self._add(result.id, "text", Span(result.start, result.end, result.text))

    def all(self) -> list[Tier]:
        people = sorted(self._spans, key=lambda id: int(id[1:]))
        return [Tier(id, kind, self._spans[id][kind]) for id in people for kind in KINDS if kind in self._spans[id]]

    def _take_reading(self, reading: Reading) -> None:
        end = round(reading.time + 1 / READINGS_PER_SECOND, 3)
        self.seconds = max(self.seconds, end)
        for person in reading.people:
            spans = self._spans[person.id]["emotion"]
            if spans and (spans[-1].text, spans[-1].end) == (person.label, round(reading.time, 3)):
                spans[-1].end = end
            elif person.label:
                spans.append(Span(round(reading.time, 3), end, person.label))

    def _add(self, id: str, kind: str, span: Span) -> None:
        spans = self._spans[id].setdefault(kind, [])
        span.start = max(span.start, spans[-1].end if spans else 0.0)
        if span.end > span.start:
            spans.append(span)
            self.seconds = max(self.seconds, span.end)
