"""The GStreamer source for a libcamera camera, with the sensor's whole view.

libcamera picks the sensor mode that is nearest in size to the request, and the small modes of most sensors read
only the middle. It then crops to the request's shape. So we ask for a size that picks a mode with the whole view
at 30 frames a second, in the sensor's own shape, and scale it down ourselves.
"""

import shlex
from contextlib import suppress

from edge_emotion.capture.camera import finder

WIDTH = 640
_REQUESTS = {
    "ov5647": (640, 480),  # Camera Module 1, whose smallest mode has the whole view.
    "imx219": (1280, 960),  # Camera Module 2, in its mode of 1640x1232.
    "imx708": (1920, 1080),  # Camera Module 3, in its mode of 2304x1296.
    "imx296": (640, 480),  # The Global Shutter Camera, which has one mode.
}
_DEFAULT_REQUEST = (1600, 1200)
"""It picks the whole view on the High Quality and AI Cameras, and on Modules 2 and 3 too."""


def source(camera_id: str) -> str:
    """`camera_id` is libcamera's, or empty for the first camera."""
    width, height = _request(camera_id)
    which = f" camera-name={shlex.quote(camera_id)}" if camera_id else ""
    return (
        f"libcamerasrc{which} ! video/x-raw,width={width},height={height},framerate=30/1,format=NV12"
        f" ! videoscale ! video/x-raw,width={WIDTH},height={WIDTH * height // width}"
    )


def _request(camera_id: str) -> tuple[int, int]:
    """A ribbon camera's id names its sensor, as in /base/soc/i2c0mux/i2c@1/imx708@1a. So do the kernel's devices."""
    described = camera_id or " ".join(_subdevice_names())
    sizes = [size for sensor, size in _REQUESTS.items() if sensor in described]
    return sizes[0] if len(sizes) == 1 else _DEFAULT_REQUEST


def _subdevice_names() -> list[str]:
    names = []
    for file in finder.VIDEO_CLASS.glob("v4l-subdev*/name"):
        with suppress(OSError):
            names.append(file.read_text(errors="replace"))
    return names
