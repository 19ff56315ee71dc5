"""A scene as characters: half blocks in 24 greys, or shades where there is no colour."""

from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from edge_emotion.outputs.preview.scene import Scene, Tag

FIRST_GREY = 232
GREYS = 24
"""The greys among a terminal's 256 colours."""
SHADES = " ░▒▓█"
PLAIN_SHADES = " .:-=*%#@"
EDGES = "┌┐└┘─│"
PLAIN_EDGES = "++++-|"
_TAG = Style(color="bright_yellow", bgcolor="black", bold=True)

Cell = tuple[str, Style | None]


@cache
def _half_block(upper: int, lower: int) -> Cell:
    return "▀", Style.from_color(Color.from_ansi(FIRST_GREY + upper), Color.from_ansi(FIRST_GREY + lower))


def _in_greys(picture: np.ndarray) -> list[list[Cell]]:
    levels = (picture.astype(int) * GREYS // 256).tolist()
    levels += levels[-1:] * (len(levels) % 2)
    return [list(map(_half_block, upper, lower)) for upper, lower in zip(levels[::2], levels[1::2], strict=True)]


def _in_shades(picture: np.ndarray, shades: str) -> list[list[Cell]]:
    return [[(shades[level], None) for level in row] for row in (picture.astype(int) * len(shades) // 256).tolist()]


def _draw_box(cells: list[list[Cell]], tag: Tag, edges: str) -> None:
    for row in range(tag.top, tag.bottom):
        cells[row][tag.left] = cells[row][tag.right] = (edges[5], _TAG)
    for row, corners in ((tag.top, edges[:2]), (tag.bottom, edges[2:4])):
        cells[row][tag.left : tag.right] = [(edges[4], _TAG)] * (tag.right - tag.left)
        cells[row][tag.left] = (corners[0], _TAG)
        cells[row][tag.right] = (corners[1], _TAG)


def _draw_text(cells: list[list[Cell]], tag: Tag) -> None:
    row = cells[tag.top - 1 if tag.top else min(tag.bottom + 1, len(cells) - 1)]
    text = f" {tag.text} "[: len(row)]
    start = min(tag.left, len(row) - len(text))
    row[start : start + len(text)] = [(letter, _TAG) for letter in text]


def picture_lines(scene: Scene, width: int, height: int, greys: bool, plain: bool) -> list[list[Segment]]:
    """No more than `height` lines of `width` characters, and none if there is no picture. `plain` keeps to ASCII."""
    halves = greys and not plain
    picture = scene.fitted(width, 2 * height) if halves else scene.fitted(width, height, tallness=2)
    if picture is None:
        return []
    cells = _in_greys(picture) if halves else _in_shades(picture, PLAIN_SHADES if plain else SHADES)
    tags = scene.tags(len(cells[0]), len(cells))
    for tag in tags:
        _draw_box(cells, tag, PLAIN_EDGES if plain else EDGES)
    for tag in tags:
        _draw_text(cells, tag)
    return [
        [Segment("".join(letter for letter, _ in run), style) for style, run in groupby(row, itemgetter(1))]
        for row in cells
    ]
