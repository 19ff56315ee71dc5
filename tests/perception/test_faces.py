"""The face channel on hard pictures, made from the demo's drawn face."""

import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.perception import specs
from edge_emotion.perception.face import reader
from edge_emotion.perception.face.detector import search_columns
from edge_emotion.perception.face.landmarks import locate
from edge_emotion.perception.face.pose import yaw_and_pitch_of
from edge_emotion.perception.face.preprocess import Region, crop, dim_backlight
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.runtime.bundle import MANIFEST, Bundle, shipped_folder
from edge_emotion.runtime.stopwatch import Stopwatch
from edge_emotion.tracking.fusion import MIN_QUALITY
from tools.common.pictures import draw_medical_mask

DEMO_FACE = Region(320, 290, 190)
# Eyes, nose tip and mouth corners of a head that faces the camera: right, down, and towards the camera.
HEAD_POINTS = np.array([(-32, 0, 0), (32, 0, 0), (0, 36, 34), (-25, 66, 0), (25, 66, 0)], float)


@pytest.fixture(scope="module")
def bundle():
    return Bundle()


@pytest.fixture(scope="module")
def grey(smile):
    return cv2.cvtColor(smile, cv2.COLOR_BGR2GRAY)


def faces_in(bundle, picture):
    return FaceReader(bundle, 4).look(picture, 0.0)


