"""The speech gate: for each 80 ms of a log-mel window, whether it is speech, and whether it is any voice at all."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.perception.voice.features import BANDS, STEP_FRAMES, WINDOW_FRAMES, log_mel
from tools.common.export import load_weights
from tools.common.layers import Residual, conv
from tools.common.training import fit
from tools.common.workspace import Workspace
from tools.voice import augmentation
from tools.voice.recordings import Recording, Recordings, load_recordings

WIDTH = 128
FRAMES = 224
"""Shorter than the product's window. The model is convolutional in time, so only the cost differs."""
BATCH = 48
VOICES_SHARE = 0.68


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


def _batch(recordings: Recordings, chances: np.ndarray, random: np.random.Generator) -> tuple[torch.Tensor, ...]:
    """Windows, and for each step its two targets. A target of 0.5 does not count."""
    inputs = np.zeros((BATCH, 1, BANDS, FRAMES), np.float32)
    targets = np.zeros((BATCH, 2, FRAMES // STEP_FRAMES), np.float32)
    chosen = random.choice(len(chances), round(VOICES_SHARE * BATCH), p=chances)
    for row in range(BATCH):
        is_voice = row < len(chosen)
        recording = recordings.voices[chosen[row]] if is_voice else augmentation.other_sound(recordings, random)
        warp = augmentation.VOICE_WARP if is_voice else augmentation.OTHER_WARP
        power, frames = augmentation.window(recording, FRAMES, random, warp)
        inputs[row] = augmentation.mixed(power, recording.level, recordings, random)
        middles = frames[STEP_FRAMES // 2 :: STEP_FRAMES]
        targets[row] = recording.voiced[middles] * (middles >= 0)
        if is_voice and recordings.rows[chosen[row]]["kind"] != "speech":
            # A short word is much like an "oh", and is better passed on than lost.
            targets[row, 0] = np.minimum(targets[row, 0], 0.5)
    return torch.from_numpy(inputs), torch.from_numpy(targets)


def _loss(model: Gate, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    logits = torch.cat(model(inputs), 1)[:, :, 0]
    no_voice = targets.sum((1, 2), keepdim=True) == 0
    weights = (targets != 0.5) * (1 + 2.0 * no_voice)
    return functional.binary_cross_entropy_with_logits(logits, targets, weights)


def _whole_window(recording: Recording) -> np.ndarray:
    power = recording.versions[0][:WINDOW_FRAMES]
    return log_mel(np.pad(power, ((WINDOW_FRAMES - len(power), 0), (0, 0))))


def train(space: Workspace) -> Gate:
    torch.manual_seed(space.seed)
    model = Gate()
    if space.start:
        load_weights(model, space.start / "gate.safetensors")
    recordings = load_recordings(space, "train")
    chances = augmentation.sampling_chances(recordings)
    valid = load_recordings(space, "valid")
    kinds = valid.column("kind")
    groups = {kind: [valid.voices[index] for index in np.flatnonzero(kinds == kind)[::3][:150]] for kind in set(kinds)}
    groups |= {"noise": valid.noise, "music": valid.music}

    @torch.no_grad()
    def opened(group: list[Recording]) -> str:
        outputs = model(torch.from_numpy(np.stack([_whole_window(each) for each in group])))
        return "/".join(f"{100 * ((each > 0.85).sum(3) >= 4).float().mean():.0f}" for each in outputs)

    def validate() -> str:
        return "% opened, speech/vocal: " + ", ".join(f"{name} {opened(each)}" for name, each in sorted(groups.items()))

    def loss(random: np.random.Generator) -> torch.Tensor:
        return _loss(model, *_batch(recordings, chances, random))

    steps, rate = (1400, 1.5e-3) if space.start else (7000, 4e-3)
    fit(space, "gate", model, loss, validate, steps=steps, rate=rate, decay=0.15, checkpoints=5)
    return model


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    recordings = load_recordings(space, "train")
    pool = recordings.voices + recordings.noise + recordings.music
    return np.stack([_whole_window(pool[index]) for index in random.integers(len(pool), size=400)])
