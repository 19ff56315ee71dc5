"""Summaries: folds over a pipeline's results, in constant memory.

They add up each channel's own evidence, and not the label that a stream holds steady.
"""

import math
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from edge_emotion.channels import CHANNELS
from edge_emotion.events import Leave, Person, Status, Summary, TimedSound
from edge_emotion.evidence import Sighting, Speech, Words
from edge_emotion.results import FrameResult, Speaker, SpeechResult, WordsResult
from edge_emotion.settings import Settings
from edge_emotion.tracking.attention import head_of
from edge_emotion.tracking.explanation import explained, word_cues
from edge_emotion.tracking.fusion import emotionality, fuse, result_fields, top_label
from edge_emotion.tracking.learned_fusion import FusionModel, steady_weights
from edge_emotion.tracking.movement import RestingFace, WholeMovement
from edge_emotion.tracking.prosody import WholeProsody
from edge_emotion.tracking.sounds import SoundOnsets
from edge_emotion.tracking.window import Mean

MAX_TRANSCRIPT = 1_000_000
"""Characters: about twenty hours of talk."""
MAX_SOUNDS = 10_000
MAX_DEPARTED = 32
"""Of the people who have left, only this many are kept: the most prominent."""
MAX_STEP_SECONDS = 0.25
"""A frame, or a run of the voice channel, stands for the time since the one before, up to this."""


class PersonSummary:
    """The evidence of one person, added up."""

    def __init__(self, new_mean: Callable[[], Mean] = Mean) -> None:
        self.means = {name: new_mean() for name in CHANNELS}
        """Each channel's evidence so far."""
        self.movement = WholeMovement()
        self.seen = False
        self._resting_face = RestingFace()
        self._pose_sum = np.zeros(3)
        self._poses = 0
        self._prosody = WholeProsody()
        self._most_emotional_words: Words | None = None

    def see(self, frame_number: int, sighting: Sighting) -> None:
        self.seen = True
        for name, evidence in sighting.channels.items():
            self.means[name].add(evidence)
        if sighting.units is not None:
            self.movement.add(frame_number, self._resting_face.relative(sighting.units, sighting.expression))
        if sighting.head:
            self._pose_sum += sighting.head
            self._poses += 1

    def hear(self, speech: Speech) -> None:
        """Add a run of the voice channel. Runs overlap, so one that holds more of an utterance counts for more."""
        for name, evidence in speech.channels.items():
            self.means[name].add(evidence, speech.seconds**2)
        if speech.contour and speech.spoken:
            self._prosody.add(speech.contour)

    def read(self, words: Words | None) -> None:
        """Add an utterance's words. Emotional ones count for more, so that they are not lost among flat ones."""
        if words is None:
            return
        self.means["words"].add(words.emotion, 0.2 + emotionality(words.emotion))
        earlier = self._most_emotional_words or words
        self._most_emotional_words = min(earlier, words, key=lambda each: each.emotion.scores[0])

    def fields(
        self, absent: str, min_confidence: float, fusion_model: FusionModel | None, explain: bool = False
    ) -> dict[str, Any]:
        """The fields that a `Summary` shares with a `Person`. `absent` is the reason if there is no evidence."""
        channels = {name: mean.result() for name, mean in self.means.items()}
        fused = fuse(**channels, learned=steady_weights(fusion_model, channels["face"], channels["voice"]))
        label = top_label(fused.scores, fused.quality, min_confidence) if fused else None
        fields = result_fields(fused, label, absent, min_confidence)
        if explain:
            quoted = word_cues(self._most_emotional_words.weightiest if self._most_emotional_words else ())
            fields = explained(fields, fused, (*self.movement.cues, *self._prosody.cues, *quoted), min_confidence)
        fields["head"] = head_of(tuple(self._pose_sum / self._poses)) if self._poses else None
        return fields


