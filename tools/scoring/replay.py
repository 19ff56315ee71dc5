"""Keeps the evidence of a scene, so that the tracker's constants can be tried on it without running a model."""

from collections import defaultdict, deque
from dataclasses import dataclass, field, replace

from edge_emotion.api.analysis import Analyzer
from edge_emotion.evaluation.live import LiveRecord
from edge_emotion.events import Reading
from edge_emotion.evidence import Sighting, Speech
from edge_emotion.pipeline.scheduler import FRAME_LEAD_SECONDS
from edge_emotion.results import FrameResult, SpeechResult
from edge_emotion.settings import Settings
from edge_emotion.tracking.dynamics import Dynamics
from edge_emotion.tracking.estimator import EmotionEstimator
from edge_emotion.tracking.fusion import result_fields
from edge_emotion.tracking.learned_fusion import FusionModel
from edge_emotion.tracking.mood import MoodDetector
from tools.scoring.live import Played
from tools.scoring.scenes import Scene, SceneRecording, Stretch


@dataclass
class Trace:
    """A scene's readings, and the evidence that the tracker gave to each person, by their id."""

    scene: Scene
    stretches: list[Stretch]
    readings: list[Reading] = field(default_factory=list)
    evidence: dict[str, list[tuple[float, Sighting | Speech]]] = field(default_factory=lambda: defaultdict(list))


def trace_of(analyzer: Analyzer, scene: Scene, recording: SceneRecording) -> Trace:
    trace = Trace(scene, recording.stretches)
    for result in analyzer.results(recording):
        if isinstance(result, Reading):
            trace.readings.append(result)
        elif isinstance(result, FrameResult):
            for face in result.faces or ():
                trace.evidence[face.person.id].append((result.time, face.sighting))
        elif isinstance(result, SpeechResult) and result.speaker.id:
            trace.evidence[result.speaker.id].append((result.time, result.speech))
    trace.evidence = {id: sorted(timed, key=lambda pair: pair[0]) for id, timed in trace.evidence.items()}
    return trace


def replayed(trace: Trace, settings: Settings, model: FusionModel | None, dynamics: Dynamics) -> Played:
    """What the stream would have shown with these constants. Who is present, and who speaks, stay as they were."""
    record = LiveRecord()
    waiting = defaultdict(deque, {id: deque(timed) for id, timed in trace.evidence.items()})
    estimators: dict[str, EmotionEstimator] = defaultdict(lambda: EmotionEstimator(settings, model, dynamics))
    moods: dict[bool, MoodDetector] = defaultdict(lambda: MoodDetector(dynamics))
    for reading in trace.readings:
        people = []
        for person in reading.people:
            estimator = estimators[person.id]
            while waiting[person.id] and waiting[person.id][0][0] <= reading.time + FRAME_LEAD_SECONDS:
                time, evidence = waiting[person.id].popleft()
                if isinstance(evidence, Speech):
                    estimator.hear(time, evidence)
                else:
                    estimator.see(time, evidence)
            fused, label = estimator.update(reading.time, reading.time, reading.time, person.speaking)
            people.append(replace(person, **result_fields(fused, label, "no_evidence", settings.min_confidence)))
            # A scene has one face at most, and all unseen speakers share one mood.
            record.take(moods[person.box is None].update(reading.time, people[-1]))
        record.take(replace(reading, people=tuple(people)))
    return Played(trace.scene, trace.stretches, record)
