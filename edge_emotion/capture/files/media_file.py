"""Video, audio and picture files, read through PyAV as packets on one timeline."""

import heapq
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction
from functools import partial
from typing import Any

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer, Type
from av.video.reformatter import VideoReformatter

from edge_emotion.capture.conditioning import to_grey
from edge_emotion.capture.packets import MAX_PIXELS, Frame, Sound, check_picture_size, check_sample_rate
from edge_emotion.errors import InputError

_REMEDY = "Check that it opens in a player or viewer, and copy or export it again."
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}
"""Before PyAV 19, which has no such option, a tag that is not UTF-8 keeps a file from opening."""


class _Nameless:
    """A file without its name, in which FFmpeg would see protocols (`a:b.wav`) and patterns (`%d.jpg`)."""

    def __init__(self, file: Any) -> None:
        self._file, self.read, self.tell = file, file.read, file.tell

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, OverflowError):
            return -1  # A damaged header can point anywhere; FFmpeg copes with a refusal.


class MediaFile:
    """Iterate over it for frames and sound in order of time, from 0. Memory does not grow with length."""

    def __init__(self, path: str | os.PathLike[str], picture: bool = True, sound: bool = True) -> None:
        if not isinstance(path, str | bytes | os.PathLike) or "\0" in os.fsdecode(path):
            raise InputError(f"Give the path of one file, not {type(path).__name__}. Arrays go to a Recognizer.")
        self._path = os.fspath(path)
        self._open_files = ExitStack()
        self.damage: str | None = None
        """After reading: what was wrong with the file, if only a part of it could be read."""
        try:
            self._find_streams(picture, sound)
        except BaseException:
            self.close()
            raise

    def _find_streams(self, picture: bool, sound: bool) -> None:
        container = self._open()
        cover = av.stream.Disposition.attached_pic
        videos = [each for each in container.streams.video if each.codec_context and not each.disposition & cover]
        self._video = videos[0] if videos and picture else None
        # Sound is read through a handle of its own, so no interleaving in the file can make us buffer.
        self._audio = self._open().streams.best("audio") if container.streams.audio and sound else None
        if self._audio and not self._audio.codec_context:
            self._audio = None
        if container.format.name == "tty" or not (self._video or self._audio):
            wanted = " or ".join(name for name, on in (("picture", picture), ("sound", sound)) if on)
            remedy = _REMEDY if picture and sound else f"The {'mic' if picture else 'camera'} is off; turn it on."
            raise InputError(f"{self._path} holds no {wanted} that can be decoded. {remedy}")
        if self._video:
            check_picture_size(self._video.codec_context.width, self._video.codec_context.height)
            self._video.codec_context.thread_count = 1
        if self._audio and self._audio.codec_context.sample_rate:
            check_sample_rate(self._audio.codec_context.sample_rate)
        self._origin = (container.start_time or 0) / av.time_base
        self.duration = (container.duration or 0) / av.time_base
        self.is_picture = container.format.name.endswith("_pipe") or container.format.name == "image2"
        # The duration of raw MP3 and AAC is a guess from the bit rate, and says nothing about being cut off.
        self._promised = self.duration if picture and sound and container.format.name not in ("mp3", "aac") else 0.0

    def _open(self) -> Any:
        try:
            found = os.stat(self._path)
            if not stat.S_ISREG(found.st_mode):
                raise InputError(f"{self._path} is not a regular file. Give a video, audio or picture file.")
            if found.st_size == 0:
                raise InputError(f"{self._path} is empty. Record or copy it again.")
            file = self._open_files.enter_context(open(self._path, "rb"))  # noqa: SIM115
            # With no protocol allowed, a playlist cannot make us open other files or the network.
            options = {"protocol_whitelist": "none", "max_pixels": str(MAX_PIXELS)}
            container = av.open(_Nameless(file), "r", options=options, **_ANY_TAGS)  # type: ignore[call-overload]
            return self._open_files.enter_context(container)
        except av.FFmpegError:
            raise InputError(
                f"{self._path} is damaged, cut off, or not a video, audio or picture file. {_REMEDY}"
            ) from None
        except OSError as error:
            raise InputError(
                f"{self._path} cannot be opened: {error.strerror}. Check the path and its permissions."
            ) from None

    @property
    def has_video(self) -> bool:
        return self._video is not None

    @property
    def has_audio(self) -> bool:
        return self._audio is not None

    def __iter__(self) -> Iterator[Frame | Sound]:
        self._end = -1.0
        sources: list[Iterator[Frame | Sound]] = [self._sounds(), self._frames()]
        yield from heapq.merge(*sources, key=lambda packet: packet.time)
        if self._end < 0:
            raise InputError(
                f"{self._path} is damaged, cut off or past {MAX_PIXELS // 10**6} megapixels:"
                f" nothing in it could be decoded. {_REMEDY}"
            )
        if self._end < min(self._promised - 0.5, 0.97 * self._promised):
            self.damage = f"It is cut off after {self._end:.1f} of {self._promised:.1f} s. {_REMEDY}"

    def _frames(self) -> Iterator[Frame]:
        if self._video:
            decode = PictureDecoder(self._video.sample_aspect_ratio)
            if self.is_picture:
                self._video.codec_context.options = {"err_detect": "explode"}
            for frame, time in self._decode(self._video):
                check_picture_size(frame.width, frame.height)
                # A still picture takes the long way, so that each format gives the same grey.
                yield Frame(partial(decode.colour, frame), partial(decode.grey, frame, not self.is_picture), time)

    def _sounds(self) -> Iterator[Sound]:
        if self._audio:
            for frame, time in self._decode(self._audio):
                if frame.samples:
                    yield Sound(decode_sound(frame), frame.sample_rate, time)

    def _decode(self, stream: Any) -> Iterator[tuple[Any, float]]:
        """Frames with times that never run backwards, even where recordings were joined."""
        offset, last, following = -self._origin, 0.0, 0.0
        for frame in self._readable(stream):
            time = following if frame.time is None else frame.time + offset
            if time < last - 0.5:
                offset, time = offset + following - time, following
            last = max(time, last)
            if isinstance(frame, av.AudioFrame):
                following = last + frame.samples / frame.sample_rate
            else:
                following = last + float((frame.duration or 0) * stream.time_base or 1 / (stream.guessed_rate or 25))
            self._end = max(self._end, following)
            yield frame, last

    def _readable(self, stream: Any) -> Iterator[Any]:
        damaged = f"A part of it is damaged or cut off, and was skipped. {_REMEDY}"
        try:
            for packet in stream.container.demux(stream):
                if packet.is_corrupt:
                    self.damage = damaged
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    self.damage = damaged
        except (av.FFmpegError, OSError):
            self.damage = damaged
        except IndexError:
            pass  # PyAV raises this after the last packet if a stream appeared mid-file, as in some FLV.

    def close(self) -> None:
        self._open_files.close()

    def __enter__(self) -> "MediaFile":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


