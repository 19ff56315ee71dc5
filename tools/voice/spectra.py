"""The product's log-mel for a whole batch, on the training device. A test holds the two to the same results."""

from functools import cache

import torch
from torch.nn import functional

from edge_emotion.perception.voice import features
from edge_emotion.perception.voice.features import BANDS, FFT_SIZE, HOP, RANGE_DB
from tools.voice.dice import Dice

WARP = 0.03
"""The deviation of the logarithm of the change in pitch."""


def sample_count(frames: int) -> int:
    return (frames - 1) * HOP + FFT_SIZE


@cache
def _taper_and_filters(device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.from_numpy(features.taper()).to(device), torch.from_numpy(features.mel_filters()).to(device)


def mel_power(sound: torch.Tensor) -> torch.Tensor:
    """(batch, frames, BANDS)."""
    taper, filters = _taper_and_filters(sound.device)
    with torch.autocast(sound.device.type, enabled=False):
        return torch.fft.rfft(sound.unfold(1, FFT_SIZE, HOP) * taper).abs().square() @ filters


def log_mel(power: torch.Tensor) -> torch.Tensor:
    """(batch, 1, BANDS, frames)."""
    relative = power / power.amax((1, 2), keepdim=True).clamp(min=1e-12) + 10 ** (-RANGE_DB / 10)
    return (relative.log10() * (20 / RANGE_DB) + 1).transpose(1, 2)[:, None].contiguous()


def _microphones(dice: Dice, bands: torch.Tensor) -> torch.Tensor:
    """Frequency responses: uneven, tilted, and now and then cut at either end."""
    knots = Dice((dice.shape[0], 1, 7), dice.device).normal(3)
    decibels = functional.interpolate(knots, BANDS, mode="linear", align_corners=True)
    decibels += dice.normal(4) * (bands / BANDS - 0.5)
    decibels -= dice.chance(0.25) * (bands - dice.uniform(44, 62)).relu() * dice.uniform(2, 20)
    decibels -= dice.chance(0.25) * (dice.uniform(1, 9) - bands).relu() * dice.uniform(1, 5)
    return 10 ** (decibels / 10)


def recoloured(power: torch.Tensor) -> torch.Tensor:
    """The log-mel of this mel power, at another pitch and through another microphone."""
    dice = Dice.of(power)
    bands = torch.arange(BANDS, device=power.device)
    sources = ((bands + 1) * dice.normal(WARP).exp() - 1).clamp(0, BANDS - 1.001)
    low = sources.long().expand_as(power)
    return log_mel(power.gather(2, low).lerp(power.gather(2, low + 1), sources % 1) * _microphones(dice, bands))
