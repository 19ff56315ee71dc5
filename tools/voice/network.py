"""The voice network: the front and first three layers of Whisper-tiny's encoder, pooled over time, and two heads.

Every layer works on (batch, 1, time, channels) with matrix products, which each runtime computes in 8 bits.
"""

import numpy as np
import torch
from torch import nn

from edge_emotion.events import LABELS
from edge_emotion.perception.voice.features import BANDS, UTTERANCE_FRAMES
from edge_emotion.perception.voice.sounds import KINDS
from tools.common.pretrained import pretrained_weights

PRETRAINED = "openai/whisper-tiny"
WIDTH = 384
ATTENTION_HEADS = 6
LAYERS = 3
"""Whisper-tiny's last layer knows more of the words and less of the voice, and does worse on a new corpus."""
POSITIONS = UTTERANCE_FRAMES // 2
STATISTICS = 2 * WIDTH * (LAYERS + 1)
"""The mean and the deviation of each channel, after the front and after each layer."""
_LAYER_NAMES = {
    "attention_norm": "self_attn_layer_norm",
    "query": "self_attn.q_proj",
    "key": "self_attn.k_proj",
    "value": "self_attn.v_proj",
    "attended": "self_attn.out_proj",
    "feed_forward_norm": "final_layer_norm",
    "widen": "fc1",
    "narrow": "fc2",
}


def _gelu(values: torch.Tensor) -> torch.Tensor:
    """The sigmoid form, as LiteRT has no error function."""
    return values * torch.sigmoid(1.702 * values)


def _previous(steps: torch.Tensor) -> torch.Tensor:
    """For each step, the one before it. The input is a loop, so the last comes before the first."""
    return torch.cat([steps[:, :, -1:], steps[:, :, :-1]], 2)


def _following(steps: torch.Tensor) -> torch.Tensor:
    return torch.cat([steps[:, :, 1:], steps[:, :, :1]], 2)


class _Layer(nn.Module):
    """A transformer layer with its norms first."""

    def __init__(self) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(WIDTH)
        self.query = nn.Linear(WIDTH, WIDTH)
        self.key = nn.Linear(WIDTH, WIDTH, bias=False)
        self.value = nn.Linear(WIDTH, WIDTH)
        self.attended = nn.Linear(WIDTH, WIDTH)
        self.feed_forward_norm = nn.LayerNorm(WIDTH)
        self.widen = nn.Linear(WIDTH, 4 * WIDTH)
        self.narrow = nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, steps: torch.Tensor) -> torch.Tensor:
        normed = self.attention_norm(steps)
        split = (-1, POSITIONS, ATTENTION_HEADS, WIDTH // ATTENTION_HEADS)
        queries = self.query(normed).reshape(split).permute(0, 2, 1, 3) * split[-1] ** -0.5
        keys = self.key(normed).reshape(split).permute(0, 2, 3, 1)
        values = self.value(normed).reshape(split).permute(0, 2, 1, 3)
        attended = ((queries @ keys).softmax(-1) @ values).permute(0, 2, 1, 3).reshape(-1, 1, POSITIONS, WIDTH)
        steps = steps + self.attended(attended)
        return steps + self.narrow(_gelu(self.widen(self.feed_forward_norm(steps))))


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(3 * BANDS, WIDTH)
        self.second = nn.Linear(3 * WIDTH, WIDTH)
        self.positions = nn.Parameter(torch.zeros(POSITIONS, WIDTH), requires_grad=False)
        self.layers = nn.ModuleList(_Layer() for _ in range(LAYERS))

    def forward(self, window: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """From looped log-mel to the pooled statistics, and the last layer's steps."""
        frames = window.transpose(2, 3)
        # Whisper's two convolutions, each three frames wide. The second has a stride of 2.
        frames = _gelu(self.first(torch.cat([_previous(frames), frames, _following(frames)], 3)))
        pairs = frames.reshape(-1, 1, POSITIONS, 2 * WIDTH)
        steps = _gelu(self.second(torch.cat([_previous(pairs[..., WIDTH:]), pairs], 3)))
        statistics = _mean_and_deviation(steps)
        steps = steps + self.positions
        for layer in self.layers:
            steps = layer(steps)
            statistics += _mean_and_deviation(steps)
        return torch.cat(statistics, 3), steps


def _mean_and_deviation(steps: torch.Tensor) -> list[torch.Tensor]:
    mean = steps.mean(2, keepdim=True)
    centred = steps - mean
    return [mean, ((centred * centred).mean(2, keepdim=True) + 1e-5).sqrt()]


class Voice(nn.Module):
    """For one utterance: its emotion, which kind of sound it is, and the features that `adapt` fits on."""

    centre: torch.Tensor
    scale: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.register_buffer("centre", torch.zeros(STATISTICS))
        self.register_buffer("scale", torch.ones(STATISTICS))
        self.emotion = nn.Linear(STATISTICS, len(LABELS))
        self.sound_emotion = nn.Linear(STATISTICS, len(LABELS))
        """The emotion of a sound without words."""
        self.kind = nn.Linear(STATISTICS, len(KINDS))

    def forward(self, window: torch.Tensor) -> tuple[torch.Tensor, ...]:
        features = (self.encoder(window)[0] - self.centre) / self.scale
        return self.emotion(features), self.sound_emotion(features), self.kind(features), features


def pretrained_encoder(to_whisper_bands: np.ndarray) -> Encoder:
    """Whisper's own weights, with a linear map from our bands to its bands folded into the first layer.

    The map is (BANDS + 1, 80), and its last row is the offset. With it, the gate's spectrogram serves both models.
    """
    whisper = {name.removeprefix("model.encoder."): value for name, value in pretrained_weights(PRETRAINED).items()}
    mapping = torch.from_numpy(to_whisper_bands)
    first = torch.einsum("owk,bw->okb", whisper["conv1.weight"], mapping)
    weights = {
        "first.weight": first[:, :, :BANDS].flatten(1),
        "first.bias": whisper["conv1.bias"] + first[:, :, BANDS].sum(1),
        "second.weight": whisper["conv2.weight"].transpose(1, 2).flatten(1),
        "second.bias": whisper["conv2.bias"],
        "positions": whisper["embed_positions.weight"][:POSITIONS],
    }
    encoder = Encoder()
    for name in encoder.layers.state_dict():
        index, part, kind = name.split(".")
        weights[f"layers.{name}"] = whisper[f"layers.{index}.{_LAYER_NAMES[part]}.{kind}"]
    encoder.load_state_dict(weights)
    return encoder