PLAIN_VIDEO = ("yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p", "nv12")
FULL_RANGE = 2

# PyAV 17, the last for Python 3.10, cannot list a frame's side data if FFmpeg adds a kind that it has no name
# for, as it does for EXIF. Such kinds pass as one that we never read.
Type._missing_ = classmethod(lambda kinds, number: kinds.PANSCAN)  # type: ignore[assignment, method-assign]


class PictureDecoder:
    """Turns frames into the picture that a player would show."""

    def __init__(self, pixel_aspect: Fraction | None) -> None:
        self._reformatter = VideoReformatter()
        self._stretch = float(pixel_aspect or 1)

    def grey(self, frame: av.VideoFrame, quick: bool) -> np.ndarray:
        """`quick` takes the brightness plane of ordinary video as it is, with no way through colour."""
        if not quick or frame.format.name not in PLAIN_VIDEO or self._stretch != 1:
            return to_grey(self.colour(frame))
        plane: Any = frame.planes[0]
        luma: np.ndarray = np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]
        if frame.color_range != FULL_RANGE and not frame.format.name.startswith("yuvj"):
            luma = cv2.convertScaleAbs(luma, alpha=255 / 219, beta=-16 * 255 / 219)
        return _upright(luma, frame)

    def colour(self, frame: av.VideoFrame) -> np.ndarray:
        width = max(round(frame.width * self._stretch), 1)
        check_picture_size(width, frame.height)
        transparent = frame.format.has_palette or any(part.is_alpha for part in frame.format.components)
        layout = "bgra" if transparent else "bgr24"
        picture = self._reformatter.reformat(frame, width, frame.height, layout).to_ndarray()
        return _upright(_on_white(picture) if transparent else picture, frame)


def _on_white(bgra: np.ndarray) -> np.ndarray:
    """What is stored under a transparent pixel is not part of the picture."""
    alpha = cv2.cvtColor(bgra[..., 3], cv2.COLOR_GRAY2BGR)
    return cv2.bitwise_not(cv2.multiply(~bgra[..., :3], alpha, scale=1 / 255))


def _upright(picture: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    """Apply the display matrix, in which FFmpeg reports both rotation tags and EXIF orientation."""
    # `frame.side_data` would tie the frame to its container in a cycle, and frames would pile up until a collection.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return picture
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        picture, a, d = cv2.transpose(picture), c, b
    if a < 0:
        picture = cv2.flip(picture, 1)
    return cv2.flip(picture, 0) if d < 0 else picture


def decode_sound(frame: av.AudioFrame) -> np.ndarray:
    samples = frame.to_ndarray()
    return samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)