class FileSummary:
    """Takes the results of one recording, and summarizes its main person.

    That is the face with the most seconds in view and speaking, where a smaller face's seconds count for less.
    Speech that was given to no face counts for every face: it is often theirs, with lips that could not be followed.
    """

    def __init__(self, new_mean: Callable[[], Mean] = Mean) -> None:
        self._people: dict[str, PersonSummary] = {}
        """Each face, by its id."""
        self._prominence: dict[str, float] = {}
        self._departed: set[str] = set()
        self._unseen = PersonSummary(new_mean)
        """All speech that was given to no face. An unseen speaker gets a new id after each pause."""
        self._most_faces = 0
        self._last_frame = self._last_speech = -math.inf
        self._onsets = SoundOnsets()
        self._sounds: list[TimedSound] = []
        self._transcript: str | None = None
        self._warnings: dict[str, str] = {}
        self.last_people: tuple[Person, ...] = ()
        """Those in the last frame that was looked at."""

    def take(self, result: object) -> None:
        if isinstance(result, FrameResult):
            self._take_frame(result)
        elif isinstance(result, SpeechResult):
            self._take_speech(result)
        elif isinstance(result, WordsResult):
            self._take_words(result)
        elif isinstance(result, Leave) and result.id in self._people:
            self._take_departure(result.id)
        elif isinstance(result, Status) and result.state not in ("ok", "moved"):  # An edited video cuts between views.
            self._warnings[result.state] = result.message

    @property
    def main(self) -> PersonSummary:
        if not self._people:
            return self._unseen
        return self._people[max(self._people, key=self._prominence.__getitem__)]

    def summary(self, path: str, absent: str, settings: Settings, fusion_model: FusionModel | None = None) -> Summary:
        """The sounds, the transcript and the warning are those of the whole file."""
        absent = "distorted" if "distorted" in self._warnings else absent
        fields = self.main.fields(absent, settings.min_confidence, fusion_model, settings.explain)
        warning = " ".join(self._warnings.values()) or None
        return Summary(
            path, self._most_faces, warning, transcript=self._transcript, sounds=tuple(self._sounds), **fields
        )

    def _take_frame(self, frame: FrameResult) -> None:
        if frame.faces is None:
            return
        seconds = min(frame.time - self._last_frame, MAX_STEP_SECONDS)
        self._last_frame = frame.time
        self._most_faces = max(self._most_faces, len(frame.faces))
        self.last_people = tuple(face.person for face in frame.faces)
        tallest = max((face.sighting.box[3] for face in frame.faces), default=0.0)
        for face in frame.faces:
            self._person(face.person.id).see(frame.number, face.sighting)
            self._prominence[face.person.id] += seconds * face.sighting.box[3] / tallest

    def _take_speech(self, result: SpeechResult) -> None:
        for person in self._credited_with(result.speaker):
            person.hear(result.speech)
        if result.speaker.id and result.speaker.seen:
            self._prominence[result.speaker.id] += min(result.time - self._last_speech, MAX_STEP_SECONDS)
        self._last_speech = result.time
        if (sound := self._onsets.hear(result.time, result.speech)) and len(self._sounds) < MAX_SOUNDS:
            self._sounds.append(TimedSound(result.time, sound))

    def _take_words(self, result: WordsResult) -> None:
        for person in self._credited_with(result.speaker):
            person.read(result.words)
        if result.text:
            self._transcript = f"{self._transcript or ''} {result.text}".lstrip()[:MAX_TRANSCRIPT]

    def _take_departure(self, id: str) -> None:
        self._departed.add(id)
        if len(self._departed) > MAX_DEPARTED:
            least = min(self._departed, key=self._prominence.__getitem__)
            self._departed.remove(least)
            del self._people[least]
            del self._prominence[least]

    def _credited_with(self, speaker: Speaker) -> list[PersonSummary]:
        if speaker.id and speaker.seen:
            return [self._person(speaker.id)]
        return [self._unseen, *self._people.values()]

    def _person(self, id: str) -> PersonSummary:
        if id not in self._people:
            self._people[id] = deepcopy(self._unseen)
            self._prominence[id] = 0.0
        return self._people[id]
