"""Pictures as odd cameras, lamps and recorders give them, read through the whole pipeline."""

import csv

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import InputError, Recognizer, SettingsError, analyze, stream
from edge_emotion.api import analysis
from edge_emotion.api.analysis import Analyzer
from edge_emotion.capture.conditioning import with_aspect
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.flicker import LitFrameFilter
from edge_emotion.perception.face.preprocess import Region, crop
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import load_settings
from tests.support.media import write_video
from tests.support.results import of_type, people


@pytest.fixture(scope="module")
def grey(smile):
    return cv2.cvtColor(smile, cv2.COLOR_BGR2GRAY)


@pytest.fixture(scope="module")
def portraits(data):
    with (data / "faces/portraits.csv").open() as lines:
        rows = [row for row in csv.DictReader(lines) if row["split"] == "valid"][:40]
    return [cv2.imread(str(data / "faces" / row["path"]), cv2.IMREAD_GRAYSCALE) for row in rows]


def pushed(pictures, rate, **settings):
    with Recognizer(**settings) as recognizer:
        for index, picture in enumerate(pictures):
            recognizer.push_frame(picture, index / rate)
        return recognizer.poll()


def labelled_share(events):
    return np.mean([any(person.label for person in each.people) for each in of_type(events, "reading")])


def lit_in_turn(picture, period, lit, count):
    return [picture if index % period == lit else (0.015 * picture).astype(np.uint8) for index in range(count)]


@pytest.mark.parametrize(("rate", "period", "lit"), [(30, 2, 0), (30, 2, 1), (15, 2, 1), (60, 2, 1)])
def test_a_face_is_read_whichever_frames_an_infrared_lamp_lights(grey, rate, period, lit):
    events = pushed(lit_in_turn(grey, period, lit, 2 * rate), rate)
    assert labelled_share(events) >= 0.85
    assert len(of_type(events, "enter")) == 1


def test_the_lit_frames_of_a_recording_are_decoded(smile, tmp_path):
    pictures = lit_in_turn(smile[::2, ::2], 2, 1, 60)
    with stream(input=write_video(tmp_path / "a.mp4", pictures, list(np.arange(60) / 30), preset="veryfast")) as events:
        assert labelled_share(events) >= 0.85


@pytest.mark.parametrize("gain", [0.03, 0.05, 0.08, 0.15])
def test_a_face_that_is_found_in_an_unlit_first_frame_stays_the_same_person(data, tmp_path, gain):
    with MediaFile(data / "clips/cremad/1001_DFA_ANG_XX.flv", sound=False) as file:
        picture = next(iter(file)).colour()
    pictures = 15 * [(gain * picture).astype(np.uint8), picture]
    with stream(input=write_video(tmp_path / "a.mp4", pictures, list(np.arange(30) / 30))) as events:
        assert [each.time for each in of_type(events, "enter")] == [0]


def test_a_room_that_goes_dark_is_still_looked_at():
    frames = LitFrameFilter()
    levels = [120, *10 * [5]]
    taken = [frames.accept(np.full((16, 16), level, np.uint8), step / 15, True) for step, level in enumerate(levels)]
    assert taken[0] and all(taken[4:])


def half_lit(picture, axis=1):
    """The brightness falls to 12% across the middle."""
    gain = np.where(np.arange(picture.shape[axis]) < picture.shape[axis] / 2, 1, 0.12)
    return (picture * np.expand_dims(gain, 1 - axis)).astype(np.uint8)


@pytest.mark.parametrize("axis", [0, 1])
def test_portraits_with_a_deep_shadow_across_the_face_are_found(portraits, axis):
    analyzer = Analyzer(Settings())
    assert sum(analyzer.analyze(half_lit(each, axis)).faces for each in portraits) >= 38


def test_a_half_lit_face_is_found_and_followed_live(grey):
    events = pushed(30 * [half_lit(grey)], 15)
    assert all(each.people for each in of_type(events, "reading"))


