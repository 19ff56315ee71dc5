"""All that is known of one person while they are in view."""

from dataclasses import replace

from edge_emotion.events import Attention, Engagement, Event, Gesture, Mood, Person, Sound
from edge_emotion.evidence import Contour, Sighting, Speech, Words
from edge_emotion.settings import Settings
from edge_emotion.tracking.attention import FacingDetector
from edge_emotion.tracking.engagement import EngagementDetector
from edge_emotion.tracking.estimator import EmotionEstimator
from edge_emotion.tracking.explanation import explained, word_cues
from edge_emotion.tracking.fusion import result_fields
from edge_emotion.tracking.gestures import GestureDetector
from edge_emotion.tracking.identity import Motion
from edge_emotion.tracking.learned_fusion import FusionModel
from edge_emotion.tracking.mood import MoodDetector
from edge_emotion.tracking.movement import Movement, RestingFace
from edge_emotion.tracking.prosody import ProsodyBaseline
from edge_emotion.tracking.scenery import SceneryDetector
from edge_emotion.tracking.turns.finder import Talker
from edge_emotion.tracking.turns.lips import Mouth
from edge_emotion.tracking.visits import VisitBuilder


class Track:
    """One person: their evidence in each channel, and what it shows over time."""

    def __init__(self, time: float, settings: Settings, fusion_model: FusionModel | None = None) -> None:
        self.id: str | None = None
        """Given on entering."""
        self.first = self.last = time
        self.motion: Motion | None = None
        """None for a voice with no visible speaker."""
        self.sighting: Sighting | None = None
        """The latest."""
        self.talker = Talker()
        self.speaking = False
        self.stays = False
        """Whether someone who is not in view keeps their id through any silence."""
        self.visit = VisitBuilder(settings)
        self.attention = FacingDetector(settings)
        self.engagement = EngagementDetector(settings, time)
        self.rigidity = SceneryDetector()
        self.was_there_at_start = False
        """Such a face was not seen to arrive, so it may be a picture until it moves."""
        self.mood = MoodDetector()
        self._resting_face = RestingFace()
        self._gestures = GestureDetector()
        self._unreported: list[tuple[type[Gesture | Sound], str]] = []
        """The gestures and sounds since the last reading, each as its kind of event and its name."""
        self._reported_facing = False
        self._reported_engaged = False
        self._mood_change: Mood | None = None
        """The event that goes with the latest reading, if their mood changed in it."""
        self.announced: str | None = None
        """The last label that an event gave for this person."""
        self.awaited = 0
        """How many of their utterances are being transcribed."""
        self._emotion = EmotionEstimator(settings, fusion_model)
        self._min_confidence = settings.min_confidence
        self._explain = settings.explain
        self._movement = Movement()
        self._prosody = ProsodyBaseline()

    def see(self, time: float, sighting: Sighting) -> None:
        self.sighting = sighting
        self.last = time
        self.motion = self.motion or Motion(time, sighting.box)
        self.motion.update(time, sighting.box)
        self.talker.mouth = self.talker.mouth or Mouth()
        self.talker.mouth.add(time, sighting.mouth)
        self._emotion.see(time, sighting)
        if sighting.units is not None:
            self._movement.add(time, self._resting_face.relative(sighting.units, sighting.expression))
        if sighting.head:
            self.attention.see(time, sighting.head)
        self.rigidity.see(time, sighting)
        if gesture := self._gestures.see(time, sighting):
            self._unreported.append((Gesture, gesture))

    def hear(self, time: float, speech: Speech) -> None:
        if self.motion is None:
            self.last = time
        self._emotion.hear(time, speech)

    def add_contour(self, contour: Contour) -> None:
        self._prosody.add(contour)

    def speak(self, time: float) -> None:
        """Take note that the turn which is going on is theirs."""
        self.speaking = True
        if self.motion is None:
            self.last = time

    def forget_voice(self) -> None:
        """Take back the latest speech, which has turned out to be someone else's."""
        self._emotion.forget_voice()

    def read(self, time: float, words: Words) -> None:
        self._emotion.read(time, words)
        self.mood.read(words.complaint)

    def add_sound(self, name: str) -> None:
        """Take note that a sound without words began."""
        self._unreported.append((Sound, name))

    def happiness(self, time: float) -> float:
        """The face's score for `happy`, or 0 with no face."""
        return self._emotion.happiness(time)

    def behaviour(self, time: float, person: Person) -> list[Event]:
        """The attention, engagement, gesture, sound and mood events that go with this reading of the person."""
        events: list[Event] = []
        if person.facing is not None and person.facing != self._reported_facing:
            self._reported_facing = person.facing
            events.append(Attention(time, person.id, person.facing))
        if person.engaged != self._reported_engaged:
            self._reported_engaged = person.engaged
            events.append(Engagement(time, person.id, "engaged" if person.engaged else "disengaged"))
        events += [kind(time, person.id, name) for kind, name in self._unreported]
        self._unreported.clear()
        if self._mood_change:
            events.append(self._mood_change)
        return events

    def lingers(self, time: float) -> bool:
        """Whether they stay past `leave_seconds`.

        An unseen speaker stays for their words, and until they have settled. A face that has gone cannot stay,
        because its place may be another's.
        """
        has_words = self.awaited > 0 or self._emotion.words_evidence(time) is not None
        return self.motion is None and (has_words or self.mood.upset or self.stays)

    def describe(self, time: float, face_time: float, voice_time: float, speaking: bool) -> Person:
        """The person now. `face_time` and `voice_time` are when those channels last ran."""
        assert self.id is not None
        fused, label = self._emotion.update(time, face_time, voice_time, speaking)
        absent = "no_speech" if self.sighting is None else "distorted" if self.sighting.distorted else "no_face"
        fields = result_fields(fused, label, absent, self._min_confidence)
        if self._explain:
            quoted = word_cues(self._emotion.words.weightiest if self._emotion.words else ())
            cues = (*self._movement.cues(face_time), *self._prosody.cues(voice_time), *quoted)
            fields = explained(fields, fused, cues, self._min_confidence)
        box = None
        if self.motion:
            x, y, width, height = (round(value, 4) for value in self.motion.box)
            box = (x, y, min(width, round(1 - x, 4)), min(height, round(1 - y, 4)))
        self.attention.update(time, face_time)
        fields |= {"head": self.attention.head, "facing": self.attention.facing}
        scenery = self.rigidity.scenery
        if box:
            alive = not scenery and (self.rigidity.moved or not self.was_there_at_start)
            self.engagement.update(time, box, bool(self.attention.facing), alive)
        person = Person(
            id=self.id, box=box, speaking=speaking, engaged=self.engagement.engaged, scenery=scenery, **fields
        )
        self._mood_change = self._clear_mood(time, person) if scenery else self.mood.update(time, person)
        return replace(person, upset=True) if self.mood.upset else person

    def _clear_mood(self, time: float, person: Person) -> Mood | None:
        was_upset = self.mood.upset
        self.mood = MoodDetector()
        return Mood(time, person.id, "settled", ()) if was_upset else None
