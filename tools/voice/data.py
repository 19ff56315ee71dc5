"""Training windows for the voice model: speech and other sounds, mixed in many rooms and microphones."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from scipy.signal import fftconvolve

from edge_emotion.events import LABELS
from edge_emotion.perception.voice.features import BANDS, STEP_FRAMES, log_mel, mel_power
from tools.common.workspace import Workspace
from tools.voice.clips import label_indices, read_sound, rows_with_held_out, speech_rows
from tools.voice.sounds import synthetic_sound
from tools.voice.teacher import FEATURES, Lessons

FRAMES = 224
"""Shorter than the product's window. The model is convolutional in time, so only the cost differs."""
STEPS = FRAMES // STEP_FRAMES


@dataclass
class Recording:
    versions: list[np.ndarray]
    """Mel power as recorded, then in other rooms."""
    speech: np.ndarray
    """For each frame: 1 for speech, 0 for none, and 0.5 at the edges, where either answer will do."""


def _speech_frames(power: np.ndarray) -> np.ndarray:
    level = 10 * np.log10(power[:, 3:].sum(1) + 1e-12)
    peak, floor = np.percentile(level, [97, 5])
    loud = (level > min(max(peak - 28, floor + 8), peak - 12)).astype(np.float32)[:, None]
    speech = cv2.morphologyEx(loud, cv2.MORPH_OPEN, np.ones((5, 1), np.uint8))
    speech = cv2.morphologyEx(speech, cv2.MORPH_CLOSE, np.ones((21, 1), np.uint8))
    return ((speech + cv2.dilate(speech, np.ones((15, 1), np.uint8))) / 2)[:, 0]


