"""Decodes a video, audio or picture file. This is the part that a bad file can crash.

It imports neither numpy nor OpenCV, so that its process starts quickly and stays small.
"""

import heapq
import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from typing import Any

import av

from edge_emotion.capture.files import truncation
from edge_emotion.capture.files.av_frames import PictureExtractor, extract_sound, forget_channel_order
from edge_emotion.capture.files.batching import joined
from edge_emotion.capture.files.byte_reader import ByteReader
from edge_emotion.capture.files.messages import REMEDY, End, Header, Message, RawPicture, RawSound
from edge_emotion.capture.files.skipping import FrameSkipper, TurnOf, can_skip
from edge_emotion.capture.packets import MAX_PIXELS, check_picture_size, check_sample_rate
from edge_emotion.errors import InputError

_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}
"""Before PyAV 19, which has no such option, a tag that is not UTF-8 keeps a file from opening."""
_PICTURE_SIGNATURE = re.compile(
    rb"\xff\xd8|\x89PNG|GIF8|RIFF....WEBP|II|MM|BM|P[1-6]|....ftyp(hei|mif|avi)",
    re.DOTALL,
)
"""How the files that go to Pillow begin. It takes 10 MB of memory, so it is not loaded for a video."""
_HEIF_BRANDS = ("heic", "heix", "mif1", "avif")
"""FFmpeg would give one tile of such a picture as the whole."""
_UNRELIABLE_DURATIONS = ("mp3", "aac", "matroska,webm")
"""The first two guess their duration from the bit rate. Matroska's includes its subtitles and other tracks."""
_DAMAGED = f"A part of it is damaged or cut off, and was skipped. {REMEDY}"


def decode(
    descriptor: int, name: str, picture: bool, sound: bool, turn_of: TurnOf | None = None
) -> Generator[Message, None, None]:
    """Yield the messages of an open file, or raise `InputError`. `name` is only used in errors."""
    known_damage = None
    if picture and _PICTURE_SIGNATURE.match(ByteReader(descriptor).read_at(0, 12)):
        from edge_emotion.capture.files.pictures import DamagedPicture, decode_picture, open_picture

        with open(descriptor, "rb", closefd=False) as file:
            if image := open_picture(file):
                is_cut_off = truncation.is_cut_off(ByteReader(descriptor), image.format or "")
                try:
                    yield from decode_picture(image, _DAMAGED if is_cut_off else None)
                    return
                except DamagedPicture:
                    known_damage = _DAMAGED  # FFmpeg gives what is left of it.
    with ExitStack() as containers:
        yield from _FFmpegDecoder(descriptor, name, containers, picture, sound).messages(turn_of, known_damage)