@pytest.mark.parametrize(("across", "down"), [(0.5, 1), (1, 0.5)])
def test_a_squeezed_video_gets_no_label_and_says_why_until_its_aspect_is_set(data, across, down):
    video = cv2.VideoCapture(str(data / "clips/webcam/thanks.mkv"))
    pictures = [cv2.resize(video.read()[1], None, fx=across, fy=down) for _ in range(40)]
    events = pushed(pictures, 30)
    assert {(person.label, person.reason) for person in people(events)} == {(None, "distorted")}
    assert [(each.source, each.state) for each in of_type(events, "status")] == [("camera", "distorted")]
    corrected = pushed(pictures, 30, aspect="4:3")
    assert labelled_share(corrected) > 0.7
    assert of_type(corrected, "status") == []


def test_a_squeezed_photo_gets_no_label_and_a_warning(data):
    picture = cv2.VideoCapture(str(data / "clips/webcam/thanks.mkv")).read()[1]
    summary = analyze(cv2.resize(picture, None, fx=0.5, fy=1))
    assert (summary.label, summary.reason) == (None, "distorted")
    assert "aspect" in summary.warning


@given(st.integers(1, 400), st.integers(1, 400), st.floats(0.2, 5))
def test_any_picture_takes_the_aspect_that_is_set(height, width, aspect):
    height, width = with_aspect(np.zeros((height, width), np.uint8), aspect).shape
    assert abs(width - aspect * height) <= 1 + aspect


@pytest.mark.parametrize("written", ["16:9", "16/9", "1920x1080", " 16 : 9 ", 16 / 9, "1.7778"])
def test_an_aspect_may_be_written_in_the_usual_ways(written):
    assert load_settings(aspect=written).aspect == pytest.approx(16 / 9, abs=1e-3)


@pytest.mark.parametrize("written", ["wide", "16:0", "1:2:3", "-4:-3", "nan", 0, 100, True, [16, 9]])
def test_a_wrong_aspect_is_refused_with_an_example(written):
    with pytest.raises(SettingsError, match="16:9"):
        load_settings(aspect=written)


def group_picture(grey, rows, columns):
    return np.tile(crop(grey, Region(320, 290, 330), 120), (rows, columns))


@pytest.mark.parametrize(("rows", "columns"), [(6, 10), (10, 16)])
def test_every_face_of_a_group_picture_is_read(grey, rows, columns):
    summary = analyze(group_picture(grey, rows, columns))
    assert (summary.faces, len(summary.people), summary.warning) == (rows * columns, rows * columns, None)


def test_a_picture_with_more_faces_than_the_limit_has_a_warning(grey, monkeypatch):
    monkeypatch.setattr(analysis, "MAX_PICTURE_FACES", 10)
    summary = analyze(group_picture(grey, 3, 4))
    assert summary.faces == 10
    assert "may hold more" in summary.warning


@pytest.mark.slow
def test_a_phones_64_megapixel_photo_is_read(grey, tmp_path):
    cv2.imwrite(str(tmp_path / "a.jpg"), cv2.resize(grey, (9248, 6936)))
    assert analyze(tmp_path / "a.jpg").label == "happy"


@pytest.mark.parametrize("step", [1000 / 30, 1000 / 5, 1e6 / 30])
def test_frame_times_in_milliseconds_or_less_are_refused(step):
    blank = np.zeros((8, 8), np.uint8)
    with Recognizer() as recognizer, pytest.raises(InputError, match="milliseconds"):
        for index in range(4):
            recognizer.push_frame(blank, 5000 + index * step)


def test_long_gaps_between_frames_that_have_come_at_a_usual_rate_are_taken(grey):
    with Recognizer() as recognizer:
        for time in (0, 0.1, 40, 80, 120, 160):
            recognizer.push_frame(grey, time)
        assert of_type(recognizer.poll(), "reading")[-1].time == 160
