"""A camera that is covered or turned away says so, and one that sees a changing shop does not."""

import cv2
import numpy as np
import pytest

from edge_emotion import Recognizer
from edge_emotion.capture.view import NEW_VIEW_SECONDS, ViewCheck
from edge_emotion.daemon.uptime import working_state
from edge_emotion.events import Status
from edge_emotion.settings import Settings
from tests.support.results import of_type

HEIGHT, WIDTH = 240, 320
NOISE = np.random.default_rng(0).normal(0, 2, (7, HEIGHT, WIDTH))
ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH]
VIGNETTE = 1 - ((ROWS - 100) ** 2 + (COLUMNS - 150) ** 2) / 100_000


def room(seed):
    """Shelves and goods, as overlapping triangles."""
    random = np.random.default_rng(seed)
    picture = np.full((HEIGHT, WIDTH), 128, np.uint8)
    for centre in random.uniform(0, (WIDTH, HEIGHT), (120, 2)):
        corners = (centre + random.uniform(-50, 50, (3, 2))).astype(np.int32)
        cv2.fillConvexPoly(picture, corners, int(random.integers(30, 230)))
    return picture


SHOP = room(1)


def filmed(scene, second):
    return np.clip(scene + NOISE[second % len(NOISE)], 0, 255).astype(np.uint8)


def events_of(*stretches, **settings):
    """Each stretch is its seconds and its scene, or a function from the second to the scene. A frame a second."""
    scenes = [scene for seconds, scene in stretches for _ in range(seconds)]
    with Recognizer(**settings) as recognizer:
        for second, scene in enumerate(scenes):
            recognizer.push_frame(filmed(scene(second) if callable(scene) else scene, second), second)
    return recognizer.poll()


def states(*stretches, **settings):
    return [(each.state, round(each.time)) for each in of_type(events_of(*stretches, **settings), "status")]


@pytest.fixture(scope="module")
def face(neutral):
    return cv2.resize(cv2.cvtColor(neutral, cv2.COLOR_BGR2GRAY), (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


PAPER = 190 * VIGNETTE
COVERS = {
    "paper": PAPER,
    "finger": np.where(COLUMNS < 300, 50 * VIGNETTE, SHOP),
    "smear": cv2.GaussianBlur(SHOP, (0, 0), 4),
    "dark cover": lambda second: 14 + 2 * NOISE[second % 5],
}


@pytest.mark.parametrize("cover", COVERS)
def test_a_covered_lens_is_reported_within_a_minute_and_so_is_its_end(cover):
    (covered, start), (ok, end) = states((10, SHOP), (40, COVERS[cover]), (4, SHOP))
    assert (covered, ok) == ("covered", "ok")
    assert 10 < start < 50 <= end


def test_a_lens_that_is_covered_from_the_start_is_reported_whatever_the_mask_and_time_stamp():
    stamped = cv2.putText(PAPER.astype(np.uint8), "12:00:00", (4, 16), cv2.FONT_HERSHEY_PLAIN, 1, 255)
    assert [state for state, _ in states((35, stamped), mask=[(0.3, 0.3, 0.4, 0.4)])] == ["covered"]


def test_a_camera_that_is_turned_away_is_reported_until_it_is_turned_back():
    (moved, start), (ok, end) = states((10, SHOP), (50, room(2)), (3, SHOP))
    assert (moved, ok) == ("moved", "ok")
    assert 10 < start < 59 <= end


def test_a_view_that_has_moved_for_long_is_accepted_only_once_a_face_is_seen_in_it():
    view = ViewCheck()
    for second in range(10):
        view.check(SHOP, second, [])
    view.check(room(2), 10, [])
    assert view.check(room(2), 2 * NEW_VIEW_SECONDS, []).moved
    assert view.check(room(2), 2 * NEW_VIEW_SECONDS + 1, [(0.1, 0.1, 0.1, 0.1)]).moved is False


def crowd(second):
    """Backs and coats hide all but the top of the view, and keep moving."""
    return np.where(ROWS < 30, SHOP, room(100 + second))


HARMLESS = {
    "lights dimmed to a tenth": 0.1 * SHOP,
    "sunlight from one side": SHOP * (0.2 + COLUMNS / 400),
    "a nudge": np.roll(SHOP, 5, 1),
    "a crowd": crowd,
    "a robot on its way": lambda second: room(200 + second),
    "a plain coat before most of it": np.where(abs(COLUMNS - 160) < 100, 40, SHOP),
}


@pytest.mark.parametrize("change", HARMLESS)
def test_the_life_of_a_shop_raises_nothing(change):
    assert states((10, SHOP), (50, HARMLESS[change])) == []


def test_someone_who_stands_close_raises_nothing(face):
    assert states((10, SHOP), (50, face), (45, SHOP)) == []


def test_a_bare_wall_before_which_someone_was_seen_is_no_cover(face):
    wall = np.full_like(face, face[5, 5])
    visitor = wall.copy()
    visitor[120:, 80:240] = face[::2, ::2]
    assert states((3, visitor), (35, wall)) == []


def test_covered_time_is_blind_in_an_aggregate():
    events = events_of((10, SHOP), (90, PAPER), privacy="aggregate")
    assert sum(each.blind_seconds for each in of_type(events, "aggregate")) == pytest.approx(60, abs=3)


@pytest.mark.parametrize(("state", "uptime"), [("covered", "blind"), ("moved", "ok"), ("distorted", "ok")])
def test_only_covered_time_is_logged_as_blind(state, uptime):
    assert working_state(Settings(), False, {"camera": Status(0.0, "camera", state, "")}) == uptime
