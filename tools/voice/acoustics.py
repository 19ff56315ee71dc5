"""What a room does to a batch of voices: echoes, a busy place, a second talker, and a microphone that clips."""

from collections.abc import Mapping

import numpy as np
import torch
from torch.nn import functional

from edge_emotion.perception.voice.features import SAMPLE_RATE
from tools.voice.dice import Dice
from tools.voice.tapes import RESPONSE_SAMPLES, Tapes, at_speed, source_length

REVERBERANT_SHARE = 0.65
SECOND_TALKER_SHARE = 0.35
SECOND_TALKER_DB = (9.0, 24.0)
"""How far the second talker is below the first."""
CLIPPED_SHARE = 0.08
BACKGROUND_SHARE = 0.82
BACKGROUNDS = {"place": 0.38, "babble": 0.2, "steady": 0.2, "noise": 0.12, "music": 0.05, "synthetic": 0.05}
"""How often each kind of background is drawn."""
WITH_VOICES = ("place", "babble", "overheard")
BABBLE_TALKERS = (3, 9)
ROOM_SECONDS = (0.2, 1.2)
"""The reverberation time of a room."""
HALL_SECONDS = (0.7, 2.2)


def _gain(decibels: torch.Tensor) -> torch.Tensor:
    return 10 ** (decibels / 20)


def _level(sound: torch.Tensor) -> torch.Tensor:
    return (sound.square().mean(1, keepdim=True) + 1e-12).sqrt()


def _synthetic_tails(dice: Dice, seconds: tuple[float, float], time: torch.Tensor) -> torch.Tensor:
    """Single reflections come first, and grow dense. Walls absorb high tones sooner."""
    noise = torch.randn(dice.shape[0], len(time), device=time.device)
    density = ((time / dice.uniform(0.001, 0.08)).square() + 0.02).clamp(max=1)
    noise *= (torch.rand_like(noise) < density) * density**-0.5
    dulled = noise + dice.uniform(0, 1) * (noise.roll(1, 1) + dice.uniform(0, 0.7) * noise.roll(2, 1))
    return dulled * 1e-3 ** (time / dice.uniform(*seconds))


def _with_direct_sound(tails: torch.Tensor, direct_db: torch.Tensor) -> torch.Tensor:
    """`direct_db` is the direct sound's level over the echoes'."""
    return functional.pad(tails[:, 1:] * _gain(-direct_db) / tails.norm(dim=1, keepdim=True), (1, 0), value=1.0)


def _responses(tapes: Tapes, direct_db: torch.Tensor) -> torch.Tensor:
    """Impulse responses of rooms: synthetic, measured and shortened, or just as they were measured."""
    dice = Dice.of(direct_db)
    time = torch.arange(RESPONSE_SAMPLES, device=tapes.device) / SAMPLE_RATE
    measured = tapes.rooms[dice.below(len(tapes.rooms))[:, 0]]
    shortened = measured * torch.exp(-time / dice.uniform(0.06, 0.6))
    tails = torch.where(dice.chance(0.35), shortened, _synthetic_tails(dice, ROOM_SECONDS, time))
    return torch.where(dice.chance(0.15), measured, _with_direct_sound(tails, direct_db))


def _reverberant(sound: torch.Tensor, responses: torch.Tensor) -> torch.Tensor:
    """The level stays as it was."""
    length = sound.shape[1]
    size = 1 << (length + RESPONSE_SAMPLES).bit_length()
    wet = torch.fft.irfft(torch.fft.rfft(sound, size) * torch.fft.rfft(responses, size))[:, :length]
    return wet * (_level(sound) / _level(wet))


def _babble(tapes: Tapes, count: int, length: int) -> torch.Tensor:
    dice = tapes.dice(count)
    fewest, most = BABBLE_TALKERS
    talkers = tapes.voices.anywhere(count * most, length).unflatten(0, (count, most))
    present = torch.arange(most, device=tapes.device) < fewest + dice.below(most - fewest + 1)
    gains = present * _gain(Dice((count, most), tapes.device).normal(2))
    return _reverberant((talkers * gains[..., None]).sum(1), _responses(tapes, dice.uniform(-10, 0)))


def _recorded(tapes: Tapes, kind: str, count: int, length: int) -> torch.Tensor:
    """There are few recordings of places and noises, and other speeds keep a model from learning them by heart."""
    source = tapes.backgrounds[kind].anywhere(count, source_length(length))
    return at_speed(source, tapes.dice(count).normal(0.12).exp(), length)


