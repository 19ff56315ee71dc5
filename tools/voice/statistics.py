"""What the tuned encoder makes of each clip, clean and augmented. The heads are fitted on it."""

from dataclasses import dataclass

import numpy as np

from edge_emotion.events import LABELS
from edge_emotion.perception.voice.sounds import KINDS
from tools.common.training import predict, quick_precision
from tools.common.workspace import Workspace
from tools.voice import augmentation
from tools.voice.network import Encoder
from tools.voice.recordings import load_recordings
from tools.voice.tuning import offered_labels

CLIPS_PER_CORPUS = {"train": 1500, "valid": 300}
OTHER_SOUNDS = 3000
CHUNK = 2000


@dataclass
class Examples:
    """One line of each array for each time that the encoder heard a sound."""

    statistics: np.ndarray
    clips: np.ndarray
    """The index of the voice among its split's recordings, or -1 for another sound."""
    augmented: np.ndarray
    labels: np.ndarray
    offered: np.ndarray
    corpora: np.ndarray
    speakers: np.ndarray
    kinds: np.ndarray

    def where(self, keep: np.ndarray) -> "Examples":
        return Examples(**{name: values[keep] for name, values in vars(self).items()})


def encoded(space: Workspace, encoder: Encoder, split: str) -> Examples:
    """Each clip is heard in a room, and every second one as recorded too."""
    recordings = load_recordings(space, split)
    corpora = recordings.column("corpus")
    random = np.random.default_rng(space.seed)
    most = CLIPS_PER_CORPUS[split]
    chosen = np.concatenate([random.permutation(np.flatnonzero(corpora == each))[:most] for each in np.unique(corpora)])
    clean = chosen[::2]
    others = np.full(max(round(OTHER_SOUNDS * min(space.effort, 1)), 2), -1)
    clips = np.concatenate([clean, chosen, others if split == "train" else others[:300]])
    augmented = np.arange(len(clips)) >= len(clean)

    def window(place: int) -> np.ndarray:
        chance = np.random.default_rng([space.seed, place])
        if not augmented[place]:
            return augmentation.clean_utterance(recordings.voices[clips[place]])
        if clips[place] < 0:
            return augmentation.false_utterance(recordings, chance)
        return augmentation.augmented_utterance(recordings.voices[clips[place]], recordings, chance)[0]

    def statistics(start: int) -> np.ndarray:
        def compute() -> np.ndarray:
            windows = np.stack([window(place) for place in range(start, min(start + CHUNK, len(clips)))])
            with quick_precision(encoder):
                return predict(lambda each: encoder(each)[0].flatten(1).float(), windows, batch=8)

        return space.cached(f"voice-{split}-{start}.statistics", compute)

    def column(values: np.ndarray, of_others: object) -> np.ndarray:
        return np.concatenate([values, np.array([of_others])])[clips]

    return Examples(
        np.concatenate([statistics(start) for start in range(0, len(clips), CHUNK)]),
        clips,
        augmented,
        labels=column(recordings.labels, -1),
        offered=column(offered_labels(recordings), [True] * len(LABELS)),
        corpora=column(corpora, ""),
        speakers=column(recordings.column("speaker"), ""),
        kinds=column(np.array([KINDS.index(kind) for kind in recordings.column("kind")]), KINDS.index("other")),
    )
