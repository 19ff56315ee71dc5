"""A whole recording's evidence as one summary, in constant memory."""

import numpy as np

from edge_emotion.channels import CHANNELS
from edge_emotion.events import Summary, TimedSound
from edge_emotion.evidence import Sighting, Speech, Words
from edge_emotion.tracking.attention import head_of
from edge_emotion.tracking.explanation import explained, word_cues
from edge_emotion.tracking.fusion import charge, fuse, result_fields, top_label
from edge_emotion.tracking.learned_fusion import FusionModel, steady_opinion
from edge_emotion.tracking.movement import RestingFace, WholeMovement
from edge_emotion.tracking.prosody import WholeProsody
from edge_emotion.tracking.sounds import SoundOnsets
from edge_emotion.tracking.window import Mean

MAX_TRANSCRIPT = 1_000_000
"""Characters: about twenty hours of talk."""
MAX_SOUNDS = 10_000


class SummaryBuilder:
    def __init__(self) -> None:
        self.means = {name: Mean() for name in CHANNELS}
        """Each channel's evidence so far."""
        self.faces = self.frames = 0
        self.movement, self._prosody = WholeMovement(), WholeProsody()
        self._most_charged: Words | None = None
        self.transcript: str | None = None
        self._resting_face = RestingFace()
        self._pose_sum = np.zeros(3)
        self._poses = 0
        self._onsets = SoundOnsets()
        self._sounds: list[TimedSound] = []

    def see(self, time: float, sightings: list[Sighting]) -> None:
        """Of several faces, the largest stands for the frame."""
        self.faces = max(self.faces, len(sightings))
        largest = max(sightings, key=lambda sighting: sighting.box[3], default=None)
        if largest is None:
            return
        for name, evidence in largest.channels.items():
            self.means[name].add(evidence)
        if largest.units is not None:
            self.movement.add(self.frames - 1, self._resting_face.relative(largest.units, largest.expression))
        if largest.head:
            self._pose_sum += largest.head
            self._poses += 1

    def hear(self, time: float, speech: Speech | None) -> None:
        """Windows overlap, and those that hold more of an utterance know more."""
        if speech:
            for name, evidence in speech.channels.items():
                self.means[name].add(evidence, speech.seconds**2)
            if speech.contour and speech.spoken:
                self._prosody.add(speech.contour)
        if (sound := self._onsets.hear(time, speech)) and len(self._sounds) < MAX_SOUNDS:
            self._sounds.append(TimedSound(time, sound))

    def read(self, text: str | None, words: Words | None) -> None:
        """One charged sentence is not lost among a few flat ones."""
        if words:
            self.means["words"].add(words.emotion, 0.2 + charge(words.emotion))
            self._most_charged = min(self._most_charged or words, words, key=lambda each: each.emotion.scores[0])
        if text:
            self.transcript = f"{self.transcript or ''} {text}".lstrip()[:MAX_TRANSCRIPT]

    def summary(
        self,
        path: str,
        absent: str,
        min_confidence: float,
        warning: str | None,
        explain: bool = False,
        fusion_model: FusionModel | None = None,
    ) -> Summary:
        channels = {name: mean.result() for name, mean in self.means.items()}
        fused = fuse(**channels, opinion=steady_opinion(fusion_model, channels["face"], channels["voice"]))
        label = top_label(fused.scores, fused.quality, min_confidence) if fused else None
        fields = result_fields(fused, label, absent, min_confidence)
        if explain:
            quoted = word_cues(self._most_charged.weightiest if self._most_charged else ())
            fields = explained(fields, fused, (*self.movement.cues, *self._prosody.cues, *quoted), min_confidence)
        fields["head"] = head_of(tuple(self._pose_sum / self._poses)) if self._poses else None
        fields["sounds"] = tuple(self._sounds)
        return Summary(path, self.faces, warning, transcript=self.transcript, **fields)
