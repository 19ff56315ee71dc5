"""Keeps the evidence of a scene, so that the tracker's constants can be tried on it without running a model."""

from collections import defaultdict
from dataclasses import dataclass, field

from edge_emotion.api.analysis import Analyzer
from edge_emotion.events import Person, Reading
from edge_emotion.evidence import Sighting, Speech
from edge_emotion.results import FrameResult, SpeechResult
from tools.scoring.scenes import Scene, SceneRecording, Stretch


@dataclass
class Trace:
    """A scene's readings, and the evidence that the tracker gave to each person, by their id."""

    scene: Scene
    stretches: list[Stretch]
    readings: list[tuple[float, tuple[Person, ...]]] = field(default_factory=list)
    evidence: dict[str, list[tuple[float, Sighting | Speech]]] = field(default_factory=lambda: defaultdict(list))


def trace_of(analyzer: Analyzer, scene: Scene, recording: SceneRecording) -> Trace:
    trace = Trace(scene, recording.stretches)
    for result in analyzer.results(recording):
        if isinstance(result, Reading):
            trace.readings.append((result.time, result.people))
        elif isinstance(result, FrameResult):
            for face in result.faces or ():
                trace.evidence[face.person.id].append((result.time, face.sighting))
        elif isinstance(result, SpeechResult) and result.speaker.id:
            trace.evidence[result.speaker.id].append((result.time, result.speech))
    trace.evidence = {id: sorted(timed, key=lambda pair: pair[0]) for id, timed in trace.evidence.items()}
    return trace
