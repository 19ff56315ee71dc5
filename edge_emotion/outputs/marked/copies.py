"""Writes a marked copy of each file into one folder: MP4 for a video, PNG for a picture."""

import os
from collections import deque
from collections.abc import Iterable, Sequence

import av
import cv2
import numpy as np

from edge_emotion.api.analysis import Opened, Result
from edge_emotion.capture.conditioning import rotated
from edge_emotion.capture.packets import Frame, Sound
from edge_emotion.errors import EdgeEmotionError, InputError
from edge_emotion.events import Summary
from edge_emotion.outputs import kinds
from edge_emotion.outputs.marked.drawing import draw_marks
from edge_emotion.outputs.marked.names import CopyNames
from edge_emotion.outputs.marked.video import VideoWriter
from edge_emotion.outputs.saving import PendingFolder
from edge_emotion.privacy.mask import masked
from edge_emotion.results import FaceResult, FrameResult
from edge_emotion.settings import Settings

MAX_EARLY_PACKETS = 3000
"""About a minute of sound is held until the first picture comes. What came before that is left out."""


class MarkedCopies:
    """It takes all that `Analyzer.read` gives for one file after another."""

    def __init__(
        self, folder: PendingFolder, settings: Settings, inputs: Sequence[str], outputs: Iterable[str]
    ) -> None:
        """Fails at once if a copy would replace a file that is not an earlier copy of the same input."""
        self._folder = folder
        self._settings = settings
        self._names = CopyNames(folder.path, inputs, outputs)
        self._kinds = {path: kinds.marked_copy(path) for path in inputs}
        for path, name in self._names.expected():
            folder.check(name, self._kinds[path])
        self._file: Opened | None = None
        self._video: VideoWriter | None = None
        self._first: tuple[np.ndarray, float] | None = None
        """A video's first picture. It waits for the second, which tells the frame rate."""
        self._early_sound: list[Sound] = []
        self._size = (0, 0)
        self._frames: deque[Frame] = deque()
        """The frames that wait for their results."""
        self._faces: tuple[FaceResult, ...] = ()

    def take(self, result: Result) -> None:
        if isinstance(result, Opened):
            self.abandon()
            self._file = result
        if not (self._file and self._file.has_video):
            return
        try:
            if isinstance(result, Frame):
                self._frames.append(result)
            elif isinstance(result, FrameResult):
                self._take_frame(self._file, self._frames.popleft(), result)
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
        self._frames.clear()

    def _take_frame(self, file: Opened, frame: Frame, result: FrameResult) -> None:
        picture = masked(rotated(frame.colour(), self._settings.rotate), self._settings.mask)
        if result.number == 0:
            height, width = picture.shape[:2]
            self._size = (width, height) if file.is_picture else (width + width % 2, height + height % 2)
        picture = cv2.resize(picture, self._size)  # Also the copy to draw on.
        if result.faces is not None:  # A frame between the models' turns keeps the marks of the one before.
            self._faces = result.faces
        draw_marks(picture, self._faces, result.unseen)
        time = frame.time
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
        self._begin(file, ".mp4")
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
        kind = self._kinds[file.path]
        if file.is_picture:
            self._begin(file, ".png")
            self._folder.write(kinds.stamped_png(cv2.imencode(".png", self._first[0])[1].tobytes(), kind))
        else:
            (self._video or self._begin_video(file, None)).finish()
            self._video = None
            self._folder.seek(0, os.SEEK_END)
            self._folder.write(kinds.mp4_stamp(kind))
        self._folder.finish()

    def _begin(self, file: Opened, suffix: str) -> None:
        name = self._names.of(file.path, suffix)
        try:
            self._folder.check(name, self._kinds[file.path])
        except EdgeEmotionError as error:  # The input is not what its name says. The other inputs go on.
            raise InputError(str(error)) from None
        self._folder.begin(name, self._kinds[file.path])