class _FFmpegDecoder:
    """Reads one file through PyAV. What it opens is closed with `containers`."""

    def __init__(self, descriptor: int, name: str, containers: ExitStack, picture: bool, sound: bool) -> None:
        self._descriptor = descriptor
        self._file = ByteReader(descriptor)
        self._name = name
        self._containers = containers
        self._container = self._open()
        self._format = self._container.format.name
        if picture and self._container.metadata.get("major_brand") in _HEIF_BRANDS:
            raise InputError(f"{name} is damaged or cut off: nothing in it could be decoded. {REMEDY}")
        self._video = self._video_stream() if picture else None
        self._audio = self._audio_stream() if sound else None
        if self._format == "tty" or not (self._video or self._audio):
            wanted = " or ".join(name for name, on in (("picture", picture), ("sound", sound)) if on)
            remedy = REMEDY if picture and sound else f"The {'mic' if picture else 'camera'} is off; turn it on."
            raise InputError(f"{name} holds no {wanted} that can be decoded. {remedy}")
        self._origin = (self._container.start_time or 0) / av.time_base
        self._duration = (self._container.duration or 0) / av.time_base
        self._reads_both = picture and sound
        self._has_open_length = truncation.has_open_length(self._file)
        self._damage: str | None = None
        self._end: float | None = None
        """The end, in seconds, of the last frame that was decoded."""

    def _open(self) -> Any:
        # With no protocol allowed, a playlist cannot make us open other files or the network.
        options = {"protocol_whitelist": "none", "max_pixels": str(MAX_PIXELS)}
        try:
            container = av.open(ByteReader(self._descriptor), "r", options=options, **_ANY_TAGS)  # type: ignore[call-overload]
        except av.FFmpegError:
            raise InputError(
                f"{self._name} is damaged, cut off, or not a video, audio or picture file. {REMEDY}"
            ) from None
        except OSError as error:
            raise InputError(f"{self._name} cannot be read: {error.strerror}. Check its disk.") from None
        return self._containers.enter_context(container)

    def _video_stream(self) -> Any:
        cover = av.stream.Disposition.attached_pic
        streams = [each for each in self._container.streams.video if each.codec_context]
        streams = [each for each in streams if not each.disposition & cover]
        if not streams:
            return None
        stream = streams[0]
        stream.codec_context.thread_count = 1
        check_picture_size(stream.codec_context.width, stream.codec_context.height)
        return stream

    def _audio_stream(self) -> Any:
        # Sound is read through a handle of its own, so no interleaving in the file can make us buffer.
        stream = self._open().streams.best("audio") if self._container.streams.audio else None
        if not stream or not stream.codec_context:
            return None
        if stream.codec_context.sample_rate:
            check_sample_rate(stream.codec_context.sample_rate)
        forget_channel_order(stream)
        return stream

    @property
    def _is_picture(self) -> bool:
        return self._format.endswith("_pipe") or self._format == "image2"

    def messages(self, turn_of: TurnOf | None, known_damage: str | None) -> Iterator[Message]:
        self._damage = known_damage
        is_animation = self._format in ("gif", "apng")
        yield Header(bool(self._video), bool(self._audio), self._duration, self._is_picture, is_animation)
        sources: list[Iterator[RawPicture | RawSound]] = [joined(self._sounds()), self._pictures(turn_of)]
        yield from heapq.merge(*sources, key=lambda message: message.time)
        if self._end is None:
            raise InputError(
                f"{self._name} is damaged, cut off or past {MAX_PIXELS // 10**6} megapixels:"
                f" nothing in it could be decoded. {REMEDY}"
            )
        yield End(self._cut_off(self._end) or self._damage)

    def _cut_off(self, end: float) -> str | None:
        """Say where the file was cut off, if it was."""
        promised = self._promised_seconds()
        if end >= min(promised - 0.5, 0.97 * promised) and not truncation.is_cut_off(self._file, self._format):
            return None
        if self._is_picture:
            return _DAMAGED
        whole = f" of {self._duration:.1f}" if self._duration > end + 0.1 else ""
        return f"It is cut off after {end:.1f}{whole} s. {REMEDY}"

    def _promised_seconds(self) -> float:
        """How long the header says that the streams which we read are. Other tracks may outlast them."""
        if self._format in _UNRELIABLE_DURATIONS or self._has_open_length:
            return 0.0
        streams = [each for each in (self._video, self._audio) if each]
        if not all(each.duration for each in streams):
            return self._duration if self._reads_both else 0.0
        longest = max(float(((each.start_time or 0) + each.duration) * each.time_base) for each in streams)
        return min(longest - self._origin, self._duration)

    def _sounds(self) -> Iterator[RawSound]:
        if self._audio:
            for frame, time in self._timed_frames(self._audio):
                if frame.samples:
                    yield extract_sound(frame, time)

    def _pictures(self, turn_of: TurnOf | None) -> Iterator[RawPicture]:
        if not self._video:
            return
        extractor = PictureExtractor(self._video, self._is_picture)
        skipper = FrameSkipper(self._video, self._origin, turn_of) if turn_of and can_skip(self._video) else None
        for frame, time in self._timed_frames(self._video, skipper):
            yield extractor.extract(frame, time)

    def _timed_frames(self, stream: Any, skipper: FrameSkipper | None = None) -> Iterator[tuple[Any, float]]:
        """Yield frames with times that never run backwards, even where recordings were joined."""
        offset = -self._origin
        last = following = 0.0
        tick_seconds = float(stream.time_base or 0)
        for frame in self._frames(stream, skipper):
            time = following if frame.time is None else frame.time + offset
            if time < last - 0.5:
                offset += following - time
                time = following
            last = max(time, last)
            if isinstance(frame, av.AudioFrame):
                following = last + frame.samples / frame.sample_rate
            else:
                following = last + ((frame.duration or 0) * tick_seconds or float(1 / (stream.guessed_rate or 25)))
            self._end = max(self._end or 0.0, following)
            yield frame, last

    def _frames(self, stream: Any, skipper: FrameSkipper | None) -> Iterator[Any]:
        """Yield each frame that can be decoded, and note any that cannot."""
        try:
            for packet in stream.container.demux(stream):
                # Where the header holds no length, the last packet is shorter than was asked for, and no less whole.
                if packet.is_corrupt and not self._has_open_length:
                    self._damage = _DAMAGED
                try:
                    yield from skipper.decode(packet) if skipper else packet.decode()
                except av.FFmpegError:
                    self._damage = _DAMAGED
        except (av.FFmpegError, OSError):
            self._damage = _DAMAGED
        except IndexError:
            pass  # PyAV raises this after the last packet if a stream appeared mid-file, as in some FLV.
