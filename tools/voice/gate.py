"""The speech gate: for each 80 ms of a log-mel window, whether someone near the device speaks or makes a sound.

Babble, a voice from across a busy hall, and a second talker who is far quieter than the first, count as neither.
"""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.perception.voice.features import BANDS, STEP_FRAMES, WINDOW_FRAMES
from tools.common.export import load_weights
from tools.common.layers import Residual, conv
from tools.common.training import fit
from tools.common.workspace import Workspace
from tools.voice import augmentation
from tools.voice.excerpts import sampling_chances
from tools.voice.recordings import Recordings, load_recordings
from tools.voice.tapes import Tapes

WIDTH = 128
FRAMES = 224
"""Shorter than the product's window. The model is convolutional in time, so only the cost differs."""
VOICES = 320
EMPTY = 192
"""A batch holds so many windows with a voice near the device, and so many without."""
VALIDATED = 300
"""Windows of each kind."""
EMPTY_ROOMS = {
    "place": 0.24,
    "overheard": 0.2,
    "babble": 0.16,
    "noise": 0.22,
    "music": 0.08,
    "synthetic": 0.08,
    "steady": 0.02,
}
"""How often each kind of room with nobody at the device is drawn."""


class Gate(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.spectral = nn.Sequential(conv(1, 16, 2), conv(16, 32, 2), conv(32, 32), conv(32, 48, 2))
        self.collapse = nn.Sequential(
            nn.Conv2d(48, WIDTH, (BANDS // 8, 1), bias=False), nn.BatchNorm2d(WIDTH), nn.ReLU()
        )
        self.temporal = nn.Sequential(*(Residual(WIDTH, (1, 5), (1, 3)) for _ in range(3)))
        self.head = nn.Sequential(conv(WIDTH, 192, kernel=1), nn.Dropout2d(0.15))
        self.speech = nn.Conv2d(192, 1, 1)
        self.vocal = nn.Conv2d(192, 1, 1)

    def forward(self, window: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        hidden = self.head(self.temporal(self.collapse(self.spectral(window))))
        return self.speech(hidden), self.vocal(hidden)


def _batch(space: Workspace, tapes: Tapes, chances: torch.Tensor, is_speech: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """Windows, and for each step its two targets. A target of 0.5 does not count."""
    empty = space.sized(EMPTY)
    clips = chances.multinomial(space.sized(VOICES), replacement=True)[:, None]
    windows, voiced = augmentation.voice_windows(clips, FRAMES, tapes)
    vocal = voiced[:, STEP_FRAMES // 2 :: STEP_FRAMES]
    # A short word is much like an "oh", and is better passed on than lost.
    speech = torch.where(is_speech[clips], vocal, vocal.clamp(max=0.5))
    targets = functional.pad(torch.stack([speech, vocal], 1), (0, 0, 0, 0, 0, empty))
    return torch.cat([windows, augmentation.empty_windows(EMPTY_ROOMS, empty, FRAMES, tapes)]), targets


def _loss(model: Gate, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    logits = torch.cat(model(inputs), 1)[:, :, 0].float()
    no_voice = targets.sum((1, 2), keepdim=True) == 0
    weights = (targets != 0.5) * (1 + 2.0 * no_voice)
    return functional.binary_cross_entropy_with_logits(logits, targets, weights)


def _windows(space: Workspace, recordings: Recordings) -> dict[str, torch.Tensor]:
    """Each kind of voice as recorded, speech in rooms, and each kind of empty room."""
    tapes = Tapes(recordings, space.device)
    count = space.scaled(VALIDATED)
    random = np.random.default_rng(space.seed)
    kinds = recordings.column("kind")
    groups = {}
    for kind in np.unique(kinds):
        clips = torch.from_numpy(random.choice(np.flatnonzero(kinds == kind), (count, 1))).to(space.device)
        groups[kind] = augmentation.clean_windows(clips, WINDOW_FRAMES, tapes)
        groups[f"{kind} in rooms"] = augmentation.voice_windows(clips, WINDOW_FRAMES, tapes)[0]
    return groups | {kind: augmentation.empty_windows({kind: 1}, count, WINDOW_FRAMES, tapes) for kind in EMPTY_ROOMS}


def train(space: Workspace) -> Gate:
    torch.manual_seed(space.seed)
    model = Gate()
    if space.start:
        load_weights(model, space.start / "gate.safetensors")
    model.to(space.device)
    recordings = load_recordings(space, "train")
    tapes = Tapes(recordings, space.device)
    chances = torch.from_numpy(sampling_chances(recordings)).to(space.device)
    is_speech = torch.from_numpy(recordings.column("kind") == "speech").to(space.device)
    groups = _windows(space, load_recordings(space, "valid"))

    @torch.no_grad()
    def opened(windows: torch.Tensor) -> str:
        return "/".join(f"{100 * ((each > 0.85).sum(3) >= 4).float().mean():.0f}" for each in model(windows))

    def validate() -> str:
        return "% opened, speech/vocal: " + ", ".join(f"{name} {opened(each)}" for name, each in sorted(groups.items()))

    def loss(random: np.random.Generator) -> torch.Tensor:
        return _loss(model, *_batch(space, tapes, chances, is_speech))

    steps, rate = (2000, 1.5e-3) if space.start else (6000, 3e-3)
    fit(space, "gate", model, loss, validate, steps=steps, rate=rate, decay=0.15, checkpoints=5)
    return model


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    torch.manual_seed(space.seed)
    windows = torch.cat(list(_windows(space, load_recordings(space, "train")).values()))
    return random.permutation(windows.cpu().numpy())[:400]
