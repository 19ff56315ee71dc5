"""All that is known of one person while they are in view."""

from edge_emotion.events import Person
from edge_emotion.evidence import Sighting, Speech
from edge_emotion.settings import Settings
from edge_emotion.tracking.fusion import fuse, result_fields
from edge_emotion.tracking.identity import Motion
from edge_emotion.tracking.speaker import Mouth
from edge_emotion.tracking.window import SteadyLabel, Window


class Track:
    def __init__(self, time: float, settings: Settings) -> None:
        self.id: str | None = None
        """Given on entering."""
        self.first = self.last = time
        self.motion: Motion | None = None
        """None for a voice with no visible speaker."""
        self.mouth = Mouth()
        self.announced: str | None = None
        """The last label that an event gave for this person."""
        self._face, self._voice = Window(settings.window_seconds), Window(settings.window_seconds)
        self._label = SteadyLabel(settings.hold_seconds, settings.min_confidence)
        self._min_confidence = settings.min_confidence

    def see(self, time: float, sighting: Sighting) -> None:
        self.last = time
        self.motion = self.motion or Motion(time, sighting.box)
        self.motion.update(time, sighting.box)
        self.mouth.add(time, sighting.mouth)
        if sighting.expression:
            self._face.add(time, sighting.expression)

    def hear(self, time: float, speech: Speech) -> None:
        if self.motion is None:
            self.last = time
        self._voice.add(time, speech.emotion)

    def describe(self, time: float, face_time: float, voice_time: float, speaking: bool) -> Person:
        """The person now. Each channel's window ends at that channel's last turn, so a slow one does not flicker."""
        assert self.id is not None
        fused = fuse(self._face.mean(face_time), self._voice.mean(voice_time))
        absent = "no_face" if self.motion else "no_speech"
        fields = result_fields(fused, self._label.update(time, fused), absent, self._min_confidence)
        box = None
        if self.motion:
            x, y, width, height = (round(value, 4) for value in self.motion.box)
            box = (x, y, min(width, round(1 - x, 4)), min(height, round(1 - y, 4)))
        return Person(id=self.id, box=box, speaking=speaking, **fields)
