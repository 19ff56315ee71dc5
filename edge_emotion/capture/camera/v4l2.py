"""Tell cameras from the kernel's other video devices, and know those that need a board's own camera stack."""

import os
import re
import struct
import sys

_QUERY_CAPABILITIES = 0x80685600
"""VIDIOC_QUERYCAP, which fills a `struct v4l2_capability`."""
_ANSWER = struct.Struct("=84xII12x")
_HAS_DEVICE_CAPABILITIES = 0x80000000
_CAPTURE = 0x00000001 | 0x00001000
_MEMORY_TO_MEMORY = 0x00008000 | 0x00004000
_MEDIA_CONTROLLER = 0x20000000

_NO_CAMERAS = re.compile(r"bcm2835-(codec|isp)|pispbe|rpivid|rpi-hevc|unicam-embedded|rp1-cfe-(?!csi2.ch0)")
"""A Raspberry Pi's codecs, image processors and side channels. Some of them do claim to capture."""
_STACKS = {"unicam": "libcamera", "rp1-cfe": "libcamera", "vi-output": "argus"}
"""By the start of a device's name: the receivers for ribbon cameras on a Pi up to 4, a Pi 5 and a Jetson."""


def capabilities(node: str) -> int | None:
    """The device's V4L2 capability flags, or None if it cannot be asked. Asking starts no capture."""
    if sys.platform != "linux":
        return None
    import fcntl

    try:
        descriptor = os.open(node, os.O_RDONLY | os.O_NONBLOCK)
        try:
            answer = fcntl.ioctl(descriptor, _QUERY_CAPABILITIES, bytes(_ANSWER.size))
        finally:
            os.close(descriptor)
    except OSError:
        return None
    of_driver, of_device = _ANSWER.unpack(answer)
    return of_device if of_driver & _HAS_DEVICE_CAPABILITIES else of_driver


def is_camera(name: str, flags: int | None) -> bool:
    """A device that cannot be asked counts as a camera, so that opening it can say what is wrong."""
    if _NO_CAMERAS.match(name):
        return False
    return flags is None or bool(flags & _CAPTURE and not flags & _MEMORY_TO_MEMORY)


def needed_stack(name: str, flags: int | None) -> str | None:
    """`libcamera` or `argus` for a ribbon camera, whose device gives raw sensor data or nothing."""
    for start, stack in _STACKS.items():
        if name.startswith(start):
            return stack
    return "libcamera" if flags and flags & _MEDIA_CONTROLLER else None
