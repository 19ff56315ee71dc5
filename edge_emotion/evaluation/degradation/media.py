"""A media file whose pictures and sound are made worse on their way to the pipeline."""

import heapq
import os
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from edge_emotion.capture.conditioning import MonoResampler, mend, to_float
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame, Sound
from edge_emotion.errors import InputError
from edge_emotion.evidence import Box
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.runtime.bundle import Bundle

MAX_SOUND_SECONDS = 600
SENSOR_NOISE_LEVELS = 2.0
"""What makes the dark hard: the models take brightness and contrast out, and so amplify this."""
ACTIVE_DB = 30
"""The speech's level is that of the stretches within this of the loudest, so pauses do not lower it."""


class DegradedFile(MediaFile):
    """The same file, strengths and seed give the same packets."""

    def __init__(
        self,
        path: str,
        picture: bool,
        sound: bool,
        strengths: Mapping[str, float],
        seed: int,
        bundle: Bundle,
        cropped: bool,
    ) -> None:
        """The face is found in each clean picture, as strengths are in proportion to it."""
        super().__init__(path, picture, sound, isolated=True)
        self._strengths = strengths
        self._seed = [seed, zlib.crc32(os.fsencode(os.path.basename(path)))]
        self._box: Box | None = (0, 0, 1, 1) if cropped and self.is_image else None
        self._finder = None if self._box else FaceReader(bundle, 8)
        self._scale: float | None = None
        self._cover = np.random.default_rng([*self._seed, 0]).random(3)

    def __iter__(self) -> Iterator[Frame | Sound]:
        chance = np.random.default_rng([*self._seed, 1])
        apart = self.has_audio and self._spoils_sound
        lost = 0 if self.is_picture else self._strengths.get("lost-frames", 0)
        kept = (
            replace(packet, grey=partial(self._picture, packet)) if isinstance(packet, Frame) else packet
            for packet in super().__iter__()
            if (chance.random() >= lost if isinstance(packet, Frame) else not apart)
        )
        return heapq.merge(self._sound() if apart else (), kept, key=lambda packet: packet.time)

    @property
    def _spoils_sound(self) -> bool:
        return "noise" in self._strengths or "reverb" in self._strengths

    def _picture(self, frame: Frame) -> np.ndarray:
        """In the order of a camera: something in the way, the lens, the sensor's size, and its noise."""
        grey = frame.grey()
        strengths = self._strengths
        if self._finder and not strengths.keys().isdisjoint(("occlusion", "blur", "lowres")):
            boxes = [sighting.box for sighting in self._finder.look(grey, frame.time, read=False)]
            self._box = max(boxes, key=lambda box: box[3], default=self._box)
        if self._box:
            side = self._box[3] * grey.shape[0]
            if "occlusion" in strengths:
                grey = _covered(grey, self._box, strengths["occlusion"], self._cover)
            if "blur" in strengths:
                grey = cv2.GaussianBlur(grey, (0, 0), strengths["blur"] * side)
            if "lowres" in strengths:
                self._scale = self._scale or min(strengths["lowres"] / side, 1.0)
                size = [max(round(self._scale * length), 1) for length in grey.shape[::-1]]
                grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
        if "dark" in strengths:
            noise = np.random.default_rng([*self._seed, 2, round(1000 * frame.time)]).standard_normal(grey.shape, "f")
            grey = (strengths["dark"] * grey + SENSOR_NOISE_LEVELS * noise).round().clip(0, 255).astype(np.uint8)
        return grey

    def _sound(self) -> Iterator[Sound]:
        samples, start = _whole_sound(self._path)
        chance = np.random.default_rng([*self._seed, 3])
        block = SAMPLE_RATE // 10
        if len(samples) >= block:
            if "reverb" in self._strengths:
                samples = reverberant(samples, self._strengths["reverb"], chance)
            if "noise" in self._strengths:
                samples = noisy(samples, self._strengths["noise"], chance)
        for first in range(0, len(samples), block):
            yield Sound(samples[first : first + block, None], SAMPLE_RATE, start + first / SAMPLE_RATE)


def _covered(grey: np.ndarray, box: Box, share: float, draws: np.ndarray) -> np.ndarray:
    """A plain patch, at one place on the face for the whole clip."""
    corner = np.multiply(box[:2], grey.shape[::-1])
    size = np.multiply(box[2:], grey.shape[::-1])
    corner = corner + draws[:2] * size * (1 - share**0.5)
    (left, top) = corner.round().astype(int)
    (right, bottom) = (corner + size * share**0.5).round().astype(int)
    grey = grey.copy()
    grey[top:bottom, left:right] = 40 + 160 * draws[2]
    return grey


def _whole_sound(path: str) -> tuple[np.ndarray, float]:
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
            mend(samples)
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


def noisy(samples: np.ndarray, decibels: float, chance: np.random.Generator) -> np.ndarray:
    """With pink noise from 100 Hz up, this far below the speech."""
    step = SAMPLE_RATE // 50
    powers = np.square(samples[: len(samples) // step * step]).reshape(-1, step).mean(1)
    speech = powers[powers >= powers.max() * 10 ** (-ACTIVE_DB / 10)].mean()
    size = 1 << len(samples).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    pink = np.fft.rfft(chance.standard_normal(size)) * (hertz >= 100) / np.sqrt(hertz + 1)
    noise = np.fft.irfft(pink)[: len(samples)]
    return (samples + noise * np.sqrt(speech / np.mean(noise**2)) * 10 ** (-decibels / 20)).astype(np.float32)