def turned_anticlockwise(picture, degrees):
    matrix = cv2.getRotationMatrix2D((DEMO_FACE.x, DEMO_FACE.y), degrees, 0.7)
    return cv2.warpAffine(picture, matrix, picture.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def with_small_face(grey, background, x, side):
    """A copy of the background with the demo's head in it, centred at x and halfway down."""
    head = crop(grey, DEMO_FACE.scaled(2), 2 * side)
    picture = background.copy()
    top = len(picture) // 2 - side
    picture[top : top + 2 * side, x - side : x + side] = head
    return picture


@pytest.mark.parametrize("degrees", [-60, -30, 0, 30, 60])
def test_a_tilted_head_is_found_and_its_roll_is_positive_anticlockwise(bundle, grey, degrees):
    (upright,) = faces_in(bundle, grey)
    (tilted,) = faces_in(bundle, turned_anticlockwise(grey, degrees))
    assert tilted.head[2] - upright.head[2] == pytest.approx(degrees, abs=4)
    assert tilted.head[:2] == pytest.approx(upright.head[:2], abs=7)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_camera_on_its_side_or_upside_down_finds_no_face(bundle, grey, degrees):
    assert faces_in(bundle, turned_anticlockwise(grey, degrees)) == []


@given(st.floats(-70, 70), st.floats(-1, 1))
def test_the_five_points_give_yaw_positive_to_the_right_at_any_tilt(yaw, tilt):
    across = HEAD_POINTS[:, 0] * np.cos(np.radians(yaw)) + HEAD_POINTS[:, 2] * np.sin(np.radians(yaw))
    points = Region(0, 0, 1, tilt).to_picture(np.c_[across, HEAD_POINTS[:, 1]])
    assert yaw_and_pitch_of(points)[0] == pytest.approx(yaw, abs=2)


@given(st.floats(-25, 25))
def test_the_five_points_give_pitch_positive_with_the_chin_up(pitch):
    down = HEAD_POINTS[:, 1] * np.cos(np.radians(pitch)) - HEAD_POINTS[:, 2] * np.sin(np.radians(pitch))
    measured = yaw_and_pitch_of(np.c_[HEAD_POINTS[:, 0], down])[1]
    assert measured == pytest.approx(0.65 * pitch, abs=1.5)


def test_a_bundle_without_the_pose_output_still_gives_a_head_pose(bundle, grey, tmp_path):
    manifest = json.loads((shipped_folder() / MANIFEST).read_text())
    manifest["models"]["landmarks"]["outputs"] = list(specs.LANDMARKS.outputs)
    (tmp_path / MANIFEST).write_text(json.dumps(manifest))
    for name in ("detector", "landmarks", "expression"):
        for file in shipped_folder().glob(f"{name}.*"):
            shutil.copy(file, tmp_path)
    picture = turned_anticlockwise(grey, 20)
    (older,) = faces_in(Bundle(str(tmp_path)), picture)
    (shipped,) = faces_in(bundle, picture)
    assert older.head != shipped.head
    assert older.head == pytest.approx(shipped.head, abs=8)
    assert older.expression.quality > MIN_QUALITY


@given(st.integers(1, 2200), st.integers(1, 8000))
def test_the_searched_parts_cover_a_picture_and_overlap_by_a_face(height, width):
    parts = search_columns(height, width)
    assert (parts[0].start, parts[-1].stop) == (0, width)
    assert parts[0].stop - parts[-1].start >= min(0.8 * height, 0.25 * width)


@pytest.mark.parametrize("x", [100, 960, 1820])
def test_a_face_a_twentieth_as_high_as_a_1080p_picture_is_found_within_two_searches(bundle, grey, x):
    empty = np.full((1080, 1920), 120, np.uint8)
    picture = with_small_face(grey, empty, x, side=54)
    assert len(faces_in(bundle, picture)) == 1
    faces = FaceReader(bundle, 4)
    assert faces.look(empty, 0.0) == []
    faces.look(picture, 0.25)
    (face,) = faces.look(picture, 0.5)
    assert 1920 * (face.box[0] + face.box[2] / 2) == pytest.approx(x, abs=8)


@pytest.mark.parametrize("side", [50, 120])
def test_a_dark_face_before_a_bright_window_is_found_and_followed(bundle, grey, side):
    window = np.full((480, 640), 255, np.uint8)
    picture = with_small_face((0.15 * grey).astype(np.uint8), window, 320, side)
    faces = FaceReader(bundle, 4)
    assert [len(faces.look(picture, step / 4)) for step in range(12)] == [1] * 12


def test_dimming_a_backlight_leaves_a_face_in_ordinary_light_alone(grey):
    cut = crop(grey, DEMO_FACE.scaled(1.4), 56)
    assert np.array_equal(dim_backlight(cut), cut)


@pytest.mark.parametrize("seed", range(4))
def test_a_face_in_a_medical_mask_is_found_but_is_too_poor_for_a_label(bundle, grey, seed):
    face = locate(bundle.model(specs.LANDMARKS), grey, DEMO_FACE)
    (bare,) = faces_in(bundle, grey)
    (masked,) = faces_in(bundle, draw_medical_mask(grey, face.region, face.points, np.random.default_rng(seed)))
    assert bare.expression.quality > 0.5
    assert masked.expression.quality < MIN_QUALITY


def searches(bundle, pictures, max_faces=4, eager=False):
    """How often the detector runs on these pictures, four a second, and how many faces the last one holds."""
    stopwatch = Stopwatch()
    faces = FaceReader(bundle, max_faces, stopwatch, eager=eager)
    counts = [len(faces.look(picture, step / 4)) for step, picture in enumerate(pictures)]
    return len(stopwatch.seconds["detect"]), counts[-1]


def test_the_detector_rests_while_only_a_followed_person_moves(bundle, grey):
    wall = np.full((480, 640), 120, np.uint8)
    swaying = [with_small_face(grey, wall, 150 + 3 * (step % 2), 60) for step in range(12)]
    for picture in swaying:
        picture[:200] = picture[:, :100] = picture[:, 200:] = 120
    assert searches(bundle, swaying) == (4, 1)
    assert searches(bundle, swaying, eager=True) == (12, 1)
    assert searches(bundle, swaying, max_faces=1) == (1, 1)


def test_a_second_person_wakes_the_resting_detector_at_once(bundle, grey):
    alone = with_small_face(grey, np.full((480, 640), 120, np.uint8), 150, 60)
    assert searches(bundle, [alone, alone, with_small_face(grey, alone, 450, 60)]) == (2, 2)


def test_an_empty_picture_that_stays_the_same_is_searched_seldom_and_a_newcomer_at_once(bundle, grey):
    wall = np.full((480, 640), 120, np.uint8)
    assert searches(bundle, 120 * [wall]) == (7, 0)
    assert searches(bundle, [*90 * [wall], with_small_face(grey, wall, 150, 60)])[1] == 1


def test_an_empty_picture_with_faint_changes_is_searched_every_two_seconds(bundle):
    dim = [np.full((480, 640), 20 + 3 * (step % 3 == 1), np.uint8) for step in range(120)]
    assert searches(bundle, dim) == (15, 0)


def expressions(bundle, pictures, reuses_scores):
    faces = FaceReader(bundle, 1, reuses_scores=reuses_scores)
    greys = [cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in pictures]
    return [faces.look(picture, step / 10)[0].expression.scores for step, picture in enumerate(greys)]


def test_a_steady_face_keeps_its_scores_for_two_turns_at_most(bundle, smile):
    scores = expressions(bundle, 12 * [smile], reuses_scores=True)
    assert 4 <= len(set(map(id, scores))) <= 6


def test_reusing_scores_shows_each_expression_in_the_same_frame(bundle, demo_frames):
    reused, fresh = (np.array(expressions(bundle, demo_frames, reuses)) for reuses in (True, False))
    assert not np.array_equal(reused, fresh)
    assert reused.argmax(1).tolist() == fresh.argmax(1).tolist()
    assert len(set(fresh.argmax(1))) >= 3


@given(st.floats(-300, 900), st.floats(-300, 800), st.floats(170, 3000), st.floats(-3, 3))
def test_a_large_region_is_cropped_as_by_dense_sampling_wherever_it_lies(x, y, side, angle):
    rows, columns = np.mgrid[:480, :640]
    slope = (0.2 * columns + 0.25 * rows).astype(np.uint8)
    region = Region(x, y, side, angle)
    dense = cv2.resize(crop(slope, region, 48 * 12), (48, 48), interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(crop(slope, region, 48), dense).max() <= 2 + side / 150


def test_a_doubted_face_is_kept_while_the_picture_stays_and_dropped_at_a_cut(bundle, grey, monkeypatch):
    """Rooms fool the model too seldom for a test, so here it doubts whatever it sees after the first frame."""

    def doubting(model, picture, near):
        face = locate(model, picture, near)
        return replace(face, region=near, presence=0.8)

    faces = FaceReader(bundle, 4)
    assert len(faces.look(grey, 0.0)) == 1
    monkeypatch.setattr(reader, "locate", doubting)
    assert len(faces.look(grey, 0.1, search=False)) == 1
    table_legs = np.full_like(grey, 200)
    table_legs[:, 250:280] = table_legs[:, 360:390] = 40
    assert faces.look(table_legs, 0.2, search=False) == []
