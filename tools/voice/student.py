"""The voice model: for each 80 ms of a log-mel window, whether it is speech and which emotion it suggests."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.events import LABELS
from edge_emotion.perception.voice.features import BANDS, WINDOW_FRAMES, log_mel
from tools.common import metrics
from tools.common.layers import Residual, conv
from tools.common.training import fit
from tools.common.workspace import Workspace
from tools.voice.data import Recording, Windows
from tools.voice.teacher import FEATURES, lessons

WIDTH = 128


class Voice(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.spectral = nn.Sequential(conv(1, 16, 2), conv(16, 32, 2), conv(32, 32), conv(32, 48, 2))
        self.collapse = nn.Sequential(
            nn.Conv2d(48, WIDTH, (BANDS // 8, 1), bias=False), nn.BatchNorm2d(WIDTH), nn.ReLU()
        )
        self.temporal = nn.Sequential(*(Residual(WIDTH, (1, 5), (1, 3)) for _ in range(3)))
        self.head = nn.Sequential(conv(WIDTH, 192, kernel=1), nn.Dropout2d(0.15))
        self.speech, self.emotion = nn.Conv2d(192, 1, 1), nn.Conv2d(192, len(LABELS), 1)
        self.imitation = nn.Conv2d(WIDTH, FEATURES, 1)
        """Predicts the teacher's features. Only training uses it."""

    def trunk(self, window: torch.Tensor) -> torch.Tensor:
        return self.temporal(self.collapse(self.spectral(window)))

    def heads(self, trunk: torch.Tensor) -> tuple[torch.Tensor, ...]:
        hidden = self.head(trunk)
        return self.speech(hidden), self.emotion(hidden), hidden

    def forward(self, window: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return self.heads(self.trunk(window))


def _loss(model: Voice, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    trunk = model.trunk(batch["inputs"])
    speech, emotion, _ = (output[:, :, 0].transpose(1, 2) for output in model.heads(trunk))
    spoken, certain = (batch["speech"] == 1).float(), (batch["speech"] != 0.5).float()
    no_speaker = (batch["emotion"].sum(1, True) == 0).float()
    gate = functional.binary_cross_entropy_with_logits(speech[..., 0], spoken, certain * (1 + 2 * no_speaker))

    steps = spoken.sum(1, True)
    pooled = (emotion * spoken[..., None]).sum(1) / steps.clamp(min=1)
    heard = (steps / 10).clamp(max=1)
    labelled = -(pooled.log_softmax(1) * batch["emotion"] * heard).sum() / heard.sum().clamp(min=1)

    error = (model.imitation(trunk)[:, :, 0].transpose(1, 2) - batch["features"]).square().mean(2)
    imitated = (error * spoken).sum() / spoken.sum().clamp(min=1)
    return labelled + gate + 3 * imitated


def _whole_window(recording: Recording) -> np.ndarray:
    power = recording.versions[0][:WINDOW_FRAMES]
    return log_mel(np.pad(power, ((WINDOW_FRAMES - len(power), 0), (0, 0))))


def train(space: Workspace) -> Voice:
    torch.manual_seed(space.seed)
    model, taught, windows, valid = Voice(), lessons(space), Windows(space, "train"), Windows(space, "valid")
    spoken, noise = (
        torch.from_numpy(np.stack([_whole_window(r) for r in each])) for each in (valid.speech, valid.noise)
    )

    @torch.no_grad()
    def validate() -> str:
        speech, emotion, _ = model(spoken)
        predicted = (emotion * speech.sigmoid()).sum((2, 3)).argmax(1).numpy()
        acted, ravdess = (
            (valid.labels >= 0) & (valid.corpora != "read"),
            (valid.labels >= 0) & (valid.corpora == "ravdess"),
        )
        return (
            f"{metrics.describe(valid.labels[acted], predicted[acted])};"
            f" RAVDESS {metrics.describe(valid.labels[ravdess], predicted[ravdess])};"
            f" noise taken for speech {100 * (model(noise)[0] > 0).float().mean():.1f}%"
        )

    def loss(random: np.random.Generator) -> torch.Tensor:
        return _loss(model, windows.batch(random, 48, taught))

    fit(space, "voice", model, loss, validate, steps=7000, rate=4e-3, decay=0.15)
    return model


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    windows = Windows(space, "train")
    recordings = windows.speech + windows.noise
    return np.stack([_whole_window(recordings[i]) for i in random.integers(len(recordings), size=400)])
