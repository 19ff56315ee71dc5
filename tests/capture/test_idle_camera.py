"""A live camera costs no more than the models need."""

import subprocess
import sys
from contextlib import closing

import cv2
import numpy as np
import pytest

from edge_emotion.capture.camera.opencv_reader import open_reader
from edge_emotion.pipeline.faces import READING_SIDE, WATCHING_SIDE
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.settings import Settings
from tests.support.devices import mjpeg_camera
from tests.support.results import of_type


def test_mjpeg_is_decoded_at_the_smallest_size_that_is_needed():
    picture = np.full((1080, 320), 99, np.uint8)
    with mjpeg_camera(picture, picture) as camera, closing(open_reader(camera.url, "camera", print)) as reader:
        widths = []
        for reader.needed_side in (80, 80, 160, 161, 999):
            assert reader.grab()
            widths.append(reader.retrieve(None).shape[1])
    assert widths == [320, 80, 160, 320, 320]


@pytest.mark.parametrize("has_face", [True, False])
def test_the_first_motion_in_an_idle_room_is_searched_at_once_and_ends_the_reduction(smile, has_face):
    room = np.full((1080, 1440), 120, np.uint8)
    entered = room.copy()
    entered[500:740, 200:520] = cv2.resize(smile[..., 1], (320, 240), interpolation=cv2.INTER_AREA) if has_face else 0
    pipeline = Pipeline(Settings())
    unreduced = Pipeline(Settings())
    sides = []
    results = []
    expected = []
    for step, scene in enumerate([*4 * [room], *4 * [entered]]):
        sides.append(pipeline.faces.needed_side(step / 4))
        factor = 1080 // sides[-1]
        results += pipeline.push_frame(scene[::factor, ::factor], step / 4)
        expected += unreduced.push_frame(scene, step / 4)
    assert sides == 5 * [WATCHING_SIDE] + 3 * [READING_SIDE]
    entries = [[each.time for each in of_type(events, "enter")] for events in (results, expected)]
    assert entries[0] == entries[1]
    assert len(entries[0]) == has_face
    assert pipeline.faces.needed_side(15.0) == WATCHING_SIDE


def test_the_daemon_on_live_devices_loads_no_library_for_files_or_pages():
    program = "import sys, edge_emotion.daemon.daemon, edge_emotion.pipeline.live; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"av", "PIL", "tornado"}.intersection(loaded)
