"""Teach the expression model faces that talk, without unteaching it still ones.

Two copies learn from half of the actors each. With the model that they started from, they are the teacher for
faces with no label, and each shows how the model reads actors that it has not seen, which the fusion learns from.
"""

import copy
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.events import LABELS
from tools.common.scores import describe
from tools.common.training import fit, predict
from tools.common.workspace import Row, Workspace
from tools.expression.data import Crops, voted_crops
from tools.expression.framing import framed_faces

MANIFEST = "talking/emotion.csv"
FOLDS = 2
HAPPY = LABELS.index("happy")
EDGE_SHARE = 0.15
"""At each end of a clip, this share of its frames comes before or after the speech, and may show nothing."""


@dataclass
class Clips:
    """The frames of videos of people who talk."""

    rows: list[Row]
    frames: Crops
    owners: np.ndarray
    """For each frame, the index of its row."""

    @property
    def folds(self) -> np.ndarray:
        """For each frame, its actor's fold. Actors alternate by sex, so they are dealt out in pairs."""
        _, actors = np.unique([row["speaker"] for row in self.rows], return_inverse=True)
        return (actors // 2 % FOLDS)[self.owners]

    def per_clip(self, scores: np.ndarray) -> np.ndarray:
        """The mean over each clip's frames; zeros for a clip with no face."""
        sums = np.zeros((len(self.rows), scores.shape[1]))
        np.add.at(sums, self.owners, scores)
        return sums / np.maximum(np.bincount(self.owners, minlength=len(sums)), 1)[:, None]


def talking_clips(space: Workspace, split: str) -> Clips:
    """A frame's target is its clip's label, at less than full weight near the clip's ends."""
    rows = [row for row in space.rows(MANIFEST, split) if row["label"]]
    clips = framed_faces(space, f"talking-{split}", [row["path"] for row in rows])
    owners = np.repeat(np.arange(len(rows)), [len(clip) for clip in clips])
    labels = np.array([LABELS.index(row["label"]) for row in rows])[owners]
    places = np.concatenate([(np.arange(len(clip)) + 0.5) / max(len(clip), 1) for clip in clips])
    weights = np.where(np.abs(places - 0.5) < 0.5 - EDGE_SHARE, 1.0, 0.4)
    targets = np.eye(len(LABELS))[labels] * weights[:, None]
    return Clips(rows, Crops([frame for clip in clips for frame in clip], targets.astype(np.float32), labels), owners)


def scores_of(model: nn.Module, crops: Crops, mirrored_too: bool = False) -> np.ndarray:
    def scores(inputs: torch.Tensor) -> torch.Tensor:
        views = [inputs, inputs.flip(3)] if mirrored_too else [inputs]
        return torch.stack([model(view)[0].flatten(1).softmax(1) for view in views]).mean(0)

    return predict(scores, crops.inputs())


def _tuned(space: Workspace, name: str, start: nn.Module, sources: list[tuple[Crops, int]], steps: int) -> nn.Module:
    """`sources` has each set of crops, and how many of them go into a batch."""
    model = copy.deepcopy(start)
    still = voted_crops(space, "valid").labelled()
    talking = talking_clips(space, "valid")
    truth = np.array([LABELS.index(row["label"]) for row in talking.rows])
    corpora = np.array([row["corpus"] for row in talking.rows])

    def loss(random: np.random.Generator) -> torch.Tensor:
        inputs, targets = zip(*(crops.batch(random, count) for crops, count in sources), strict=True)
        return functional.cross_entropy(model(torch.cat(inputs))[0].flatten(1), torch.cat(targets))

    def validate() -> str:
        given = talking.per_clip(scores_of(model, talking.frames)).argmax(1)
        parts = [f"{each} {describe(truth[corpora == each], given[corpora == each])}" for each in np.unique(corpora)]
        return "; ".join([f"FER+ {describe(still.labels, scores_of(model, still).argmax(1))}", *parts])

    fit(space, name, model, loss, validate, steps=steps, rate=1.2e-3, decay=0.15, checkpoints=max(steps // 500, 1))
    return model


def fold_models(space: Workspace, start: nn.Module) -> list[nn.Module]:
    """For each fold, the model that has not seen its actors."""
    clips = talking_clips(space, "train")
    still = voted_crops(space, "train")
    models = []
    for fold in range(FOLDS):
        others = clips.frames.chosen(np.flatnonzero(clips.folds != fold))
        models.append(_tuned(space, f"expression-fold{fold}", start, [(still, 48), (others, 16)], steps=600))
    return models


def held_out_scores(space: Workspace, start: nn.Module) -> np.ndarray:
    """Each training frame's scores, from the model that has not seen its actor."""

    def compute() -> np.ndarray:
        clips = talking_clips(space, "train")
        scores = np.zeros_like(clips.frames.targets)
        for fold, model in enumerate(fold_models(space, start)):
            own = np.flatnonzero(clips.folds == fold)
            scores[own] = scores_of(model, clips.frames.chosen(own))
        return scores

    return space.cached("expression-held-out.scores", compute)


def wild_faces(space: Workspace) -> tuple[Crops, list[Row]]:
    """Web photos and frames of interviews, with their rows. Only the portraits have a label, a noisy one."""
    rows = [row for row in space.rows("scenes/images.csv", "train") if row["truth"] != "no_faces"]
    rows += space.rows("photos/genki.csv", "train") + space.rows("faces/portraits.csv", "train")
    found = framed_faces(space, "wild", [row["path"] for row in rows])
    rows = [row for row, faces in zip(rows, found, strict=True) if faces]
    labels = np.array([LABELS.index(row["label"]) if row.get("label") else -1 for row in rows])
    targets = (labels[:, None] == np.arange(len(LABELS))).astype(np.float32)
    return Crops([faces[0] for faces in found if faces], targets, labels), rows


def _taught_wild_faces(space: Workspace, teachers: list[nn.Module]) -> Crops:
    """Model-labelled, with what GENKI and the portraits do say blended in."""
    crops, rows = wild_faces(space)
    crops.targets = np.mean([scores_of(teacher, crops, mirrored_too=True) for teacher in teachers], 0)
    for row, target in zip(rows, crops.targets, strict=True):
        if row.get("smile") == "0":
            target[HAPPY] *= 0.2
        elif row.get("smile") == "1":
            target[HAPPY] += 1
        elif row.get("label"):
            target[LABELS.index(row["label"])] += 1
        elif "video_frames" in row["path"]:
            target[LABELS.index("neutral")] += 0.3  # Most who give an interview show nothing but talk.
    crops.targets /= crops.targets.sum(1, keepdims=True)
    return crops


def tune(space: Workspace, start: nn.Module) -> nn.Module:
    folds = fold_models(space, start)
    clips = talking_clips(space, "train")
    held_out = held_out_scores(space, start)
    talking = Crops(clips.frames.pictures, clips.frames.targets + 0.35 * held_out, clips.frames.labels)
    wild = space.cached("expression-wild.taught", lambda: _taught_wild_faces(space, [start, *folds]))
    sources = [(voted_crops(space, "train"), 58), (talking, 22), (wild, 16)]
    return _tuned(space, "expression-talking", start, sources, steps=2000)
