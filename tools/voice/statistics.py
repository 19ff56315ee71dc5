"""What the tuned encoder makes of each clip, clean and in rooms. The heads are fitted on it."""

from dataclasses import dataclass

import numpy as np
import torch

from edge_emotion.events import LABELS
from edge_emotion.perception.voice.sounds import KINDS
from tools.common.training import quick_precision
from tools.common.workspace import Workspace
from tools.voice import augmentation
from tools.voice.excerpts import beginnings, random_excerpts
from tools.voice.network import Encoder
from tools.voice.recordings import Recordings
from tools.voice.regression import offered_labels
from tools.voice.tapes import Tapes

ROOMS = 4
"""Each clip is heard once as it was recorded, and in so many rooms. On a processor, it is one."""
OTHER_SOUNDS_SHARE = 0.25
"""For each voice in a room, there are so many sounds that are no voice."""
BATCH = 160


@dataclass
class Examples:
    """One line of each array for each time that the encoder heard a sound."""

    statistics: torch.Tensor
    clips: np.ndarray
    """The index of the voice among its split's recordings, or -1 for another sound."""
    labels: np.ndarray
    offered: np.ndarray
    corpora: np.ndarray
    kinds: np.ndarray

    def where(self, keep: np.ndarray) -> "Examples":
        return Examples(**{name: values[keep] for name, values in vars(self).items()})


@torch.no_grad()
def encoded(space: Workspace, encoder: Encoder, recordings: Recordings, tapes: Tapes) -> Examples:
    def statistics(windows: torch.Tensor) -> torch.Tensor:
        with quick_precision(encoder):
            return encoder(windows)[0].flatten(1).float()

    torch.manual_seed(space.seed)
    every = np.arange(len(recordings.rows))
    repeated = np.tile(every, space.sized(ROOMS))
    others = np.full(round(OTHER_SOUNDS_SHARE * len(repeated)), -1)
    size = space.sized(BATCH)
    parts = [statistics(augmentation.clean_utterances(each, tapes)) for each in beginnings(tapes, every).batches(size)]
    for excerpts in random_excerpts(tapes, repeated).batches(size):
        parts.append(statistics(augmentation.utterances_in_rooms(excerpts, tapes)[0]))
    for start in range(0, len(others), size):
        parts.append(statistics(augmentation.false_utterances(tapes, min(size, len(others) - start))))
    clips = np.concatenate([every, repeated, others])

    def column(values: np.ndarray, of_others: object) -> np.ndarray:
        return np.concatenate([values, np.array([of_others])])[clips]

    return Examples(
        torch.cat(parts),
        clips,
        labels=column(recordings.labels, -1),
        offered=column(offered_labels(recordings), [True] * len(LABELS)),
        corpora=column(recordings.column("corpus"), ""),
        kinds=column(np.array([KINDS.index(kind) for kind in recordings.column("kind")]), KINDS.index("other")),
    )
