"""Video, audio and picture files, read as packets on one timeline."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from typing import BinaryIO, cast

from edge_emotion.capture.files.batching import in_batches
from edge_emotion.capture.files.conversion import PictureConverter, to_samples
from edge_emotion.capture.files.isolation import decode_isolated
from edge_emotion.capture.files.messages import End, Header, RawPicture, RawSound
from edge_emotion.capture.files.skipping import TurnOf
from edge_emotion.capture.packets import Frame, Sound
from edge_emotion.errors import InputError


class MediaFile:
    """An open media file. Iterate over it once, for frames and sound in order of time, from 0.

    Memory does not grow with its length. With `isolated`, it is decoded in a child process, and a crash there
    raises `InputError`, on opening or while iterating.

    Two options make decoding in this process cheaper. With `turn_of`, a frame that is not the first of its turn may
    show the picture before it. `batched` decodes in bursts, for a reader who need not keep time with a clock.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        picture: bool = True,
        sound: bool = True,
        isolated: bool = False,
        turn_of: TurnOf | None = None,
        batched: bool = False,
    ) -> None:
        if not isinstance(path, str | bytes | os.PathLike) or "\0" in os.fsdecode(path):
            raise InputError(f"Give the path of one file, not {type(path).__name__}.")
        self._path = os.fsdecode(path)
        with ExitStack() as opened:
            file = opened.enter_context(_open(self._path))
            request = (file.fileno(), self._path, bool(picture), bool(sound))
            if isolated:
                messages = decode_isolated(*request)
            else:
                from edge_emotion.capture.files.decoder import decode

                messages = decode(*request, turn_of)
            self._messages = opened.enter_context(closing(in_batches(messages) if batched else messages))
            header = cast(Header, next(self._messages))
            self._opened = opened.pop_all()
        self.has_video = header.has_video
        self.has_audio = header.has_audio
        self.duration = header.duration
        """In seconds, or 0 if the file does not say."""
        self.is_picture = header.is_picture
        """Whether it is one still picture."""
        self.is_animation = header.is_animation
        """Whether it is a picture that moves, such as a GIF of several frames. It is read as a video."""
        self.damage: str | None = None
        """After reading: what was wrong with the file, if only a part of it could be read."""

    @property
    def is_image(self) -> bool:
        """Whether it is a picture, still or moving. Only those can be face crops."""
        return self.is_picture or self.is_animation

    def __iter__(self) -> Iterator[Frame | Sound]:
        converter = PictureConverter()
        for message in self._messages:
            if isinstance(message, RawPicture):
                yield Frame(partial(converter.colour, message), partial(converter.grey, message), message.time)
            elif isinstance(message, RawSound):
                yield Sound(to_samples(message), message.sample_rate, message.time)
            elif isinstance(message, End):
                self.damage = message.damage

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> "MediaFile":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _open(path: str) -> BinaryIO:
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):
            raise InputError(f"{path} is not a regular file. Give a video, audio or picture file.")
        if found.st_size == 0:
            raise InputError(f"{path} is empty. Record or copy it again.")
        return open(path, "rb", buffering=0)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path and its permissions.") from None