def _in_room(samples: np.ndarray, response: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Reverberate, with the speaker at some distance and the room's echo cut to some length."""
    tail = response[np.abs(response).argmax() :][:12_000]
    tail = tail * np.exp(-np.arange(len(tail)) / random.uniform(800, 6000))
    tail *= 10 ** (random.uniform(-12, 5) / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return fftconvolve(samples, tail)[: len(samples)].astype(np.float32)


def _recordings(space: Workspace, split: str) -> tuple[list[Recording], list[Recording], list[Recording]]:
    """Speech, recorded noise and synthetic noise."""
    random = np.random.default_rng(space.seed)
    rooms = [read_sound(str(path)) for path in sorted((space.data / "voices/rooms").iterdir())]

    def record(samples: np.ndarray, echoes: int, is_speech: bool) -> Recording:
        echoed = [_in_room(samples, rooms[i], random) for i in random.integers(len(rooms), size=echoes)]
        versions = [mel_power(each) for each in (samples, *echoed)]
        return Recording(versions, _speech_frames(versions[0]) * is_speech)

    train = split == "train"
    noise = rows_with_held_out(space, "voices/noise.csv", split)
    return (
        [record(read_sound(row["path"]), 2 * train, True) for row in speech_rows(space, split)],
        [record(read_sound(row["path"]), 2 * train, False) for row in noise],
        [record(synthetic_sound(random), 1, False) for _ in range(600 * train)],
    )


def _microphone(random: np.random.Generator) -> np.ndarray:
    """A frequency response: uneven, tilted, and now and then cut at either end."""
    bands = np.arange(BANDS)
    decibels = np.interp(bands, np.linspace(0, BANDS - 1, 7), random.normal(0, 3, 7))
    decibels += random.normal(0, 4) * (bands / BANDS - 0.5)
    if random.random() < 0.25:
        decibels -= np.maximum(bands - random.uniform(44, 62), 0) * random.uniform(2, 20)
    if random.random() < 0.25:
        decibels -= np.maximum(random.uniform(1, 9) - bands, 0) * random.uniform(1, 5)
    return (10 ** (decibels / 10)).astype(np.float32)


def _place(
    recording: Recording, random: np.random.Generator, warp: float, looped: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """A window of a recording at another speed and pitch, and for each of its frames the source frame, or -1."""
    power = recording.versions[random.integers(len(recording.versions)) if random.random() < 0.7 else 0]
    speed, length = np.exp(random.normal(0, 1.5 * warp)), len(power)
    span = FRAMES * speed
    # The window slides over live sound, so an utterance may have just begun or be nearly gone.
    reach = 0.55 * span if random.random() < 0.25 else 0.1 * span
    start = random.uniform(min(0, length - span) - reach, max(0, length - span) + reach)
    frames = np.floor(start + speed * np.arange(FRAMES)).astype(int)
    frames = frames % length if looped else np.where((frames >= 0) & (frames < length), frames, -1)
    bands = np.clip((np.arange(BANDS) + 1) * np.exp(random.normal(0, warp)) - 1, 0, BANDS - 1.001)
    low, share = bands.astype(int), (bands % 1).astype(np.float32)
    window = power[frames] * (frames >= 0)[:, None]
    return window[:, low] * (1 - share) + window[:, low + 1] * share, frames


class Windows:
    def __init__(self, space: Workspace, split: str) -> None:
        self.speech, self.noise, self._synthetic = space.cached(f"voice-{split}.mel", lambda: _recordings(space, split))
        rows = speech_rows(space, split)
        self.labels, self.corpora = label_indices(rows), np.array([row["corpus"] for row in rows])
        self.speakers = np.array([row["speaker"] for row in rows])
        # Even out corpora and labels halfway, so that no corpus's habits stand in for an emotion.
        _, corpus, sizes = np.unique(self.corpora, return_inverse=True, return_counts=True)
        weights = sizes[corpus] ** -0.5 * np.bincount(self.labels + 1)[self.labels + 1] ** -0.5
        weights *= np.where(self.labels < 0, 0.3, 1.0) * np.where(self.corpora == "tess", 0.4, 1.0)
        self._chances = weights / weights.sum()

    def _other_sound(self, random: np.random.Generator, warp: float, looped: bool) -> np.ndarray:
        pool = self.noise if random.random() < 0.65 else self._synthetic
        window, _ = _place(pool[random.integers(len(pool))], random, warp, looped)
        return window[::-1] if random.random() < 0.15 else window

    def _mixed(self, power: np.ndarray, level: float, random: np.random.Generator) -> np.ndarray:
        if random.random() < 0.7:
            noise = self._other_sound(random, 0.1, looped=True)
            if random.random() < 0.3:
                noise[: power.any(1).argmax()] = 0  # Before a stream begins there is no noise either.
            noise_level = max(float(noise.sum(1).mean()), 0.05 * float(noise.sum(1).max()), 1e-12)
            power = power + noise * (level / noise_level * 10 ** (-random.uniform(4, 38) / 10))
        window = log_mel(power * _microphone(random))
        if random.random() < 0.4:
            band = random.integers(BANDS - 8)
            window[:, band : band + random.integers(2, 8)] = window.mean()
        return window

    def batch(self, random: np.random.Generator, size: int, lessons: Lessons) -> dict[str, torch.Tensor]:
        """Windows with speech, then some without; targets for each step, and an emotion for each window."""
        inputs = np.zeros((size, 1, BANDS, FRAMES), np.float32)
        speech, emotion = np.zeros((size, STEPS), np.float32), np.zeros((size, len(LABELS)), np.float32)
        features = np.zeros((size, STEPS, FEATURES), np.float32)
        chosen = random.choice(len(self.speech), round(0.82 * size), p=self._chances)
        for row, index in enumerate(chosen):
            recording, taught = self.speech[index], lessons.features[index]
            power, frames = _place(recording, random, 0.045)
            level = float(np.percentile(recording.versions[0].sum(1), 85))
            inputs[row] = self._mixed(power, level, random)
            middles = frames[STEP_FRAMES // 2 :: STEP_FRAMES]
            speech[row] = recording.speech[middles] * (middles >= 0)
            features[row] = taught[np.clip(middles // STEP_FRAMES, 0, len(taught) - 1)]
            emotion[row] = 0.35 * lessons.scores[index]
            if self.labels[index] >= 0:
                emotion[row, self.labels[index]] += 0.65
        for row in range(len(chosen), size):
            power = self._other_sound(random, 0.15, looped=False)
            inputs[row] = self._mixed(power, float(np.percentile(power.sum(1), 85)), random)
        batch = {"inputs": inputs, "speech": speech, "emotion": emotion, "features": features}
        return {name: torch.from_numpy(values) for name, values in batch.items()}
