"""What a room does to a voice: echoes, a busy place, a second talker, and a microphone that is turned up too far."""

import numpy as np
from scipy.signal import fftconvolve, lfilter

from edge_emotion.perception.voice.features import SAMPLE_RATE
from tools.voice.recordings import Recordings

REVERBERANT_SHARE = 0.65
SECOND_TALKER_SHARE = 0.35
SECOND_TALKER_DB = (9.0, 24.0)
"""How far the second talker is below the first."""
CLIPPED_SHARE = 0.08
BACKGROUND_SHARE = 0.82
BACKGROUNDS = {"place": 0.38, "babble": 0.2, "steady": 0.2, "noise": 0.12, "music": 0.05, "synthetic": 0.05}
"""How often each kind of background is drawn."""
WITH_VOICES = ("place", "babble")
BABBLE_TALKERS = (3, 10)


def _mean_square(samples: np.ndarray) -> float:
    return float(samples @ samples) / len(samples) + 1e-12


def _stretch(sound: np.ndarray, length: int, random: np.random.Generator) -> np.ndarray:
    """So many samples from anywhere in a sound, which is repeated if it is too short."""
    start = random.integers(len(sound))
    return np.take(sound, np.arange(start, start + length), mode="wrap").astype(np.float32)


def _at_another_speed(sound: np.ndarray, length: int, random: np.random.Generator) -> np.ndarray:
    """There are few recordings of places and noises, and this keeps a model from learning them by heart."""
    positions = np.exp(random.normal(0, 0.12)) * np.arange(length)
    source = _stretch(sound, int(positions[-1]) + 2, random)
    return np.interp(positions, np.arange(len(source)), source).astype(np.float32)


def _synthetic_tail(random: np.random.Generator) -> np.ndarray:
    length = round(random.uniform(0.2, 1.2) * SAMPLE_RATE)
    tail = random.standard_normal(length) * 1e-3 ** (np.arange(length) / length)
    return lfilter([1], [1, -random.uniform(0, 0.8)], tail)  # Walls absorb high tones sooner.


def _response(recordings: Recordings, direct_db: tuple[float, float], random: np.random.Generator) -> np.ndarray:
    """An impulse response of unit energy. `direct_db` is the range of the direct sound's level over the echoes'."""
    room = recordings.rooms[random.integers(len(recordings.rooms))]
    tail = room[np.abs(room).argmax() :][:SAMPLE_RATE].astype(float)
    choice = random.random()
    if choice < 0.2:
        return tail / np.linalg.norm(tail)
    if choice < 0.6:
        tail *= np.exp(-np.arange(len(tail)) / random.uniform(1000, 10_000))
    else:
        tail = _synthetic_tail(random)
    tail *= 10 ** (-random.uniform(*direct_db) / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return tail / np.linalg.norm(tail)


def _reverberant(samples: np.ndarray, response: np.ndarray) -> np.ndarray:
    """The level stays as it was."""
    wet = fftconvolve(samples, response.astype(np.float32))[: len(samples)]
    return wet * (_mean_square(samples) / _mean_square(wet)) ** 0.5


def _talkers(recordings: Recordings, count: int, length: int, random: np.random.Generator) -> np.ndarray:
    """So many people at some distance, each of about unit power while they talk."""
    mix = np.zeros(length, np.float32)
    for index in random.integers(len(recordings.voices), size=count):
        voice = recordings.voices[index]
        gain = 10 ** (random.normal(0, 2) / 20) / voice.power**0.5
        mix += gain * _stretch(voice.samples, length, random)
    return _reverberant(mix, _response(recordings, (-10, 8 if count == 1 else 0), random))


def _steady_noise(length: int, random: np.random.Generator) -> np.ndarray:
    """From white to brown."""
    size = 1 << length.bit_length()
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    shape = (hertz >= random.uniform(30, 150)) * (hertz + 1) ** -random.uniform(0, 0.9)
    return np.fft.irfft(np.fft.rfft(random.standard_normal(size)) * shape)[:length].astype(np.float32)


def background_kind(random: np.random.Generator) -> str:
    return str(random.choice(list(BACKGROUNDS), p=list(BACKGROUNDS.values())))


def background(recordings: Recordings, kind: str, length: int, random: np.random.Generator) -> np.ndarray:
    """The sound of a room with nobody at the device, at unit power."""
    if kind == "steady":
        sound = _steady_noise(length, random)
    elif kind == "babble":
        sound = _talkers(recordings, int(random.integers(*BABBLE_TALKERS)), length, random)
    else:
        pool = recordings.places if kind == "place" else getattr(recordings, kind)
        sound = _at_another_speed(pool[random.integers(len(pool))], length, random)
    # A lone bang has little power over the whole stretch, and must not be turned up without limit.
    return sound / max(_mean_square(sound), 0.004 * float(np.square(sound).max())) ** 0.5


def empty_room(recordings: Recordings, kind: str, length: int, random: np.random.Generator) -> np.ndarray:
    """A background, now and then with a second one behind it."""
    sound = background(recordings, kind, length, random)
    if random.random() < 0.5:
        sound += 10 ** (-random.uniform(0, 25) / 20) * background(recordings, background_kind(random), length, random)
    return sound


def in_room(samples: np.ndarray, power: float, recordings: Recordings, random: np.random.Generator) -> np.ndarray:
    """A voice of this power, as a microphone in some room hears it."""
    sound = samples.astype(np.float32) / power**0.5
    if random.random() < REVERBERANT_SHARE:
        sound = _reverberant(sound, _response(recordings, (-4, 12), random))
    if random.random() < SECOND_TALKER_SHARE:
        sound += 10 ** (-random.uniform(*SECOND_TALKER_DB) / 20) * _talkers(recordings, 1, len(sound), random)
    if random.random() < BACKGROUND_SHARE:
        kind = background_kind(random)
        # Among voices as loud as their own, nobody could say who is at the device.
        lowest_db = 3 if kind in WITH_VOICES else -4
        below_db = random.triangular(lowest_db, lowest_db + 4, 32)
        sound += 10 ** (-below_db / 20) * background(recordings, kind, len(sound), random)
    if random.random() < CLIPPED_SHARE:
        limit = np.abs(sound).max() * 10 ** (-random.uniform(6, 28) / 20)
        sound = sound.clip(-limit, limit)
    return sound
