"""A camera that is mounted on its side or upside down."""

import cv2
import numpy as np
import pytest

from edge_emotion import Recognizer, SettingsError, analyze
from edge_emotion.diagnosis.rotation import check_rotation
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import load_settings
from tests.support.devices import mjpeg_camera
from tests.support.results import people, run


def needing(degrees, picture):
    """The picture from a camera that needs this `rotate`."""
    return np.ascontiguousarray(np.rot90(picture, degrees // 90))


def seen(picture, **settings):
    recognizer = Recognizer(**settings)
    for tick in range(3):
        recognizer.push_frame(picture, tick / 10)
    return people(recognizer.poll())


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_picture_reads_exactly_as_an_upright_one(smile, degrees):
    assert seen(needing(degrees, smile), rotate=degrees) == seen(smile) != []


def test_the_mask_refers_to_the_turned_picture(smile):
    on_the_left = np.hstack([smile, np.zeros_like(smile)])
    assert seen(needing(180, on_the_left), rotate=180, mask=[0, 0, 0.5, 1]) == []
    assert seen(needing(180, on_the_left), rotate=180, mask=[0.5, 0, 0.5, 1]) != []


@pytest.mark.parametrize("cropped", [False, True])
def test_analyze_turns_a_picture_and_a_crop(smile, tmp_path, cropped):
    cv2.imwrite(str(tmp_path / "upright.png"), smile)
    cv2.imwrite(str(tmp_path / "turned.png"), needing(90, smile))
    upright = analyze(tmp_path / "upright.png", cropped=cropped)
    assert analyze(tmp_path / "turned.png", cropped=cropped, rotate=90).scores == upright.scores is not None


@pytest.mark.parametrize("wrong", [45, -90, 360, 90.5, True, "left", None])
def test_another_angle_is_refused(wrong):
    with pytest.raises(SettingsError, match="0, 90, 180 or 270"):
        load_settings(rotate=wrong)


@pytest.mark.parametrize(("needed", "given"), [(90, 0), (180, 0), (270, 0), (0, 90), (270, 180)])
def test_doctor_names_the_rotation_that_makes_the_face_upright(smile, needed, given):
    check = check_rotation(needing(needed, smile), Settings(rotate=given))
    assert check.ok is False
    assert f"--rotate {needed}," in check.message
    assert check_rotation(needing(needed, smile), Settings(rotate=needed)).ok


def test_doctor_suggests_nothing_for_an_empty_or_a_masked_picture(smile):
    assert check_rotation(np.full_like(smile, 90), Settings()).ok is None
    assert check_rotation(needing(90, smile), Settings(mask=((0, 0, 1, 1),))).ok is None


@pytest.mark.slow
def test_the_command_suggests_it_for_a_camera_on_its_side(smile):
    with mjpeg_camera(needing(270, smile)) as camera:
        done = run("doctor", "--backend", "onnxruntime", "--camera", camera.url, "--no-mic")
    (check,) = [event for event in done.events if event["name"] == "rotation"]
    assert "--rotate 270" in check["message"]
