"""A media file whose pictures and sound are made worse on their way to the pipeline."""

import heapq
import os
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame, Sound
from edge_emotion.evaluation.degradation.kinds import KINDS
from edge_emotion.evaluation.degradation.sound import degraded, whole_sound
from edge_emotion.evidence import Box
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.runtime.bundle import Bundle

SENSOR_NOISE_LEVELS = 2.0
"""What makes the dark hard: the models take brightness and contrast out, and so amplify this."""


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
        backgrounds: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        """`backgrounds` has the sound for `place` and for `talker`.

        The face is found in each clean picture, as strengths are in proportion to it.
        """
        super().__init__(path, picture, sound, isolated=True)
        self._strengths = strengths
        self._backgrounds = backgrounds or {}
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
        return any(KINDS[name].channel == "voice" for name in self._strengths)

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
        samples, start = whole_sound(self._path)
        block = SAMPLE_RATE // 10
        if len(samples) >= block:
            samples = degraded(samples, self._strengths, self._backgrounds, np.random.default_rng([*self._seed, 3]))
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
