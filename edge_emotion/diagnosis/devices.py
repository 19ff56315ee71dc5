"""Check that the camera and the microphone can be opened, and give something alive."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from edge_emotion.capture.access import refusal
from edge_emotion.capture.camera.device import Camera
from edge_emotion.capture.camera.finder import CameraFinder
from edge_emotion.capture.dead_input import PictureCheck, check_sound
from edge_emotion.capture.microphone.device import Microphone
from edge_emotion.capture.microphone.finder import MicrophoneFinder
from edge_emotion.capture.reconnector import NOTICE_SECONDS, Reconnector
from edge_emotion.diagnosis.rotation import check_rotation
from edge_emotion.errors import ModelError
from edge_emotion.events import Check
from edge_emotion.pipeline.thermal import celsius
from edge_emotion.settings import Settings

NODES = {"video": "video*", "audio": "snd/pcmC*c"}
"""The group that each kind of device file belongs to."""
DEVICES = Path("/dev")


def check_permissions() -> Iterator[Check]:
    for group, pattern in NODES.items():
        nodes = sorted(DEVICES.glob(pattern))
        if refused := {str(node): remedy for node in nodes if (remedy := _why_closed(node, group))}:
            remedies = " ".join(dict.fromkeys(refused.values()))
            yield Check(f"{group} permissions", False, f"You may not open {', '.join(refused)}. {remedies}")
        elif nodes:
            yield Check(f"{group} permissions", True, f"You may open all {len(nodes)} of the devices.")


def _why_closed(node: Path, group: str) -> str | None:
    if os.access(node, os.R_OK | os.W_OK):
        return None
    return refusal(node, group) or f"Run `sudo usermod -aG {group} $USER`, and log in again."


def check_devices(settings: Settings) -> Iterator[Check]:
    """Try the camera and the microphone. One that was not named may be absent, as `stream` goes on without it."""
    if settings.camera is not False:
        yield from _check_camera(settings)
    if settings.mic is not False:
        yield _check_microphone(settings)
    if (now := celsius()) is not None:
        cool = now < settings.hot_celsius
        yield Check(
            "temperature", cool, f"{now:.0f} °C.{'' if cool else ' The models will be slowed. Cool the board.'}"
        )


def _check_camera(settings: Settings) -> Iterator[Check]:
    check_picture = PictureCheck()
    last_picture: np.ndarray | None = None
    times: list[float] = []  # Of every frame. One that was dropped has the time of the next.

    def faults(camera: Camera) -> list[str | None]:
        nonlocal last_picture
        if (frame := camera.frames.take()) is None:
            return []
        picture, captured, dropped = frame
        times.extend([captured] * (1 + dropped if times else 1))
        last_picture = picture.copy()  # The camera wipes its own when it closes.
        return [check_picture(last_picture)]

    reconnector = Reconnector("camera", lambda: Camera(CameraFinder(settings.camera)))
    check = _try(reconnector, faults, named=settings.camera is not True)
    if last_picture is None:
        yield check
        return
    height, width = last_picture.shape[:2]
    rate = f" at {(len(times) - 1) / (times[-1] - times[0]):.0f} frames a second" if times[-1] > times[0] else ""
    yield replace(check, message=f"{check.message} It gives {width}x{height}{rate}.")
    with suppress(ModelError):  # The checks of the models have reported it.
        yield check_rotation(last_picture, settings)
    last_picture.fill(0)


def _check_microphone(settings: Settings) -> Check:
    form = ""

    def faults(microphone: Microphone) -> list[str | None]:
        nonlocal form
        if (sound := microphone.take()) is None:
            return []
        form = f" It runs at {sound.sample_rate} Hz, with {sound.samples.shape[1]} ch."
        return [check_sound(sound.samples)]

    reconnector = Reconnector("microphone", lambda: Microphone(MicrophoneFinder(settings.mic, rescan=False)))
    check = _try(reconnector, faults, named=settings.mic is not True)
    return replace(check, message=check.message + form)


def _try(reconnector: Reconnector[Any], faults: Callable[[Any], list[str | None]], named: bool) -> Check:
    """Open a device, and watch it for as long as it takes to notice dead input."""
    ends = None
    while not reconnector.failed and (ends is None or time.monotonic() < ends):
        reconnector.check(time.monotonic())
        for fault in faults(reconnector.device) if reconnector.device else ():
            reconnector.note(fault, time.monotonic())
            ends = ends or time.monotonic() + NOTICE_SECONDS + 0.3
        time.sleep(0.02)
    state = reconnector.state
    message = reconnector.message
    reconnector.stop()
    reconnector.released(1.0)
    return Check(reconnector.kind, None if state == "missing" and not named else state == "ok", message)
