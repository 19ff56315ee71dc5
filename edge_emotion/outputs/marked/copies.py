"""Writes a marked copy of each file into one folder: MP4 for a video, PNG for a picture."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

import av
import cv2
import numpy as np

from edge_emotion.api.analysis import Opened, Result
from edge_emotion.capture.conditioning import rotated
from edge_emotion.capture.packets import Sound
from edge_emotion.errors import InputError
from edge_emotion.events import Summary
from edge_emotion.outputs.marked.drawing import draw_marks
from edge_emotion.outputs.marked.video import VideoWriter
from edge_emotion.outputs.saving import PendingFolder
from edge_emotion.pipeline.frame_results import FaceResult, FrameResult
from edge_emotion.privacy.mask import masked
from edge_emotion.settings import Settings

MAX_STEM_BYTES = 230
"""A file's name has 255 at most."""
MAX_EARLY_PACKETS = 3000
"""About a minute of sound is held until the first picture comes. What came before that is left out."""


class MarkedCopies:
    """It takes all that `Analyzer.read` gives for one file after another."""

    def __init__(
        self, folder: PendingFolder, settings: Settings, inputs: Sequence[str], outputs: Iterable[str]
    ) -> None:
        """No copy takes the place of one of the `inputs`, of the command's other `outputs`, or of another copy."""
        self._folder = folder
        self._settings = settings
        self._taken = {os.path.realpath(path).casefold() for path in chain(inputs, outputs)}
        self._inputs = {identity for path in inputs if (identity := _identity(path))}
        self._file: Opened | None = None
        self._video: VideoWriter | None = None
        self._first: tuple[np.ndarray, float] | None = None
        """A video's first picture. It waits for the second, which tells the frame rate."""
        self._early_sound: list[Sound] = []
        self._size = (0, 0)
        self._faces: tuple[FaceResult, ...] = ()

    def take(self, result: Result) -> None:
        if isinstance(result, Opened):
            self.abandon()
            self._file = result
        if not (self._file and self._file.has_video):
            return
        try:
            if isinstance(result, FrameResult):
                self._take_frame(self._file, result)
            elif isinstance(result, Sound):
                self._take_sound(self._file, result)
            elif isinstance(result, Summary):
                self._finish(self._file)
        except av.FFmpegError as error:
            raise InputError(
                f"The marked copy of {self._file.path} cannot be encoded: {error.strerror}."
                " Convert the file to an ordinary MP4 first, or leave --annotate out."
            ) from None

    def abandon(self) -> None:
        """Drop the copy that is under way, if any."""
        if self._video:
            self._video.abandon()
        self._video = None
        self._first = None
        self._early_sound = []
        self._faces = ()

    def _take_frame(self, file: Opened, result: FrameResult) -> None:
        picture = masked(rotated(result.frame.colour(), self._settings.rotate), self._settings.mask)
        if result.number == 0:
            height, width = picture.shape[:2]
            self._size = (width, height) if file.is_picture else (width + width % 2, height + height % 2)
        picture = cv2.resize(picture, self._size)  # Also the copy to draw on.
        if result.faces is not None:  # A frame between the models' turns keeps the marks of the one before.
            self._faces = result.faces
        draw_marks(picture, self._faces, result.unseen)
        time = result.frame.time
        if self._video:
            self._video.add_picture(picture, time)
        elif self._first is None:
            self._first = (picture, time)
        elif not file.is_picture:
            self._begin_video(file, time - self._first[1]).add_picture(picture, time)

    def _take_sound(self, file: Opened, sound: Sound) -> None:
        if self._video:
            self._video.add_sound(sound)
        elif len(self._early_sound) < MAX_EARLY_PACKETS:
            self._early_sound.append(sound)
        elif self._first:
            self._begin_video(file, None).add_sound(sound)
        else:
            self._early_sound = [*self._early_sound[1:], sound]

    def _begin_video(self, file: Opened, frame_seconds: float | None) -> VideoWriter:
        assert self._first
        self._folder.begin(self._free_name(file.path, ".mp4"))
        frame_rate = 1 / frame_seconds if frame_seconds and 1 / 240 <= frame_seconds <= 10 else None
        self._video = VideoWriter(self._folder, self._size, frame_rate, file.has_audio)
        self._video.add_picture(*self._first)
        for sound in self._early_sound:
            self._video.add_sound(sound)
        self._early_sound = []
        return self._video

    def _finish(self, file: Opened) -> None:
        if self._first is None:
            return
        if file.is_picture:
            self._folder.begin(self._free_name(file.path, ".png"))
            self._folder.write(cv2.imencode(".png", self._first[0])[1].tobytes())
        else:
            (self._video or self._begin_video(file, None)).finish()
            self._video = None
        self._folder.finish()

    def _free_name(self, path: str, suffix: str) -> str:
        """The file's own name if that is free, or else with -marked, -marked-2 and so on."""
        stem = os.fsdecode(os.fsencode(Path(path).stem)[:MAX_STEM_BYTES])
        for ending in chain(["", "-marked"], (f"-marked-{number}" for number in count(2))):
            name = f"{stem}{ending}{suffix}"
            target = os.path.join(self._folder.path, name)
            place = os.path.realpath(target).casefold()
            if place not in self._taken and _identity(target) not in self._inputs and not os.path.isdir(target):
                break
        self._taken.add(place)
        return name


def _identity(path: str) -> tuple[int, int] | None:
    """The same for every name of one file."""
    with suppress(OSError, ValueError):
        found = os.stat(path)
        return found.st_dev, found.st_ino
    return None
