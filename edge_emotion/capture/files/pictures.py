"""Decodes still and animated pictures with Pillow. What it cannot read is left to FFmpeg."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from edge_emotion.capture.files.messages import REMEDY, End, Header, Message, RawPicture
from edge_emotion.capture.packets import MAX_PHOTO_PIXELS, MAX_PIXELS, check_picture_size

_ANIMATED_FORMATS = ("PNG", "WEBP", "GIF", "AVIF")
"""In the other formats, further pictures are pages, thumbnails or depth maps."""
_FORMATS = ("JPEG", *_ANIMATED_FORMATS, "HEIF", "TIFF", "BMP", "PPM")
"""Pillow knows many more, and for some of those it runs other programs."""
_DEFAULT_FRAME_MILLISECONDS = 100
"""How long browsers show a frame whose duration is 0."""
_NEXT_JPEG = re.compile(rb"\xff\xd9\0*\xff\xd8\xff")
_MAX_VIDEO_FRAME_BYTES = 4_000_000

register_heif_opener()


class DamagedPicture(Exception):
    """The file is a picture, and not even its first frame can be decoded whole."""


def open_picture(file: BinaryIO) -> Image.Image | None:
    """Read a picture's header. None if the file is something else."""
    try:
        image = Image.open(file, formats=_FORMATS)
    except Exception:  # Each of Pillow's readers has errors of its own.
        return None
    if image.format == "JPEG" and "mp" not in image.info:
        file.seek(0)
        if _NEXT_JPEG.search(file.read(_MAX_VIDEO_FRAME_BYTES)):
            return None  # It is the first frame of an MJPEG video.
    check_picture_size(*image.size, MAX_PHOTO_PIXELS)
    return image


def decode_picture(image: Image.Image, known_damage: str | None) -> Iterator[Message]:
    """Yield the messages of an open picture. Raises `DamagedPicture` before the first, or not at all."""
    try:
        is_animation = image.format in _ANIMATED_FORMATS and getattr(image, "is_animated", False)
        if image.width * image.height > MAX_PIXELS:
            image.thumbnail((image.width // 2, image.height // 2), Image.Resampling.BOX, reducing_gap=1)
        first = _raw_picture(image, 0.0)
    except Exception as error:
        raise DamagedPicture from error
    yield Header(has_video=True, has_audio=False, is_picture=not is_animation, is_animation=is_animation)
    yield first
    if is_animation:
        yield from _further_frames(image)
    else:
        yield End(known_damage)


def _further_frames(image: Image.Image) -> Iterator[Message]:
    time = 0.0
    try:
        for number in range(1, getattr(image, "n_frames", 1)):
            time += (image.info.get("duration") or _DEFAULT_FRAME_MILLISECONDS) / 1000
            image.seek(number)
            check_picture_size(*image.size)  # A GIF may grow.
            yield _raw_picture(image, time)
    except Exception:
        yield End(f"It is damaged or cut off after {time:.1f} s. {REMEDY}")
    else:
        yield End()


def _raw_picture(image: Image.Image, time: float) -> RawPicture:
    """The current frame: upright, with square pixels, and 8 bits a colour."""
    image.load()
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255, and not scale them.
        white = 1 if image.mode == "F" else 2**16 - 1
        image = image.convert("F").point(lambda level: level * (255 / white))
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    across, down = image.info.get("jfif_density") or image.info.get("aspect") or (1, 1)
    if across and down and across != down:  # It is a frame that was saved from an anamorphic video.
        size = (max(round(image.width * across / down), 1), image.height)
        check_picture_size(*size)
        image = image.resize(size)
    ImageOps.exif_transpose(image, in_place=True)
    order, pixel_format = ("BGRA", "bgra") if image.mode == "RGBA" else ("BGR", "bgr24")
    return RawPicture([image.tobytes("raw", order)], time, pixel_format, image.width, image.height, image.width)
