"""A whole recording's evidence as one summary, in constant memory."""

from edge_emotion.events import Summary
from edge_emotion.evidence import Sighting, Speech
from edge_emotion.tracking.fusion import fuse, result_fields, top_label
from edge_emotion.tracking.window import Mean


class Tally:
    def __init__(self) -> None:
        self.face, self.voice = Mean(), Mean()
        self.faces = 0

    def see(self, time: float, sightings: list[Sighting]) -> None:
        """Of several faces, the largest stands for the frame."""
        self.faces = max(self.faces, len(sightings))
        largest = max(sightings, key=lambda sighting: sighting.box[3], default=None)
        if largest and largest.expression:
            self.face.add(largest.expression)

    def hear(self, time: float, speech: Speech | None) -> None:
        """Windows overlap, and those that hold more of an utterance know more."""
        if speech:
            self.voice.add(speech.emotion, speech.seconds**2)

    def summary(self, path: str, absent: str, min_confidence: float, warning: str | None) -> Summary:
        fused = fuse(self.face.result(), self.voice.result())
        label = top_label(fused.scores, fused.quality, min_confidence) if fused else None
        return Summary(path, self.faces, warning, **result_fields(fused, label, absent, min_confidence))
