"""Takes the pixels and samples out of PyAV's frames, avoiding the calls in which PyAV crashes."""

import struct
from functools import cache
from typing import Any

import av
from av.audio.plane import AudioPlane
from av.sidedata.sidedata import SideDataContainer, Type
from av.video.reformatter import VideoReformatter

from edge_emotion.capture.files.messages import UPRIGHT, Matrix, RawPicture, RawSound
from edge_emotion.capture.packets import check_picture_size

# PyAV 17, the last for Python 3.10, cannot list a frame's side data if FFmpeg adds a kind that it has no name
# for, as it does for EXIF. Such kinds pass as one that we never read.
Type._missing_ = classmethod(lambda kinds, number: kinds.PANSCAN)  # type: ignore[assignment, method-assign]


class PictureExtractor:
    """Turns the frames of one video stream into `RawPicture`s."""

    def __init__(self, stream: Any, is_still: bool) -> None:
        self._stretch = float(stream.sample_aspect_ratio or 1)
        self._is_png = stream.codec_context.name in ("png", "apng")
        self._is_still = is_still
        self._reformatter = VideoReformatter()

    def extract(self, frame: av.VideoFrame, time: float) -> RawPicture:
        """Most frames of a video are never looked at, so YUV is left to be converted when it is wanted."""
        display_width = max(round(frame.width * self._stretch), 1)
        check_picture_size(frame.width, frame.height)
        check_picture_size(display_width, frame.height)
        matrix = _display_matrix(_without_colour_profile(frame) if self._is_png else frame)
        is_transparent = _may_be_transparent(frame.format.name)
        if frame.planes[0].line_size < 0:  # It is stored bottom up, as in BMP. Any conversion puts that right.
            frame = VideoReformatter().reformat(frame, format="argb", threads=1)
        if self._is_still or is_transparent or not frame.format.name.startswith(("yuv", "nv12")):
            # By default PyAV starts a thread for each core, which takes longer than converting a small picture.
            pixel_format = "bgra" if is_transparent else "bgr24"
            frame = self._reformatter.reformat(frame, display_width, frame.height, pixel_format, threads=1)
        return RawPicture(
            planes=frame.planes,
            time=time,
            pixel_format=frame.format.name,
            width=frame.width,
            height=frame.height,
            display_width=display_width,
            matrix=matrix,
            color_range=int(frame.color_range),
            colorspace=int(frame.colorspace),
        )


@cache
def _may_be_transparent(pixel_format: str) -> bool:
    described = av.VideoFormat(pixel_format)
    return described.has_palette or any(part.is_alpha for part in described.components)


def _display_matrix(frame: av.VideoFrame) -> Matrix:
    """FFmpeg reports both rotation tags and EXIF orientation in this matrix."""
    # `frame.side_data` would tie the frame to its container in a cycle, and frames would pile up until a collection.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    return UPRIGHT if matrix is None else struct.unpack_from("=2i4x2i", bytes(matrix))


def _without_colour_profile(frame: av.VideoFrame) -> Any:
    """PyAV frees the name of a PNG's colour profile twice, and so crashes, if it lists that frame's side data."""
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=frame.time_base),
        graph.add("sidedata", "mode=delete:type=ICC_PROFILE"),
        graph.add("buffersink"),
    ).configure()
    graph.push(frame)
    return graph.pull()


def forget_channel_order(stream: Any) -> None:
    """Call this before decoding. PyAV frees an unusual order of channels twice, as 7.1 has it in AIFF, CAF and MOV.

    Only uncompressed sound takes its order from the container, and the channels are mixed in any case.
    """
    codec = stream.codec_context
    if codec.name.startswith("pcm_") and (channels := codec.channels):
        codec.layout = f"{channels} channels"


def extract_sound(frame: av.AudioFrame, time: float) -> RawSound:
    """`frame.planes` and `to_ndarray` read past the last plane, and crash, if there are eight or more."""
    channels = frame.layout.nb_channels
    count = channels if frame.format.is_planar else 1
    planes = [AudioPlane(frame, index) for index in range(count)]  # type: ignore[call-arg]
    return RawSound(planes, time, frame.format.packed.name, channels, frame.samples, frame.sample_rate)
