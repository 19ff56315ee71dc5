"""Batches of the two models' inputs: voices in rooms, voices as they were recorded, and rooms with nobody there."""

from collections.abc import Mapping

import torch

from edge_emotion.perception.voice.features import BANDS, HOP, UTTERANCE_FRAMES
from tools.voice import acoustics
from tools.voice.excerpts import SPEED, Excerpts
from tools.voice.spectra import log_mel, mel_power, recoloured, sample_count
from tools.voice.tapes import SHORTEST_FRAMES, Tapes, at_speed, source_length

PACE = 0.06
"""The deviation of the logarithm of a change in tempo that leaves the pitch as it is."""
ECHO_FRAMES = 28
"""So much of the sound before a stretch is kept for its echo."""
FALSE_UTTERANCES = {"place": 0.15, "overheard": 0.25, "babble": 0.17, "noise": 0.28, "music": 0.1, "synthetic": 0.05}
"""What the gate may let through by mistake: a swell of babble, a bark, a creak, a note."""


def _frames_of(power: torch.Tensor, frames: torch.Tensor) -> torch.Tensor:
    return power.gather(1, frames[..., None].expand(-1, -1, BANDS))


def _loop(lengths: torch.Tensor) -> torch.Tensor:
    """The frames that repeat an utterance of each length until it fills the voice model's input."""
    return torch.arange(UTTERANCE_FRAMES, device=lengths.device) % lengths


def _power_in_rooms(sound: torch.Tensor, tapes: Tapes) -> torch.Tensor:
    return mel_power(acoustics.in_rooms(sound, tapes))[:, ECHO_FRAMES:]


def clean_utterances(excerpts: Excerpts, tapes: Tapes) -> torch.Tensor:
    power = mel_power(excerpts.sound(tapes, sample_count(UTTERANCE_FRAMES)))
    return log_mel(_frames_of(power, _loop(excerpts.frames)))


def utterances_in_rooms(excerpts: Excerpts, tapes: Tapes) -> tuple[torch.Tensor, torch.Tensor]:
    """The voice model's inputs, and for each of their frames the excerpt's frame that it shows."""
    sound = excerpts.sound(tapes, sample_count(ECHO_FRAMES + UTTERANCE_FRAMES), lead=ECHO_FRAMES * HOP)
    pace = tapes.dice(len(excerpts)).normal(PACE).exp()
    frames = (_loop((excerpts.frames / pace).long()) * pace).long()
    return recoloured(_frames_of(_power_in_rooms(sound, tapes), frames)), frames


def false_utterances(tapes: Tapes, count: int) -> torch.Tensor:
    """The voice model's inputs for the loudest stretches of rooms with nobody at the device."""
    power = mel_power(acoustics.empty_rooms(tapes, FALSE_UTTERANCES, count, sample_count(UTTERANCE_FRAMES)))
    dice = tapes.dice(count)
    lengths = SHORTEST_FRAMES + dice.below(UTTERANCE_FRAMES - SHORTEST_FRAMES)
    firsts = (power.sum(2).argmax(1, keepdim=True) - dice.below(lengths)).clamp(min=0)
    return recoloured(_frames_of(power, torch.minimum(firsts, UTTERANCE_FRAMES - lengths) + _loop(lengths)))


def _after_stream_start(power: torch.Tensor, latest: int | torch.Tensor, tapes: Tapes) -> torch.Tensor:
    """Now and then the stream has only just begun, and the window starts with exact silence."""
    dice = tapes.dice(len(power))
    begins = dice.chance(0.2) * dice.below(latest + 1)
    return power * (torch.arange(power.shape[1], device=tapes.device) >= begins)[..., None]


def voice_windows(clips: torch.Tensor, length: int, tapes: Tapes) -> tuple[torch.Tensor, torch.Tensor]:
    """The gate's inputs for voices in rooms, and for each of their frames whether the voice sounds."""
    dice = tapes.dice(len(clips))
    speeds = dice.normal(SPEED).exp()
    spare = tapes.voiced.lengths[clips] - length * speeds
    # The window slides over live sound, so an utterance may have just begun or be nearly gone.
    reach = torch.where(dice.chance(0.4), 0.6, 0.1) * length
    firsts = dice.uniform(spare.clamp(max=0) - reach, spare.clamp(min=0) + reach).long()
    samples = sample_count(ECHO_FRAMES + length)
    source = tapes.voices.of_clips(clips, ((firsts - ECHO_FRAMES * speeds) * HOP).long(), source_length(samples))
    power = _power_in_rooms(at_speed(source, speeds, samples), tapes)
    power = _after_stream_start(power, (-firsts / speeds).long().clamp(0, length), tapes)
    frames = (torch.arange(length, device=tapes.device) * speeds).long()
    return recoloured(power), tapes.voiced.of_clips(clips, firsts, source_length(length)).gather(1, frames)


def clean_windows(clips: torch.Tensor, length: int, tapes: Tapes) -> torch.Tensor:
    """The gate's inputs for these voices as they were recorded, each at the window's end."""
    firsts = HOP * (tapes.voiced.lengths[clips] - length).clamp(max=0)
    return log_mel(mel_power(tapes.voices.of_clips(clips, firsts, sample_count(length))))


def empty_windows(shares: Mapping[str, float], count: int, length: int, tapes: Tapes) -> torch.Tensor:
    """The gate's inputs for rooms with nobody at the device, of each kind by its share."""
    power = mel_power(acoustics.empty_rooms(tapes, shares, count, sample_count(length)))
    return recoloured(_after_stream_start(power, length - SHORTEST_FRAMES, tapes))