def _overheard(tapes: Tapes, count: int, length: int) -> torch.Tensor:
    """A busy place in which one voice stands out: from across the hall, or nearer but under the rest."""
    dice = tapes.dice(count)
    time = torch.arange(RESPONSE_SAMPLES, device=tapes.device) / SAMPLE_RATE
    above_db = dice.uniform(-8, 6)
    direct_db = dice.uniform(-16, -6) + (above_db < 0) * dice.uniform(0, 10)
    responses = _with_direct_sound(_synthetic_tails(dice, HALL_SECONDS, time), direct_db)
    voice = _reverberant(tapes.voices.anywhere(count, length), responses)
    place = _recorded(tapes, "place", count, length)
    return place / _level(place) + _gain(above_db) * voice


def _steady_noise(tapes: Tapes, count: int, length: int) -> torch.Tensor:
    """From white to brown."""
    dice = tapes.dice(count)
    size = 1 << length.bit_length()
    hertz = torch.fft.rfftfreq(size, 1 / SAMPLE_RATE, device=tapes.device)
    shape = (hertz >= dice.uniform(30, 150)) * (hertz + 1) ** -dice.uniform(0, 0.9)
    return torch.fft.irfft(torch.randn_like(shape, dtype=torch.complex64) * shape)[:, :length]


def _equalized(sound: torch.Tensor) -> torch.Tensor:
    """Each row with some octaves turned up and others down."""
    size = 1 << sound.shape[1].bit_length()
    hertz = torch.fft.rfftfreq(size, 1 / SAMPLE_RATE, device=sound.device)
    octaves = (hertz / 62.5).clamp(min=1).log2()
    decibels = Dice((len(sound), 9), sound.device).normal(3)
    gains = _gain(decibels[:, octaves.long()].lerp(decibels[:, octaves.long() + 1], octaves % 1))
    return torch.fft.irfft(torch.fft.rfft(sound, size) * gains)[:, : sound.shape[1]]


def _backgrounds(tapes: Tapes, shares: Mapping[str, float], count: int, length: int) -> tuple[torch.Tensor, ...]:
    """Sounds of unit power, of each kind by its share, and for each whether it holds voices."""
    makers = {"steady": _steady_noise, "babble": _babble, "overheard": _overheard}
    # The counts hardly change between batches, so that a GPU can use its plans for the FFT again.
    ends = np.floor(count * np.cumsum(list(shares.values())) + torch.rand(1).item()).astype(int).clip(max=count)
    parts = []
    with_voices = []
    for kind, rows in zip(shares, np.diff(ends, prepend=0).tolist(), strict=True):
        if rows:
            parts.append(makers[kind](tapes, rows, length) if kind in makers else _recorded(tapes, kind, rows, length))
            with_voices.append(torch.full((rows, 1), kind in WITH_VOICES, device=tapes.device))
    order = torch.randperm(count, device=tapes.device)
    sound = _equalized(torch.cat(parts)[order])
    # A lone bang has little power over the whole stretch, and must not be turned up without limit.
    level = torch.maximum(_level(sound), 0.06 * sound.abs().amax(1, keepdim=True))
    return sound / level, torch.cat(with_voices)[order]


def empty_rooms(tapes: Tapes, shares: Mapping[str, float], count: int, length: int) -> torch.Tensor:
    """Rooms with nobody at the device: a background, now and then with a second one behind it."""
    dice = tapes.dice(count)
    second = _backgrounds(tapes, BACKGROUNDS, count, length)[0] * _gain(-dice.uniform(0, 25))
    return _backgrounds(tapes, shares, count, length)[0] + dice.chance(0.5) * second


def in_rooms(voices: torch.Tensor, tapes: Tapes) -> torch.Tensor:
    """Voices of unit power, each as a microphone in some room hears it."""
    count, length = voices.shape
    dice = tapes.dice(count)
    reverberant = _reverberant(voices, _responses(tapes, dice.uniform(-4, 12)))
    sound = torch.where(dice.chance(REVERBERANT_SHARE), reverberant, voices)

    talker = _reverberant(tapes.voices.anywhere(count, length), _responses(tapes, dice.uniform(-10, 8)))
    sound += dice.chance(SECOND_TALKER_SHARE) * _gain(-dice.uniform(*SECOND_TALKER_DB)) * talker

    background, with_voices = _backgrounds(tapes, BACKGROUNDS, count, length)
    # Among voices as loud as their own, nobody could say who is at the device.
    lowest_db = torch.where(with_voices, 4.0, -3.0)
    below_db = lowest_db + (32 - lowest_db) * torch.minimum(dice.uniform(0, 1), dice.uniform(0, 1))
    sound += dice.chance(BACKGROUND_SHARE) * _gain(-below_db) * background

    limit = sound.abs().amax(1, keepdim=True) * _gain(-dice.uniform(6, 28) * dice.chance(CLIPPED_SHARE))
    return sound.clamp(-limit, limit)
