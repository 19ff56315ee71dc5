"""Excerpts of utterances, each at its own speed. The teacher hears them clean, and the student in a room."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from edge_emotion.perception.voice.features import HOP, UTTERANCE_FRAMES
from tools.voice.clips import UNACTED
from tools.voice.recordings import Recordings
from tools.voice.tapes import SHORTEST_FRAMES, Tapes, at_speed, source_length

SPEED = 0.09
"""The deviation of the logarithm of the speed."""
BEGUN_SHARE = 0.25
"""Live, an utterance may have only begun."""


@dataclass(frozen=True)
class Excerpts:
    """A column of each, with a row for each excerpt."""

    clips: torch.Tensor
    firsts: torch.Tensor
    """The sample of the utterance at which it begins."""
    speeds: torch.Tensor
    frames: torch.Tensor
    """Its length."""

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, rows: torch.Tensor | slice) -> "Excerpts":
        return Excerpts(*(column[rows] for column in vars(self).values()))

    def to(self, device: str) -> "Excerpts":
        return Excerpts(*(column.to(device) for column in vars(self).values()))

    def batches(self, size: int) -> Iterator["Excerpts"]:
        return (self[start : start + size] for start in range(0, len(self), size))

    def sound(self, tapes: Tapes, length: int, lead: int = 0) -> torch.Tensor:
        """So many samples, of which the first `lead` come before the excerpt."""
        firsts = self.firsts - (lead * self.speeds).long()
        return at_speed(tapes.utterances.of_clips(self.clips, firsts, source_length(length)), self.speeds, length)


def _frames_at(tapes: Tapes, clips: torch.Tensor, speeds: torch.Tensor) -> torch.Tensor:
    whole = (tapes.utterances.lengths[clips] / (speeds * HOP)).long() - 2
    return whole.clamp(SHORTEST_FRAMES, UTTERANCE_FRAMES)


def beginnings(tapes: Tapes, clips: np.ndarray) -> Excerpts:
    """The first seconds of each of these clips, at their own speed."""
    column = torch.from_numpy(clips).to(tapes.device)[:, None]
    speeds = torch.ones(column.shape, device=tapes.device)
    return Excerpts(column, torch.zeros_like(column), speeds, _frames_at(tapes, column, speeds))


def random_excerpts(tapes: Tapes, clips: np.ndarray) -> Excerpts:
    column = torch.from_numpy(clips).to(tapes.device)[:, None]
    dice = tapes.dice(len(clips))
    speeds = (dice.chance(0.8) * dice.normal(SPEED)).exp()
    frames = _frames_at(tapes, column, speeds)
    begun = (frames * dice.uniform(0.2, 1)).long().clamp(min=SHORTEST_FRAMES)
    frames = torch.where(dice.chance(BEGUN_SHARE), begun, frames)
    spare = tapes.utterances.lengths[column] - (frames * HOP * speeds).long()
    return Excerpts(column, dice.below(spare.clamp(min=1)), speeds, frames)


def sampling_chances(recordings: Recordings) -> np.ndarray:
    """Even out corpora and labels halfway, so that no corpus's habits stand in for an emotion."""
    labels = recordings.labels
    corpora = recordings.column("corpus")
    _, corpus, sizes = np.unique(corpora, return_inverse=True, return_counts=True)
    weights = sizes[corpus] ** -0.5 * np.bincount(labels + 1)[labels + 1] ** -0.5
    weights *= np.where((labels < 0) & (corpora != UNACTED), 0.3, 1.0)
    weights *= np.where(corpora == UNACTED, 2.0, 1.0)  # Its clips are long, and each has another speaker.
    weights *= np.where(np.isin(corpora, ["tess", "ysed"]), 0.4, 1.0)  # One has two speakers, the other a shortcut.
    return weights / weights.sum()
