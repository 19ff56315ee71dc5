"""What the models gave for each of a site's clips, so that a head can be tried without running them again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.running import Outcome, Runner, Verdict
from edge_emotion.events import LABELS
from edge_emotion.evidence import Evidence, softmax
from edge_emotion.perception import specs
from edge_emotion.runtime.adaptation import Head
from edge_emotion.runtime.bundle import Bundle, Model, ModelSpec
from edge_emotion.settings import Settings
from edge_emotion.tracking.fusion import top_label
from edge_emotion.tracking.summary import FileSummary
from edge_emotion.tracking.window import Mean

MODELS = {"face": specs.EXPRESSION.name, "voice": specs.VOICE.name}
"""The model that is adapted for each channel."""
MAX_LOOKS = 40
"""Of a longer clip, this many are kept, evenly spread."""

VoiceOutputs = dict[bytes, tuple[np.ndarray, np.ndarray]]
"""The logits and features behind each set of scores."""


@dataclass(frozen=True)
class Clip:
    """One channel of one row. The arrays have a line for each time that the model looked."""

    row: Row
    logits: np.ndarray
    features: np.ndarray
    shares: np.ndarray
    """Each look's share in the clip's summary."""
    quality: float

    @property
    def label(self) -> int:
        return LABELS.index(self.row.truth[0])

    def scores(self, head: Head | None) -> np.ndarray:
        return self.shares @ (head(self.logits, self.features) if head else softmax(self.logits))

    def verdict(self, scores: np.ndarray, min_confidence: float) -> Verdict:
        label = top_label(scores, self.quality, min_confidence)
        return Verdict((label,) if label else (), LABELS[scores.argmax()], float(scores.max()))


class TappedBundle(Bundle):
    """The models as they ship, with whatever an adaptation would be given noted on the way."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.models, settings.backend, settings.threads)
        self.heard: VoiceOutputs = {}

    def model(self, spec: ModelSpec) -> Model:
        model = super().model(spec)
        return replace(model, head=self._note) if spec.name in MODELS.values() else model

    def identity(self, name: str) -> str:
        return self.model(next(spec for spec in specs.of(self) if spec.name == name)).identity

    def _note(self, logits: np.ndarray, features: np.ndarray) -> np.ndarray:
        scores = softmax(logits)
        self.heard[scores.tobytes()] = logits, features.copy()
        return scores


class _Looks(Mean):
    """Keeps each look that counts for a person's summary, and its weight."""

    def __init__(self) -> None:
        super().__init__()
        self._looks: list[tuple[bytes, float]] = []

    def add(self, evidence: Evidence, weight: float = 1.0) -> None:
        before = self._weight
        super().add(evidence, weight)
        self._looks.append((evidence.scores.tobytes(), self._weight - before))

    def clip(self, row: Row, heard: VoiceOutputs) -> Clip | None:
        if not (mean := self.result()):
            return None
        kept = np.linspace(0, len(self._looks) - 1, min(len(self._looks), MAX_LOOKS)).round().astype(int)
        looks = [(*heard[scores], weight) for scores, weight in (self._looks[index] for index in kept)]
        logits, features, weights = map(np.array, zip(*looks, strict=True))
        return Clip(row, logits, features, weights / weights.sum(), mean.quality)


def read_clips(
    rows: Sequence[Row], runner: Runner, bundle: TappedBundle, progress: Callable[[float], None] | None = None
) -> tuple[dict[str, list[Clip]], list[Outcome]]:
    """The clips of each channel, and each row's outcome. `runner` must run `bundle`."""
    clips: dict[str, list[Clip]] = {channel: [] for channel in MODELS}
    outcomes = []
    for row in rows:
        fold = FileSummary(_Looks)
        outcomes.append(runner.read(replace(row, text=None), fold))
        for channel in MODELS:
            looks = fold.main.means[channel]
            assert isinstance(looks, _Looks)
            if not outcomes[-1].error and (clip := looks.clip(row, bundle.heard)):
                clips[channel].append(clip)
        bundle.heard.clear()
        if progress:
            progress(len(outcomes) / len(rows))
    return clips, outcomes
