"""The training sounds as tensors on the training device, so that a whole batch is cut from them at once."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from edge_emotion.perception.voice.features import HOP, SAMPLE_RATE
from tools.voice.dice import Dice
from tools.voice.recordings import Recording, Recordings

MARGIN = 10 * SAMPLE_RATE
"""A cut may reach this far past either end of a tape."""
FASTEST = 1.35
SHORTEST_FRAMES = 40
"""The least sound that the product gives the voice model."""
RESPONSE_SAMPLES = 3 * SAMPLE_RATE // 2


class Tape:
    """Clips laid end to end. Each argument with a number for each example is a column."""

    def __init__(self, clips: Sequence[np.ndarray], device: str) -> None:
        self.lengths = torch.tensor([len(clip) for clip in clips], device=device)
        self._starts = MARGIN + self.lengths.cumsum(0) - self.lengths
        margin = np.resize(np.concatenate(clips[:200]), MARGIN)
        self._values = torch.from_numpy(np.concatenate([margin, *clips, margin])).to(device)

    def _cut(self, starts: torch.Tensor, length: int) -> torch.Tensor:
        return self._values.unfold(0, length, 1)[starts[:, 0]].float()

    def of_clips(self, clips: torch.Tensor, firsts: torch.Tensor, length: int) -> torch.Tensor:
        """So many values of each clip, from `firsts` on, and zeros outside the clip."""
        places = firsts + torch.arange(length, device=firsts.device)
        return self._cut(self._starts[clips] + firsts, length) * ((places >= 0) & (places < self.lengths[clips]))

    def anywhere(self, count: int, length: int) -> torch.Tensor:
        """Stretches that begin in any clip, and run on into the next."""
        dice = Dice((count, 1), self.lengths.device)
        clips = dice.below(len(self.lengths))
        return self._cut(self._starts[clips] + dice.below(self.lengths[clips]), length)


def source_length(length: int) -> int:
    """How many samples `at_speed` needs to give so many."""
    return math.ceil(FASTEST * length) + 2


def at_speed(sound: torch.Tensor, speeds: torch.Tensor, length: int) -> torch.Tensor:
    """Each row played faster or slower, which moves its pitch and its formants too."""
    places = speeds.clamp(max=FASTEST) * torch.arange(length, device=sound.device)
    across = 2 * places / (sound.shape[1] - 1) - 1
    grid = torch.stack([across, torch.zeros_like(across)], 2)[:, None]
    return functional.grid_sample(sound[:, None, None], grid, "bicubic", "border", align_corners=True)[:, 0, 0]


def _at_unit_power(voice: Recording) -> np.ndarray:
    return torch.from_numpy(voice.samples).mul(max(voice.power, 1e-6) ** -0.5).numpy()


def _without_pauses(samples: np.ndarray, voiced: np.ndarray) -> np.ndarray:
    """What the gate would pass on."""
    frames = np.flatnonzero(voiced > 0)
    if len(frames) < SHORTEST_FRAMES:
        return samples
    return samples[: len(samples) // HOP * HOP].reshape(-1, HOP)[frames + 1].ravel()


def _tail(response: np.ndarray) -> np.ndarray:
    tail = response.ravel()[np.abs(response).argmax() :][:SAMPLE_RATE]
    return np.pad(tail, (0, RESPONSE_SAMPLES - len(tail)))


class Tapes:
    """One split's sounds. A voice's index on each tape is that of its row."""

    def __init__(self, recordings: Recordings, device: str) -> None:
        self.device = torch.device(device)
        voices = [_at_unit_power(voice) for voice in recordings.voices]
        voiced = [voice.voiced for voice in recordings.voices]
        self.voices = Tape(voices, device)
        self.voiced = Tape(voiced, device)
        self.utterances = Tape(list(map(_without_pauses, voices, voiced)), device)
        self.backgrounds = {
            "place": Tape(recordings.places, device),
            "noise": Tape(recordings.noise, device),
            "music": Tape(recordings.music, device),
            "synthetic": Tape(recordings.synthetic, device),
        }
        self.rooms = torch.from_numpy(np.stack([_tail(room) for room in recordings.rooms])).to(device)
        """Measured impulse responses, from the direct sound on."""

    def dice(self, count: int) -> Dice:
        return Dice((count, 1), self.device)
