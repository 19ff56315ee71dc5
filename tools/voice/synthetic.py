"""Synthetic sounds that are not speech: hiss, hum, beeps, sirens, melodies and clicks."""

import numpy as np

from edge_emotion.perception.voice.features import SAMPLE_RATE

LENGTH = 4 * SAMPLE_RATE
_TIME = np.arange(LENGTH) / SAMPLE_RATE


def _hiss(random: np.random.Generator) -> np.ndarray:
    spectrum = np.fft.rfft(random.standard_normal(LENGTH))
    octaves = np.log2(np.arange(len(spectrum)) + 80.0)
    decibels = random.uniform(-7, 1) * octaves + np.interp(octaves, np.arange(6, 16), random.normal(0, 4, 10))
    return np.fft.irfft(spectrum * 10 ** (decibels / 20))


def _tone(random: np.random.Generator, hertz: np.ndarray) -> np.ndarray:
    phase, slope = (2 * np.pi * np.cumsum(hertz) / SAMPLE_RATE).astype(np.float32), random.uniform(0.3, 2.5)
    count = max(min(random.choice([1, 3, 8, 24]), int(7500 / hertz.max())), 1)
    return np.sum([np.sin(k * phase) * random.uniform(0.3, 1) / k**slope for k in range(1, count + 1)], 0)


def _steady(random: np.random.Generator) -> np.ndarray:
    return _tone(random, np.full(LENGTH, np.exp(random.uniform(np.log(50), np.log(3000)))))


def _siren(random: np.random.Generator) -> np.ndarray:
    wobble = np.sin(2 * np.pi * random.uniform(0.05, 3) * _TIME + random.uniform(0, 6))
    return _tone(random, random.uniform(250, 1800) * 2 ** (random.uniform(0.1, 1.5) * wobble))


def _melody(random: np.random.Generator) -> np.ndarray:
    mix = np.zeros(LENGTH)
    for _ in range(random.integers(1, 4)):
        beats = _TIME * random.uniform(1, 7)
        notes = random.uniform(80, 500) * 2 ** (random.integers(0, 15, 32) / 12)
        mix += _tone(random, notes[beats.astype(int)]) * np.exp(-random.uniform(0, 5) * (beats % 1))
    return mix


def synthetic_sound(random: np.random.Generator) -> np.ndarray:
    sound = (_hiss, _hiss, _steady, _siren, _melody, _melody)[random.integers(6)](random)
    cycle, shape = _TIME * random.uniform(0.5, 8) % 1, random.integers(6)
    if shape == 0:
        sound *= cycle < random.uniform(0.1, 0.7)
    elif shape == 1:
        sound *= np.exp(-random.uniform(4, 40) * cycle)
    elif shape == 2:
        sound *= 1.05 + np.sin(2 * np.pi * cycle)
    return (0.3 * sound / np.abs(sound).max()).astype(np.float32)
