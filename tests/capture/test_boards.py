"""The devices of a Raspberry Pi and a Jetson. We have neither, so the kernel's lists and answers are made up."""

import errno
import fcntl
import os
import re
import struct
from types import SimpleNamespace

import pytest

from edge_emotion import DeviceError
from edge_emotion.capture import access
from edge_emotion.capture.camera import device as camera_device
from edge_emotion.capture.camera import finder as camera_finder
from edge_emotion.capture.camera import libcamera, v4l2
from edge_emotion.capture.camera.opencv_reader import open_reader
from edge_emotion.capture.camera.reader import Reader
from edge_emotion.capture.microphone import device as microphone_device
from edge_emotion.capture.microphone import finder as microphone_finder
from edge_emotion.capture.reconnector import Reconnector
from edge_emotion.diagnosis import devices as diagnosis

# Flags of linux/videodev2.h.
CAPTURE = 0x1
OUTPUT = 0x2
M2M_PLANES = 0x4000
METADATA = 0x800000
MEDIA_CONTROLLER = 0x20000000

PI_4 = {
    0: ("unicam-image", CAPTURE | MEDIA_CONTROLLER),
    1: ("HD Pro Webcam C920", CAPTURE),
    10: ("bcm2835-codec-decode", M2M_PLANES),
    13: ("bcm2835-isp-output0", OUTPUT),
    14: ("bcm2835-isp-capture0", CAPTURE),
    19: ("rpivid", M2M_PLANES),
}
PI_5 = {
    0: ("rp1-cfe-csi2_ch0", CAPTURE | METADATA | MEDIA_CONTROLLER),
    1: ("rp1-cfe-embedded", CAPTURE | METADATA | MEDIA_CONTROLLER),
    2: ("rp1-cfe-csi2_ch2", CAPTURE | METADATA | MEDIA_CONTROLLER),
    4: ("rp1-cfe-fe_image0", CAPTURE | MEDIA_CONTROLLER),
    20: ("pispbe-input", OUTPUT),
}
JETSON = {0: ("vi-output, imx219 9-0010", CAPTURE), 1: ("Closed to us", None)}
OTHER_BOARD = {0: ("some-decoder", M2M_PLANES), 1: ("some-statistics", METADATA), 2: ("Cam", CAPTURE)}


@pytest.fixture
def board(tmp_path, monkeypatch):
    monkeypatch.setattr(camera_finder, "VIDEO_CLASS", tmp_path)

    def board(nodes):
        for index, (name, _) in nodes.items():
            (tmp_path / f"video{index}").mkdir()
            (tmp_path / f"video{index}/index").write_text("0\n")
            (tmp_path / f"video{index}/name").write_text(f"{name}\n")
        monkeypatch.setattr(v4l2, "capabilities", lambda path: nodes[int(path.removeprefix("/dev/video"))][1])

    return board


@pytest.mark.parametrize(
    ("nodes", "cameras"),
    [
        (PI_4, {0: "libcamera", 1: None}),
        (PI_5, {0: "libcamera"}),
        (JETSON, {0: "argus", 1: None}),
        (OTHER_BOARD, {2: None}),
    ],
)
def test_only_cameras_are_listed_and_a_ribbon_camera_names_its_stack(board, nodes, cameras):
    board(nodes)
    assert {each["index"]: each["needs"] for each in camera_finder.list_cameras()} == cameras


def test_the_flags_are_those_of_the_one_device_and_not_of_its_whole_driver(monkeypatch):
    assert v4l2.capabilities(os.devnull) is None
    answer = struct.pack("16s32s32sIII3I", b"uvcvideo", b"Cam", b"usb", 1, 1 << 31 | CAPTURE, METADATA, 0, 0, 0)
    query = 2 << 30 | len(answer) << 16 | ord("V") << 8
    monkeypatch.setattr(fcntl, "ioctl", lambda _, request, buffer: {(query, len(answer)): answer}[request, len(buffer)])
    assert v4l2.capabilities(os.devnull) == METADATA


class NoFrames(Reader):
    def grab(self):
        return False

    def retrieve(self, slot):
        return None

    def close(self):
        pass


@pytest.mark.parametrize(("nodes", "stack"), [(PI_4, "libcamera"), (JETSON, "argus")])
def test_a_ribbon_camera_that_opens_and_gives_no_frame_names_its_stack(board, monkeypatch, nodes, stack):
    board(nodes)
    monkeypatch.setattr(camera_device, "open_reader", lambda *_: NoFrames())
    camera = camera_device.Camera(camera_finder.CameraFinder(True))
    assert camera.released(10)
    assert f"--camera {stack}" in camera.failure
    assert f"--camera {stack}" in camera.advice("missing"), "for a read that hangs instead"


