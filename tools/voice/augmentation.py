"""What another speaker, room and microphone do to a sound. All of it works on mel power, which is quick."""

import numpy as np

from edge_emotion.perception.voice.features import BANDS, UTTERANCE_FRAMES, log_mel, looped
from tools.voice.recordings import Recording, Recordings, voiced_frames

VOICE_WARP = 0.045
"""The deviation of the logarithm of the change in pitch. The change in speed is half as large again."""
OTHER_WARP = 0.15
SHORTEST_FRAMES = 40
"""The least sound that the product gives the voice model."""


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


def _warped(recording: Recording, frames: np.ndarray, random: np.random.Generator, warp: float) -> np.ndarray:
    """These frames at another pitch, in the room half of the time. A frame of -1 is silence."""
    power = recording.versions[random.integers(len(recording.versions))][frames] * (frames >= 0)[:, None]
    bands = np.clip((np.arange(BANDS) + 1) * np.exp(random.normal(0, warp)) - 1, 0, BANDS - 1.001)
    low = bands.astype(int)
    share = (bands % 1).astype(np.float32)
    return power[:, low] * (1 - share) + power[:, low + 1] * share


def _paced(count: int, random: np.random.Generator, warp: float) -> np.ndarray:
    """The offsets of so many frames, at another speed."""
    return (np.exp(random.normal(0, 1.5 * warp)) * np.arange(count)).astype(int)


def window(
    recording: Recording, length: int, random: np.random.Generator, warp: float
) -> tuple[np.ndarray, np.ndarray]:
    """A stretch of a recording as the gate meets it, and for each of its frames the source frame, or -1."""
    offsets = _paced(length, random, warp)
    spare = len(recording.voiced) - offsets[-1]
    # The window slides over live sound, so an utterance may have just begun or be nearly gone.
    reach = (0.55 if random.random() < 0.25 else 0.1) * offsets[-1]
    frames = offsets + round(random.uniform(min(0, spare) - reach, max(0, spare) + reach))
    frames = np.where((frames >= 0) & (frames < len(recording.voiced)), frames, -1)
    return _warped(recording, frames, random, warp), frames


def other_sound(recordings: Recordings, random: np.random.Generator) -> Recording:
    """Noise, music or a synthetic sound."""
    pool = (recordings.noise, recordings.music, recordings.synthetic)[random.choice(3, p=[0.5, 0.22, 0.28])]
    return pool[random.integers(len(pool))]


def loud_moment(recordings: Recordings, random: np.random.Generator) -> Recording:
    """A short, loud part of a noise or of music, such as the gate lets through by mistake: a bark, a creak, a note."""
    pool = recordings.noise if random.random() < 0.85 else recordings.music
    sound = pool[random.integers(len(pool))]
    loud = np.flatnonzero(voiced_frames(sound.versions[0]) > 0)
    if len(loud) < SHORTEST_FRAMES:
        return sound
    first = random.integers(len(loud) - SHORTEST_FRAMES + 1)
    frames = loud[first : first + random.integers(SHORTEST_FRAMES, 4 * SHORTEST_FRAMES)]
    return Recording([version[frames] for version in sound.versions], np.zeros(len(frames), np.float32))


def _background(recording: Recording, length: int, random: np.random.Generator) -> np.ndarray:
    frames = (_paced(length, random, OTHER_WARP) + random.integers(len(recording.voiced))) % len(recording.voiced)
    return _warped(recording, frames, random, OTHER_WARP)


def mixed(power: np.ndarray, level: float, recordings: Recordings, random: np.random.Generator) -> np.ndarray:
    """The log-mel of a sound at this level, over some background and through some microphone."""
    if random.random() < 0.6:
        noise = _background(other_sound(recordings, random), len(power), random)
        if random.random() < 0.3:
            noise[: power.any(1).argmax()] = 0  # Before a stream begins there is no noise either.
        noise_level = max(float(noise.sum(1).mean()), 0.05 * float(noise.sum(1).max()), 1e-12)
        power = power + noise * (level / noise_level * 10 ** (-random.uniform(4, 38) / 10))
    return log_mel(power * _microphone(random))


def utterance_frames(recording: Recording) -> np.ndarray:
    """The frames that the gate would pass on."""
    frames = np.flatnonzero(recording.voiced > 0)
    return frames if len(frames) >= SHORTEST_FRAMES else np.arange(len(recording.voiced))


def clean_utterance(recording: Recording) -> np.ndarray:
    """The voice model's input for the first seconds of a voice, as recorded."""
    return looped(log_mel(recording.versions[0][utterance_frames(recording)[:UTTERANCE_FRAMES]]))


def augmented_utterance(
    recording: Recording, recordings: Recordings, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The voice model's input for a changed sound, and for each of its frames the source frame."""
    warp = VOICE_WARP if recording.voiced.any() else OTHER_WARP
    usable = utterance_frames(recording)
    offsets = _paced(UTTERANCE_FRAMES, random, warp)
    offsets = offsets[offsets < len(usable)]
    if random.random() < (0.25 if recording.voiced.any() else 0.7):  # Live, the utterance may have only begun.
        offsets = offsets[: max(round(len(offsets) * random.uniform(0.2, 1)), SHORTEST_FRAMES)]
    frames = usable[offsets + random.integers(len(usable) - offsets[-1])]
    return looped(mixed(_warped(recording, frames, random, warp), recording.level, recordings, random)), looped(frames)


def sampling_chances(recordings: Recordings) -> np.ndarray:
    """Even out corpora and labels halfway, so that no corpus's habits stand in for an emotion."""
    labels = recordings.labels
    corpora = recordings.column("corpus")
    _, corpus, sizes = np.unique(corpora, return_inverse=True, return_counts=True)
    weights = sizes[corpus] ** -0.5 * np.bincount(labels + 1)[labels + 1] ** -0.5
    weights *= np.where(labels < 0, 0.3, 1.0)
    weights *= np.where(np.isin(corpora, ["tess", "ysed"]), 0.4, 1.0)  # One has two speakers, the other a shortcut.
    return weights / weights.sum()
