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
from tools.voice.tuning import HEADS_ONLY, offered_labels

CLIPS_PER_CORPUS = 2000
AUGMENTED_SHARE = 0.5
"""Of the training clips, this share is also heard augmented. All clips of a corpus that was kept back are."""
OTHER_SOUNDS = 4000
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


def encoded(space: Workspace, encoder: Encoder, name: str, split: str) -> Examples:
    """`name` tells this encoder's cached results from another's."""
    recordings = load_recordings(space, split)
    corpora = recordings.column("corpus")
    random = np.random.default_rng(space.seed)
    clean = np.concatenate(
        [random.permutation(np.flatnonzero(corpora == each))[:CLIPS_PER_CORPUS] for each in np.unique(corpora)]
    )
    again = clean[np.isin(corpora[clean], HEADS_ONLY) | (random.random(len(clean)) < AUGMENTED_SHARE)]
    others = np.full(max(round(OTHER_SOUNDS * space.effort), 2), -1)
    clips = np.concatenate([clean, again, others] if split == "train" else [clean, others[:200]])
    augmented = np.arange(len(clips)) >= len(clean)

    def window(place: int) -> np.ndarray:
        chance = np.random.default_rng([space.seed, place])
        if not augmented[place]:
            return augmentation.clean_utterance(recordings.voices[clips[place]])
        other = augmentation.loud_moment if place % 4 else augmentation.other_sound
        sound = recordings.voices[clips[place]] if clips[place] >= 0 else other(recordings, chance)
        return augmentation.augmented_utterance(sound, recordings, chance)[0]

    def statistics(start: int) -> np.ndarray:
        def compute() -> np.ndarray:
            windows = np.stack([window(place) for place in range(start, min(start + CHUNK, len(clips)))])
            with quick_precision(encoder):
                return predict(lambda each: encoder(each)[0].flatten(1).float(), windows, batch=8)

        return space.cached(f"{name}-{split}-{start}.statistics", compute)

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