SENSORS = {
    # Its shape; and the modes that give 30 frames a second, with the share of the width that each sees.
    "ov5647": (4 / 3, {(640, 480): 0.99, (1296, 972): 1, (1920, 1080): 0.74}),
    "imx219": (4 / 3, {(640, 480): 0.39, (1640, 1232): 1, (1920, 1080): 0.59}),
    "imx708": (16 / 9, {(1536, 864): 0.67, (2304, 1296): 1}),
    "imx477": (4 / 3, {(1332, 990): 0.66, (2028, 1520): 1}),
}


@pytest.mark.parametrize("by_id", [False, True])
@pytest.mark.parametrize("sensor", SENSORS)
def test_libcamera_is_asked_for_the_whole_view_which_is_then_scaled_down(board, tmp_path, sensor, by_id):
    if not by_id:
        (tmp_path / "v4l-subdev0").mkdir()
        (tmp_path / "v4l-subdev0/name").write_text(f"{sensor} 10-001a\n")
    pipeline = libcamera.source(f"/base/soc/i2c0mux/i2c@1/{sensor}@1a" if by_id else "")
    asked, scaled = [tuple(map(int, size)) for size in re.findall(r"width=(\d+),height=(\d+)", pipeline)]
    shape, modes = SENSORS[sensor]
    smallest_that_fits = min(mode for mode in modes if mode[0] >= asked[0] and mode[1] >= asked[1])
    assert modes[smallest_that_fits] >= 0.99
    assert asked[0] / asked[1] == scaled[0] / scaled[1] == shape
    assert scaled[0] == 640


def refuse(monkeypatch, number):
    def refusing(*_):
        raise PermissionError(number, os.strerror(number))

    monkeypatch.setattr(os, "access", lambda *_: False)
    monkeypatch.setattr(access, "os", SimpleNamespace(**{**vars(os), "open": refusing}))


@pytest.mark.parametrize(("number", "blames_group"), [(errno.EACCES, True), (errno.EPERM, False)])
def test_the_group_is_blamed_only_if_the_permissions_refuse(tmp_path, monkeypatch, number, blames_group):
    (tmp_path / "video0").symlink_to(os.devnull)
    (tmp_path / "controlC0").symlink_to(os.devnull)
    monkeypatch.setattr(microphone_finder, "NODES", tmp_path)
    monkeypatch.setattr(microphone_finder, "CARDS", tmp_path)
    monkeypatch.setattr(diagnosis, "DEVICES", tmp_path)
    refuse(monkeypatch, number)
    with pytest.raises(DeviceError) as camera:
        open_reader(str(tmp_path / "video0"), "0", print)
    with pytest.raises(DeviceError) as microphone:
        microphone_finder.MicrophoneFinder(True, rescan=False)._choose([])
    (check,) = diagnosis.check_permissions()
    for message in (str(camera.value), str(microphone.value), check.message):
        assert ("usermod" in message, "device policy" in message) == (blames_group, not blames_group)


def test_a_microphone_that_is_not_listed_may_be_busy(tmp_path, monkeypatch):
    monkeypatch.setattr(microphone_finder, "CARDS", tmp_path)
    for card, (name, status) in enumerate([("Idle", "closed\n"), ("Webcam", "state: RUNNING\nowner_pid: 7\n")]):
        (tmp_path / f"card{card}/pcm0c/sub0").mkdir(parents=True)
        (tmp_path / f"card{card}/pcm0c/sub0/status").write_text(status)
        (tmp_path / f"card{card}/id").write_text(f"{name}\n")
    for listed in ([], [{"index": 0, "name": "Idle (hw:0,0)", "default": True}]):
        with pytest.raises(DeviceError, match=r"a program is recording from Webcam\."):
            microphone_finder.MicrophoneFinder("webcam", rescan=False)._choose(listed)


def test_a_jetsons_silent_default_names_the_usb_microphone_first(monkeypatch):
    header = [f"NVIDIA Jetson Orin Nano APE: - (hw:1,{number})" for number in range(20)]
    names = [*header, "ReSpeaker: USB Audio (hw:2,0)", "default"]
    finder = microphone_finder.MicrophoneFinder(True, rescan=False)
    finder._choose([{"index": index, "name": name, "default": name == "default"} for index, name in enumerate(names)])
    monkeypatch.setattr(microphone_device.Microphone, "_capture", lambda self: None)
    reconnector = Reconnector("microphone", lambda: microphone_device.Microphone(finder))
    reconnector.check(0)
    for now in range(4):
        reconnector.device.started = True
        reconnector.device.heard_from = now
        reconnector.note("silent", now)
        reconnector.check(now)
    assert reconnector.state == "silent"
    assert reconnector.message.endswith(f"--mic: 'ReSpeaker: USB Audio (hw:2,0)', {header[0]!r}.")
