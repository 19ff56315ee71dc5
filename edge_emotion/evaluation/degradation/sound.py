"""Sound in a worse room: with an echo, noise, a busy place, or a second talker."""

from collections.abc import Mapping

import numpy as np

from edge_emotion.capture.conditioning import MonoResampler, replace_bad_samples, to_float
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Sound
from edge_emotion.errors import InputError
from edge_emotion.perception.voice.features import SAMPLE_RATE

MAX_SOUND_SECONDS = 600
ACTIVE_DB = 30
"""A voice's level is that of the stretches within this of the loudest, so pauses do not lower it."""


def whole_sound(path: str) -> tuple[np.ndarray, float]:
    """Mono, at the voice model's rate, and when it starts."""
    parts = [np.zeros(0, np.float32)]
    resampler = None
    start = None
    with MediaFile(path, picture=False, isolated=True) as file:
        for packet in (each for each in file if isinstance(each, Sound)):
            if packet.time > MAX_SOUND_SECONDS:
                raise InputError(f"{path} is past the limit of {MAX_SOUND_SECONDS} s for degrading sound. Cut it up.")
            start = packet.time if start is None else start
            samples = to_float(packet.samples)
            replace_bad_samples(samples)
            if not resampler or resampler.format != (packet.sample_rate, samples.shape[1]):
                resampler = MonoResampler(packet.sample_rate, samples.shape[1], SAMPLE_RATE)
            parts.append(resampler(samples))
    if resampler:
        parts.append(resampler(np.zeros((0, resampler.format[1]), np.float32), last=True))
    return np.concatenate(parts), start or 0.0


def reverberant(samples: np.ndarray, seconds: float, chance: np.random.Generator) -> np.ndarray:
    """A synthetic room, whose tail is as strong as the direct sound and falls by 60 dB in `seconds`."""
    length = round(seconds * SAMPLE_RATE)
    response = chance.standard_normal(length) * 1e-3 ** (np.arange(length) / length)
    response /= np.linalg.norm(response)
    response[0] = 1
    size = 1 << (len(samples) + length).bit_length()
    wet = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))
    return (wet[: len(samples)] / 2**0.5).astype(np.float32)


def speech_power(samples: np.ndarray) -> float:
    step = SAMPLE_RATE // 50
    powers = np.square(samples[: len(samples) // step * step]).reshape(-1, step).mean(1)
    return float(powers[powers >= powers.max() * 10 ** (-ACTIVE_DB / 10)].mean())


def _pink_noise(length: int, chance: np.random.Generator) -> np.ndarray:
    """From 100 Hz up."""
    size = 1 << length.bit_length()
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    pink = np.fft.rfft(chance.standard_normal(size)) * (hertz >= 100) / np.sqrt(hertz + 1)
    return np.fft.irfft(pink)[:length]


def _stretch(sound: np.ndarray, length: int, chance: np.random.Generator) -> np.ndarray:
    """So many samples from anywhere in a sound, which is repeated if it is too short."""
    return np.take(sound, chance.integers(len(sound)) + np.arange(length), mode="wrap")


def degraded(
    samples: np.ndarray,
    strengths: Mapping[str, float],
    backgrounds: Mapping[str, np.ndarray],
    chance: np.random.Generator,
) -> np.ndarray:
    """Apply each kind in `strengths` that acts on sound. `backgrounds` has the sound for `place` and for `talker`."""
    if "reverb" in strengths:
        samples = reverberant(samples, strengths["reverb"], chance)
    voice_power = speech_power(samples)
    for kind in ("noise", "place", "talker"):
        if kind not in strengths:
            continue
        if kind == "noise":
            added = _pink_noise(len(samples), chance)
        else:
            added = _stretch(backgrounds[kind], len(samples), chance)
        power = speech_power(added) if kind == "talker" else np.mean(added**2)
        samples = samples + added * np.sqrt(voice_power / (power + 1e-20)) * 10 ** (-strengths[kind] / 20)
    return samples.astype(np.float32)
