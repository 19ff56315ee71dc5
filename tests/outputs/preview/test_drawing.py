import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from edge_emotion import Status
from edge_emotion.clients.connection import as_event
from edge_emotion.outputs.preview.blocks import picture_lines
from edge_emotion.outputs.preview.scene import Scene
from edge_emotion.outputs.preview.terminal import TerminalScreen
from tests.support.dashboard import person, reading

SHARE = st.floats(0, 1)


def scene_with(*boxes, size=(480, 640), paused=lambda: False):
    scene = Scene(paused)
    scene.look(np.full(size, 200, np.uint8))
    scene.take(as_event(reading(*(person(box=box) for box in boxes))))
    return scene


def text(lines):
    return ["".join(segment.text for segment in line) for line in lines]


@given(
    st.tuples(st.integers(1, 1500), st.integers(1, 1500)),
    st.integers(1, 90),
    st.integers(1, 30),
    st.lists(st.tuples(SHARE, SHARE, SHARE, SHARE), max_size=2),
    st.booleans(),
    st.booleans(),
)
def test_any_picture_and_boxes_fit_any_terminal(size, width, height, boxes, greys, plain):
    lines = text(picture_lines(scene_with(*boxes, size=size), width, height, greys, plain))
    (columns,) = set(map(len, lines))
    assert columns <= width and len(lines) <= height
    assert columns == width or len(lines) == height
    assert not plain or "".join(lines).isascii()


def test_the_box_and_its_label_are_where_the_face_is():
    lines = text(picture_lines(scene_with((0.25, 0.5, 0.5, 0.25)), 200, 24, greys=True, plain=False))
    assert (len(lines[0]), len(lines)) == (64, 24), "4 to 3, in cells twice as tall as wide"
    assert lines[12][16] == "┌" and lines[18][48] == "┘"
    assert lines[11][16:].startswith(" p1 happy 90% ")


def test_each_half_of_a_cell_has_its_own_grey():
    scene = Scene(lambda: False)
    scene.look(np.array([[0], [255]], np.uint8))
    (((block, style, _),),) = picture_lines(scene, 1, 1, greys=True, plain=False)
    assert (block, style.color.number, style.bgcolor.number) == ("▀", 232, 255)


@pytest.mark.parametrize(
    ("status", "caption"),
    [(Status(1, "camera", "frozen", "Frozen\x1b[2J"), r"Frozen\x1b[2J"), (Status(1, "stream", "paused", ""), "No pic")],
)
def test_the_last_picture_does_not_pass_for_a_live_one(status, caption):
    scene = scene_with((0.1, 0.1, 0.2, 0.2))
    scene.take(status)
    assert scene.fitted(80, 60) is None and not scene.tags(80, 60)
    assert scene.caption.startswith(caption)


def test_a_pause_blanks_it_before_its_status_comes_and_spares_the_loops_picture():
    original, scene = np.full((48, 64), 200, np.uint8), Scene(lambda: True)
    scene.look(original)
    assert (scene.fitted(80, 60), scene.caption) == (None, "Paused.")
    assert original.all()


def test_everyone_is_listed_beneath_the_picture_on_a_small_terminal():
    console = Console(file=io.StringIO(), width=80, height=24)
    screen, crowd = TerminalScreen(console), as_event(reading(*(person(id=f"p{n}") for n in range(8))))
    screen.take(crowd)
    with screen.showing(scene_with()):
        lines = text(console.render_lines(screen))
    assert len(lines) <= 24 and "▓" in lines[0]
    assert all(any(line.startswith(each.id) for line in lines) for each in crowd.people)
