"""The models' inputs for a voice in a room, at another pitch and speed, and through another microphone."""

import numpy as np

from edge_emotion.perception.voice.features import BANDS, FFT_SIZE, HOP, UTTERANCE_FRAMES, log_mel, looped, mel_power
from tools.voice import acoustics
from tools.voice.clips import UNACTED
from tools.voice.recordings import Recording, Recordings, voiced_frames

WARP = 0.05
"""The deviation of the logarithm of the change in pitch. The change in speed is half as large again."""
SHORTEST_FRAMES = 40
"""The least sound that the product gives the voice model."""
ECHO_FRAMES = 30
"""So much of the sound before a stretch is kept for its echo."""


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


def _recoloured(power: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The log-mel of this mel power, at another pitch and through another microphone."""
    bands = np.clip((np.arange(BANDS) + 1) * np.exp(random.normal(0, WARP)) - 1, 0, BANDS - 1.001)
    low = bands.astype(int)
    share = (bands % 1).astype(np.float32)
    return log_mel((power[:, low] * (1 - share) + power[:, low + 1] * share) * _microphone(random))


def _paced(count: int, random: np.random.Generator) -> np.ndarray:
    """The offsets of so many frames, at another speed."""
    return (np.exp(random.normal(0, 1.5 * WARP)) * np.arange(count)).astype(int)


def _sample_count(frames: int) -> int:
    return (frames - 1) * HOP + FFT_SIZE


def _power_in_room(
    recording: Recording, frames: np.ndarray, recordings: Recordings, random: np.random.Generator
) -> np.ndarray:
    """The mel power of these frames of a voice in some room. Frames outside the recording hold only the room."""
    first = frames[0] - ECHO_FRAMES
    places = first * HOP + np.arange(_sample_count(frames[-1] + 1 - first))
    samples = np.take(recording.samples, places, mode="clip") * ((places >= 0) & (places < len(recording.samples)))
    return mel_power(acoustics.in_room(samples, recording.power, recordings, random))[frames - first]


def voice_window(
    recording: Recording, length: int, recordings: Recordings, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The gate's input for a voice in a room, and for each of its frames whether the voice sounds."""
    offsets = _paced(length, random)
    spare = len(recording.voiced) - offsets[-1]
    # The window slides over live sound, so an utterance may have just begun or be nearly gone.
    reach = (0.6 if random.random() < 0.4 else 0.1) * offsets[-1]
    frames = offsets + round(random.uniform(min(0, spare) - reach, max(0, spare) + reach))
    inside = (frames >= 0) & (frames < len(recording.voiced))
    power = _power_in_room(recording, frames, recordings, random)
    power = _after_stream_start(power, int(inside.argmax()), random)
    return _recoloured(power, random), np.take(recording.voiced, frames, mode="clip") * inside


def _after_stream_start(power: np.ndarray, latest: int, random: np.random.Generator) -> np.ndarray:
    """Now and then the stream has only just begun, and the window starts with exact silence."""
    if random.random() < 0.2:
        power[: random.integers(latest + 1)] = 0
    return power


def empty_window(kind: str, length: int, recordings: Recordings, random: np.random.Generator) -> np.ndarray:
    """The gate's input for a room with nobody at the device."""
    power = mel_power(acoustics.empty_room(recordings, kind, _sample_count(length), random))
    return _recoloured(_after_stream_start(power, length - SHORTEST_FRAMES, random), random)


def utterance_frames(recording: Recording) -> np.ndarray:
    """The frames that the gate would pass on."""
    frames = np.flatnonzero(recording.voiced > 0)
    return frames if len(frames) >= SHORTEST_FRAMES else np.arange(len(recording.voiced))


def clean_utterance(recording: Recording) -> np.ndarray:
    """The voice model's input for the first seconds of a voice, as recorded."""
    power = mel_power(recording.samples.astype(np.float32))
    return looped(log_mel(power[utterance_frames(recording)[:UTTERANCE_FRAMES]]))


def augmented_utterance(
    recording: Recording, recordings: Recordings, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The voice model's input for a voice in a room, and for each of its frames the source frame."""
    usable = utterance_frames(recording)
    offsets = _paced(UTTERANCE_FRAMES, random)
    offsets = offsets[offsets < len(usable)]
    if random.random() < 0.25:  # Live, the utterance may have only begun.
        offsets = offsets[: max(round(len(offsets) * random.uniform(0.2, 1)), SHORTEST_FRAMES)]
    frames = usable[offsets + random.integers(len(usable) - offsets[-1])]
    return looped(_recoloured(_power_in_room(recording, frames, recordings, random), random)), looped(frames)


def false_utterance(recordings: Recordings, random: np.random.Generator) -> np.ndarray:
    """The voice model's input for what the gate lets through by mistake: a swell of babble, a bark, a creak, a note."""
    kind = str(random.choice(["place", "babble", "noise", "music", "synthetic"], p=[0.3, 0.15, 0.4, 0.1, 0.05]))
    power = mel_power(acoustics.empty_room(recordings, kind, _sample_count(2 * UTTERANCE_FRAMES), random))
    loud = np.flatnonzero(voiced_frames(power) > 0)
    if len(loud) >= SHORTEST_FRAMES:
        power = power[loud[random.integers(len(loud) - SHORTEST_FRAMES + 1) :]]
    return looped(_recoloured(power[: random.integers(SHORTEST_FRAMES, UTTERANCE_FRAMES)], random))


def sampling_chances(recordings: Recordings) -> np.ndarray:
    """Even out corpora and labels halfway, so that no corpus's habits stand in for an emotion."""
    labels = recordings.labels
    corpora = recordings.column("corpus")
    _, corpus, sizes = np.unique(corpora, return_inverse=True, return_counts=True)
    weights = sizes[corpus] ** -0.5 * np.bincount(labels + 1)[labels + 1] ** -0.5
    weights *= np.where((labels < 0) & (corpora != UNACTED), 0.3, 1.0)
    weights *= np.where(np.isin(corpora, ["tess", "ysed"]), 0.4, 1.0)  # One has two speakers, the other a shortcut.
    return weights / weights.sum()
