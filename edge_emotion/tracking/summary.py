"""Summaries: folds over a pipeline's results, in bounded memory.

They add up each channel's own evidence, and not the label that a stream holds steady.
"""

from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from edge_emotion.channels import CHANNELS
from edge_emotion.events import (
    LABELS,
    Enter,
    Leave,
    Participant,
    Person,
    Reading,
    Status,
    Summary,
    TimedSound,
    Utterance,
)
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
MAX_DEPARTED = 1000
"""Of the people who have left, only this many are kept: the most prominent."""
MAX_STEP_SECONDS = 1.0
"""A frame stands for the time since the one before, up to this."""
FIRST_STEP_SECONDS = 0.1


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


@dataclass
class _Participant:
    """All that is added up for one id."""

    evidence: PersonSummary
    prominence: float = 0.0
    seen_seconds: float = 0.0
    speech_seconds: float = 0.0
    turns: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    """How many readings gave each label."""


@dataclass
class _Voice:
    """One speaker who is not in view. They get a new id after each pause, so this may span many."""

    evidence: PersonSummary
    runs: int = 0


class FileSummary:
    """Takes the results of one recording, and summarizes each person in it.

    The main person is the face with the most seconds in view and speaking, where a smaller face's seconds count for
    less. With no face, it is the voice that spoke most.
    """

    def __init__(self, new_mean: Callable[[], Mean] = Mean) -> None:
        self._new_mean = new_mean
        self.one_person = False
        """Set it if the sound is known to be that of the face, though they come from separate files."""
        self._people: dict[str, _Participant] = {}
        self._departed: set[str] = set()
        self._all_speech = PersonSummary(new_mean)
        """Filled only for `one_person`."""
        self._main_voice = self._last_voice = _Voice(PersonSummary(new_mean))
        self._voices: dict[str | None, _Voice] = {}
        """By the id of each speaker who is present and not in view."""
        self._most_faces = 0
        self._last_frame: float | None = None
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
        elif isinstance(result, Reading):
            for person in result.people:
                self._person(person.id).labels.update([person.label] if person.label else [])
        elif isinstance(result, Utterance) and result.id:
            self._take_utterance(result.id, result.end - result.start)
        elif isinstance(result, Enter):
            self._departed.discard(result.id)
        elif isinstance(result, Leave) and result.id in self._people:
            self._take_departure(result.id)
        elif isinstance(result, Status) and result.state not in ("ok", "moved"):  # An edited video cuts between views.
            self._warnings[result.state] = result.message

    @property
    def main(self) -> PersonSummary:
        faces = [person for person in self._people.values() if person.evidence.seen]
        return max(faces, key=lambda person: person.prominence).evidence if faces else self._main_voice.evidence

    def participants(self, settings: Settings, fusion_model: FusionModel | None = None) -> tuple[Participant, ...]:
        found = []
        for id in sorted(self._people, key=lambda id: int(id[1:])):
            person = self._people[id]
            absent = "no_face" if person.evidence.seen else "no_speech"
            fields = person.evidence.fields(absent, settings.min_confidence, fusion_model)
            labelled = person.labels.total()
            found.append(
                Participant(
                    id=id,
                    shares={name: round(person.labels[name] / labelled, 3) for name in LABELS} if labelled else None,
                    seen_seconds=round(person.seen_seconds, 2),
                    speech_seconds=round(person.speech_seconds, 2),
                    turns=person.turns,
                    **{name: fields[name] for name in ("label", "reason", "scores", "valence", "arousal")},
                )
            )
        return tuple(found)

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
        gap = FIRST_STEP_SECONDS if self._last_frame is None else frame.time - self._last_frame
        seconds = min(max(gap, 0.0), MAX_STEP_SECONDS)
        self._last_frame = frame.time
        self._most_faces = max(self._most_faces, len(frame.faces))
        self.last_people = tuple(face.person for face in frame.faces)
        tallest = max((face.sighting.box[3] for face in frame.faces), default=0.0)
        for face in frame.faces:
            person = self._person(face.person.id)
            person.evidence.see(frame.number, face.sighting)
            person.seen_seconds += seconds
            if not face.person.scenery:
                person.prominence += seconds * face.sighting.box[3] / tallest

    def _take_speech(self, result: SpeechResult) -> None:
        for person in self._credited_with(result.speaker):
            person.hear(result.speech)
        if (sound := self._onsets.hear(result.time, result.speech)) and len(self._sounds) < MAX_SOUNDS:
            self._sounds.append(TimedSound(result.time, sound))

    def _take_words(self, result: WordsResult) -> None:
        for person in self._credited_with(result.speaker):
            person.read(result.words)
        if result.text:
            self._transcript = f"{self._transcript or ''} {result.text}".lstrip()[:MAX_TRANSCRIPT]

    def _take_utterance(self, id: str, seconds: float) -> None:
        person = self._person(id)
        person.turns += 1
        person.speech_seconds += seconds
        person.prominence += seconds

    def _take_departure(self, id: str) -> None:
        self._voices.pop(id, None)
        self._departed.add(id)
        if len(self._departed) > MAX_DEPARTED:
            least = min(self._departed, key=lambda id: self._people[id].prominence)
            self._departed.remove(least)
            del self._people[least]
            self._warnings["crowd"] = f"Of those who left, only the {MAX_DEPARTED} most prominent are listed."

    def _credited_with(self, speaker: Speaker) -> list[PersonSummary]:
        voices = [] if speaker.seen else [self._voice(speaker.id)]
        if self.one_person:
            return [*voices, self._all_speech, *(person.evidence for person in self._people.values())]
        return [*voices, self._person(speaker.id).evidence] if speaker.id else voices

    def _voice(self, id: str | None) -> PersonSummary:
        """A new id goes on with the last voice, unless that one's id is still there: then the two were told apart."""
        if id not in self._voices:
            is_another = id is not None and any(self._voices)
            self._voices[id] = _Voice(PersonSummary(self._new_mean)) if is_another else self._last_voice
        voice = self._last_voice = self._voices[id]
        voice.runs += 1
        if voice.runs > self._main_voice.runs:
            self._main_voice = voice
        return voice.evidence

    def _person(self, id: str) -> _Participant:
        if id not in self._people:
            self._people[id] = _Participant(deepcopy(self._all_speech))
        return self._people[id]
