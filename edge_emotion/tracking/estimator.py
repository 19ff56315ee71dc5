"""From one person's evidence over time to the scores and the label that are shown."""

from edge_emotion.channels import channels_of
from edge_emotion.events import LABELS
from edge_emotion.evidence import Evidence, Sighting, Speech, Words, ramp
from edge_emotion.settings import Settings
from edge_emotion.tracking.dynamics import FITTED, Dynamics
from edge_emotion.tracking.fusion import CLEAR, Fused, fuse
from edge_emotion.tracking.learned_fusion import EvidenceHistory, FusionModel
from edge_emotion.tracking.resting_expression import RestingExpression
from edge_emotion.tracking.voice_memory import VoiceMemory
from edge_emotion.tracking.window import SteadyLabel, Window

WORDS_SECONDS = 4.0
"""Words count for this long after they arrive, or for the window if that is longer. They fade in the second half."""


class EmotionEstimator:
    """Adds up each channel's evidence, fuses the channels, and holds the label steady."""

    def __init__(self, settings: Settings, fusion_model: FusionModel | None, dynamics: Dynamics = FITTED) -> None:
        seconds = settings.window_seconds
        self._seen = {name: Window(seconds) for name in channels_of("picture")}
        self._heard = {name: VoiceMemory(seconds, dynamics) for name in channels_of("sound")}
        self._resting = RestingExpression(dynamics)
        self._history = EvidenceHistory(fusion_model)
        self._label = SteadyLabel(settings.hold_seconds, settings.min_confidence)
        self.words: Words | None = None
        """The latest, for as long as they count."""
        self._words_time = 0.0
        self._words_seconds = max(WORDS_SECONDS, settings.window_seconds)

    def see(self, time: float, sighting: Sighting) -> None:
        for name, evidence in sighting.channels.items():
            self._seen[name].add(time, self._resting.relative(time, evidence) if name == "face" else evidence)

    def hear(self, time: float, speech: Speech) -> None:
        for name, evidence in speech.channels.items():
            self._heard[name].add(time, evidence, speech.seconds, speech.spoken)

    def forget_voice(self) -> None:
        """Start the voice afresh, as the latest speech has turned out to be someone else's."""
        for memory in self._heard.values():
            memory.clear()

    def read(self, time: float, words: Words) -> None:
        self.words = words
        self._words_time = time

    def happiness(self, time: float) -> float:
        """The face's score for `happy`, or 0 with no face."""
        face = self._seen["face"].mean(time)
        return float(face.scores[LABELS.index("happy")]) if face else 0.0

    def words_evidence(self, time: float) -> Evidence | None:
        """What the latest words still count for."""
        left = ramp(time - self._words_time, self._words_seconds, self._words_seconds / 2)
        self.words = self.words if left > 0 else None
        return Evidence(self.words.emotion.scores, self.words.emotion.quality * left) if self.words else None

    def update(
        self, time: float, face_time: float, voice_time: float, speaking: bool
    ) -> tuple[Fused | None, str | None]:
        """The scores and the label now. Each channel is read as of its last run, so a slow one does not flicker."""
        channels = {name: window.mean(face_time) for name, window in self._seen.items()}
        seen = ramp(channels["face"].quality, 0.0, CLEAR) if channels["face"] else 0.0
        channels |= {name: memory.mean(voice_time, seen) for name, memory in self._heard.items()}
        learned = self._history.fusion_weights(time, channels["face"], channels["voice"], speaking)
        fused = fuse(**channels, words=self.words_evidence(time), learned=learned)
        new_words_decide = fused is not None and self._words_time == time and fused.weights.get("words", 0) >= 0.5
        return fused, self._label.update(time, fused, at_once=new_words_decide)
