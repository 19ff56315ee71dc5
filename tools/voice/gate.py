"""The speech gate: for each 80 ms of a log-mel window, whether someone near the device speaks or makes a sound.

Babble, and a second talker who is far quieter than the first, count as neither.
"""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.perception.voice.features import BANDS, STEP_FRAMES, WINDOW_FRAMES, log_mel, mel_power
from tools.common.export import load_weights
from tools.common.layers import Residual, conv
from tools.common.training import fit
from tools.common.workspace import Workspace
from tools.voice import acoustics, augmentation
from tools.voice.recordings import Recordings, load_recordings

WIDTH = 128
FRAMES = 224
"""Shorter than the product's window. The model is convolutional in time, so only the cost differs."""
BATCH = 48
VALIDATED = 100
"""Windows of each kind."""
VOICES_SHARE = 0.64
EMPTY_ROOMS = {"place": 0.34, "babble": 0.2, "noise": 0.24, "music": 0.1, "synthetic": 0.1, "steady": 0.02}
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


def _batch(recordings: Recordings, chances: np.ndarray, random: np.random.Generator) -> tuple[torch.Tensor, ...]:
    """Windows, and for each step its two targets. A target of 0.5 does not count."""
    inputs = np.zeros((BATCH, 1, BANDS, FRAMES), np.float32)
    targets = np.zeros((BATCH, 2, FRAMES // STEP_FRAMES), np.float32)
    chosen = random.choice(len(chances), round(VOICES_SHARE * BATCH), p=chances)
    for row, index in enumerate(chosen):
        inputs[row], voiced = augmentation.voice_window(recordings.voices[index], FRAMES, recordings, random)
        targets[row] = voiced[STEP_FRAMES // 2 :: STEP_FRAMES]
        if recordings.rows[index]["kind"] != "speech":
            # A short word is much like an "oh", and is better passed on than lost.
            targets[row, 0] = np.minimum(targets[row, 0], 0.5)
    for row in range(len(chosen), BATCH):
        kind = str(random.choice(list(EMPTY_ROOMS), p=list(EMPTY_ROOMS.values())))
        inputs[row] = augmentation.empty_window(kind, FRAMES, recordings, random)
    return torch.from_numpy(inputs), torch.from_numpy(targets)


def _loss(model: Gate, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    logits = torch.cat(model(inputs), 1)[:, :, 0]
    no_voice = targets.sum((1, 2), keepdim=True) == 0
    weights = (targets != 0.5) * (1 + 2.0 * no_voice)
    return functional.binary_cross_entropy_with_logits(logits, targets, weights)


def _clean_window(samples: np.ndarray) -> np.ndarray:
    power = mel_power(samples.astype(np.float32))[:WINDOW_FRAMES]
    return log_mel(np.pad(power, ((WINDOW_FRAMES - len(power), 0), (0, 0))))


def _validation_windows(valid: Recordings, random: np.random.Generator) -> dict[str, np.ndarray]:
    """Each kind of voice as recorded, speech in rooms, and each kind of empty room."""
    kinds = valid.column("kind")
    voices = {kind: random.choice(np.flatnonzero(kinds == kind), VALIDATED) for kind in np.unique(kinds)}
    groups = {kind: [_clean_window(valid.voices[index].samples) for index in chosen] for kind, chosen in voices.items()}
    speech = [valid.voices[index] for index in voices["speech"]]
    groups["speech in rooms"] = [augmentation.voice_window(each, WINDOW_FRAMES, valid, random)[0] for each in speech]
    for kind in EMPTY_ROOMS:
        groups[kind] = [augmentation.empty_window(kind, WINDOW_FRAMES, valid, random) for _ in range(VALIDATED)]
    return {name: np.stack(windows) for name, windows in groups.items()}


def train(space: Workspace) -> Gate:
    torch.manual_seed(space.seed)
    model = Gate()
    if space.start:
        load_weights(model, space.start / "gate.safetensors")
    recordings = load_recordings(space, "train")
    chances = augmentation.sampling_chances(recordings)
    groups = _validation_windows(load_recordings(space, "valid"), np.random.default_rng(space.seed))

    @torch.no_grad()
    def opened(windows: np.ndarray) -> str:
        outputs = model(torch.from_numpy(windows))
        return "/".join(f"{100 * ((each > 0.85).sum(3) >= 4).float().mean():.0f}" for each in outputs)

    def validate() -> str:
        return "% opened, speech/vocal: " + ", ".join(f"{name} {opened(each)}" for name, each in sorted(groups.items()))

    def loss(random: np.random.Generator) -> torch.Tensor:
        return _loss(model, *_batch(recordings, chances, random))

    steps, rate = (2400, 2e-3) if space.start else (7000, 4e-3)
    fit(space, "gate", model, loss, validate, steps=steps, rate=rate, decay=0.15, checkpoints=5)
    return model


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """Inputs as the product makes them, to measure the ranges for quantization."""
    recordings = load_recordings(space, "train")
    voices = [recordings.voices[index] for index in random.integers(len(recordings.voices), size=150)]
    windows = [_clean_window(voice.samples) for voice in voices]
    windows += [augmentation.voice_window(voice, WINDOW_FRAMES, recordings, random)[0] for voice in voices]
    kinds = [acoustics.background_kind(random) for _ in range(100)]
    return np.stack(windows + [augmentation.empty_window(kind, WINDOW_FRAMES, recordings, random) for kind in kinds])
