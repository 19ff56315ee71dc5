"""Finding a device again by name. There is no hardware here, so the lists of devices are made up."""

import shutil

import pytest

from edge_emotion import DeviceError
from edge_emotion.capture.camera import finder as camera_finder
from edge_emotion.capture.microphone import finder as microphone_finder


@pytest.fixture
def plug(tmp_path, monkeypatch):
    monkeypatch.setattr(camera_finder, "VIDEO_CLASS", tmp_path / "class")

    def plug(**cameras):
        shutil.rmtree(tmp_path / "class", ignore_errors=True)
        for node, name in cameras.items():
            (tmp_path / "class" / node).mkdir(parents=True)
            (tmp_path / "class" / node / "index").write_text("0\n")
            (tmp_path / "class" / node / "name").write_text(f"{name}\n")

    return plug


@pytest.mark.parametrize("wanted", [0, "/dev/video0", "door"])
def test_a_camera_that_returns_with_another_index_is_found_by_name(plug, wanted):
    plug(video0="Door Cam")
    finder = camera_finder.CameraFinder(wanted)
    assert finder.find() == 0
    plug(video0="Till Cam", video4="Door Cam")
    assert finder.find() == 4


def test_a_twin_that_looks_elsewhere_is_not_taken_for_a_lost_camera(plug):
    plug(video0="Cam", video2="Cam")
    finder = camera_finder.CameraFinder(2)
    assert finder.find() == 2
    plug(video0="Cam")
    with pytest.raises(DeviceError, match="missing"):
        finder.find()
    plug(video0="Cam", video3="Cam")
    assert finder.find() == 3


def test_a_microphone_that_returns_as_another_card_is_found_by_name():
    def listed(*names):
        return [{"index": index, "name": name, "default": index == 0} for index, name in enumerate(names)]

    finder = microphone_finder.MicrophoneFinder(1, rescan=False)
    assert finder._choose(listed("Line (hw:0,0)", "USB Mic (hw:1,0)"))["name"] == "USB Mic (hw:1,0)"
    with pytest.raises(DeviceError, match="USB Mic"):
        finder._choose(listed("Line (hw:0,0)", "Webcam (hw:1,0)"))
    assert finder._choose(listed("Line (hw:0,0)", "Webcam (hw:1,0)", "USB Mic (hw:2,0)"))["index"] == 2
