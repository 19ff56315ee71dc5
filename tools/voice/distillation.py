"""The voice model's last stage: teach the network with halved steps to answer as the full-rate one does.

Both hear the same sound in the same room. Only the layers after the first halving learn. The heads stay as they are,
so all that was fitted to the full-rate model's scores still holds.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from tools.common.export import load_weights
from tools.common.training import fit, predict
from tools.common.workspace import Workspace
from tools.voice import augmentation
from tools.voice.excerpts import random_excerpts, sampling_chances
from tools.voice.network import FULL_RATE_WEIGHTS, HALVED_BEFORE, STATISTICS, Voice
from tools.voice.recordings import load_recordings
from tools.voice.tapes import Tapes

STEPS = 5_000
RATE = 5e-5
IN_ROOMS = 90
CLEAN = 20
OTHER_SOUNDS = 10
"""A batch holds so many voices in rooms, voices as they were recorded, and sounds that are no voice."""
HEAD_WEIGHTS = (2.0, 0.2, 0.1, 1.0)
"""The weights of imitating the emotion, the emotion of a sound without words, the kind of sound, and the features."""
STEPS_WEIGHT = 1.0
"""The weight of imitating each layer's steps."""
VALID_BATCHES = 50


class _Sounds:
    """Draws batches of one split's sounds."""

    def __init__(self, space: Workspace, split: str) -> None:
        recordings = load_recordings(space, split)
        self._space = space
        self._tapes = Tapes(recordings, space.device)
        self._chances = sampling_chances(recordings)

    def batch(self, random: np.random.Generator) -> torch.Tensor:
        in_rooms, clean = (
            random_excerpts(self._tapes, random.choice(len(self._chances), self._space.sized(count), p=self._chances))
            for count in (IN_ROOMS, CLEAN)
        )
        parts = [
            augmentation.utterances_in_rooms(in_rooms, self._tapes)[0],
            augmentation.clean_utterances(clean, self._tapes),
            augmentation.false_utterances(self._tapes, self._space.sized(OTHER_SOUNDS)),
        ]
        return torch.cat(parts)


class _Correction(nn.Module):
    """A gain and an offset for each feature, since the mean of two steps deviates less than either."""

    def __init__(self) -> None:
        super().__init__()
        self.log_gain = nn.Parameter(torch.zeros(STATISTICS))
        self.offset = nn.Parameter(torch.zeros(STATISTICS))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features * self.log_gain.exp() + self.offset

    @torch.no_grad()
    def fold_into(self, voice: Voice) -> None:
        voice.scale /= self.log_gain.exp()
        voice.centre -= self.offset * voice.scale


class _Student(nn.Module):
    def __init__(self, teacher: Voice) -> None:
        super().__init__()
        self.voice = Voice()
        self.voice.load_state_dict(teacher.state_dict())
        self.voice.requires_grad_(False)
        self.voice.encoder.layers[HALVED_BEFORE[0] :].requires_grad_(True)
        self.correction = _Correction()

    def forward(self, front: torch.Tensor) -> tuple[tuple[torch.Tensor, ...], list[torch.Tensor]]:
        """The model's outputs, and each layer's steps."""
        statistics, steps = self.voice.encoder.after_front(front)
        return self.voice.heads(self.correction(self.voice.standardized(statistics))), steps


def _steps_loss(steps: torch.Tensor, taught: torch.Tensor) -> torch.Tensor:
    """The error against the means of the teacher's steps, as a share of each channel's variance."""
    target = taught.unflatten(2, (steps.shape[2], -1)).mean(3)
    return ((steps - target).square() / (target.var((0, 2)) + 1e-6)).mean()


def _loss(student: _Student, teacher: Voice, windows: torch.Tensor) -> torch.Tensor:
    with torch.no_grad():
        front = teacher.encoder.front(windows)
        statistics, taught_steps = teacher.encoder.after_front(front)
        taught = teacher.heads(teacher.standardized(statistics))
    outputs, steps = student(front)
    of_heads = torch.stack(list(map(functional.mse_loss, outputs, taught)))
    of_steps = torch.stack(list(map(_steps_loss, steps, taught_steps)))
    return (of_heads * of_heads.new_tensor(HEAD_WEIGHTS)).sum() + STEPS_WEIGHT * of_steps.mean()


def _validation(space: Workspace, student: _Student, teacher: Voice) -> Callable[[], str]:
    torch.manual_seed(space.seed)
    random = np.random.default_rng(space.seed)
    sounds = _Sounds(space, "valid")
    windows = torch.cat([sounds.batch(random) for _ in range(min(VALID_BATCHES, space.scaled(STEPS)))])
    taught = predict(lambda each: teacher(each)[0].flatten(1), windows)

    def validate() -> str:
        logits = predict(lambda each: student(teacher.encoder.front(each))[0][0].flatten(1), windows)
        agreement = np.mean(logits.argmax(1) == taught.argmax(1))
        return f"the teacher's label on {agreement:.1%}, logits off by {np.std(logits - taught):.3f}"

    return validate


def train(space: Workspace) -> Voice:
    teacher = Voice(halved_before=())
    load_weights(teacher, space.work / FULL_RATE_WEIGHTS).to(space.device)
    student = _Student(teacher).to(space.device)
    validate = _validation(space, student, teacher)
    sounds = _Sounds(space, "train")

    def loss(random: np.random.Generator) -> torch.Tensor:
        return _loss(student, teacher, sounds.batch(random))

    fit(space, "voice-halved", student, loss, validate, steps=STEPS, rate=RATE, pretrained=True, new=student.correction)
    student.correction.fold_into(student.voice)
    return student.voice
