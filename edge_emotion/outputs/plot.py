"""Collect each person's readings over a recording, and plot them. OpenCV draws, so the base install can do it."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

import cv2
import numpy as np

from edge_emotion.channels import CHANNELS
from edge_emotion.events import LABELS, Person, Reading, Summary
from edge_emotion.outputs.escaping import printable

MAX_PEOPLE = 24
MAX_POINTS = 2000
"""When a person has more, every second one is let go."""


@dataclass
class Timeline:
    """One person's readings in one file."""

    path: str
    id: str | None
    """None for a file with no readings of anyone, which is shown by its summary."""
    points: list[tuple[float, Person | Summary]] = field(default_factory=list)
    step: float = 0.1
    """The seconds that one point stands for."""
    duration: float = 0.0
    """Of the file."""

    def add(self, time: float, person: Person) -> None:
        if not self.points or time - self.points[-1][0] > self.step - 0.01:
            self.points.append((time, person))
        if len(self.points) > MAX_POINTS:
            self.points = self.points[::2]
            self.step *= 2


class Timelines:
    """The timelines of all files so far, up to `MAX_PEOPLE`."""

    def __init__(self) -> None:
        self.lines: list[Timeline] = []
        self.left_out = 0
        self._current: dict[str, Timeline] = {}
        self._unlisted: set[str] = set()
        self._time = 0.0
        self._more = 0
        """How many people of the current file there was no room for."""

    def take(self, reading: Reading) -> None:
        self._time = reading.time
        unlisted = set()
        for person in reading.people:
            if person.id in self._current or len(self.lines) + len(self._current) < MAX_PEOPLE:
                self._current.setdefault(person.id, Timeline("", person.id)).add(reading.time, person)
            else:
                unlisted.add(person.id)
        self._more += len(unlisted - self._unlisted)
        self._unlisted = unlisted

    def end_file(self, summary: Summary | None) -> None:
        """None if the file could not be read."""
        if summary:
            lines = list(self._current.values()) or [Timeline("", None, [(0.0, summary)], self._time + 0.1)]
            for line in lines:
                line.path = summary.path
                line.duration = self._time + 0.1
            if len(self.lines) < MAX_PEOPLE:
                self.lines += lines
                self.left_out += self._more
            else:
                self.left_out += max(self._more, 1)
        self._current = {}
        self._unlisted = set()
        self._time = 0.0
        self._more = 0


Colour = tuple[int, int, int]
_RGB = [(190, 190, 190), (0, 158, 115), (0, 114, 178), (213, 94, 0), (204, 121, 167), (230, 159, 0), (86, 180, 233)]
"""Okabe and Ito's, which most colour-blind people can tell apart."""
COLOURS: dict[str, Colour] = {label: (b, g, r) for label, (r, g, b) in zip(LABELS, _RGB, strict=True)}
INK = (40, 40, 40)
FAINT = (110, 110, 110)
RULE = (205, 205, 205)
EMPTY = (246, 246, 246)
WIDTH = 1200
LEFT = 90
SPAN = 1080
TITLE = 34
LABEL = 24
SCORES = 120
CURVE = 70
STRIP = 12
GAP = 4
AXIS = 30
"""The heights of a panel's parts, in pixels."""
CURVES = ("valence", "arousal")


def draw(timelines: Timelines) -> bytes:
    """The content of a PNG file."""
    parts = [_legend(), *map(_panel, timelines.lines)]
    if timelines.left_out or not timelines.lines:
        note = f"{timelines.left_out} more are left out: a plot holds {MAX_PEOPLE} timelines."
        parts.append(_blank(40))
        _write(parts[-1], note if timelines.lines else "No file could be read.", LEFT, 24)
    return cv2.imencode(".png", np.vstack(parts))[1].tobytes()


def _blank(height: int) -> np.ndarray:
    return np.full((height, WIDTH, 3), 255, np.uint8)


def _width(text: str) -> int:
    return cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)[0][0]


def _write(canvas: np.ndarray, text: str, x: int, y: int, colour: Colour = INK) -> None:
    cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)


def _legend() -> np.ndarray:
    canvas = _blank(40)
    x = LEFT
    for label, colour in {**COLOURS, "no label": EMPTY}.items():
        canvas[16:30, x : x + 14] = colour
        _write(canvas, label, x + 20, 28)
        x += _width(label) + 44
    return canvas


def _panel(line: Timeline) -> np.ndarray:
    """The label, the scores stacked, valence, arousal, and a strip for each channel's own label and for speech."""
    times = np.array([time for time, _ in line.points])
    moments = (np.arange(SPAN) + 0.5) / SPAN * line.duration
    latest = np.searchsorted(times, moments, "right") - 1
    there = (latest >= 0) & (moments - times[latest] <= line.step * 1.01)
    columns = [line.points[index][1] if shown else None for index, shown in zip(latest, there, strict=True)]
    strips = {
        name: [COLOURS.get(channel.label) if (channel := getattr(each, name, None)) else None for each in columns]
        for name in CHANNELS
    }
    strips["speaking"] = [INK if isinstance(each, Person) and each.speaking else None for each in columns]
    strips = {name: colours for name, colours in strips.items() if any(colours)}
    canvas = _blank(TITLE + LABEL + GAP + SCORES + len(CURVES) * (GAP + CURVE) + len(strips) * (GAP + STRIP) + AXIS)
    _write(canvas, _title(line), LEFT, TITLE - 9)

    labels = [each.label if each else None for each in columns]
    _strip(canvas, "label", TITLE, LABEL, [COLOURS.get(label or "") for label in labels])
    changes = [x for x in range(SPAN) if x == 0 or labels[x] != labels[x - 1]]
    for start, stop in zip(changes, [*changes[1:], SPAN], strict=True):
        if (label := labels[start]) and stop - start > _width(label) + 8:
            _write(canvas, label, LEFT + start + 4, TITLE + 17, INK if label == "neutral" else (255, 255, 255))

    top = TITLE + LABEL + GAP
    _strip(canvas, "scores", top, SCORES, [None] * SPAN)
    for x, each in enumerate(columns):
        if each and each.scores:
            edges = top + np.rint(SCORES * np.cumsum([0, *each.scores.values()]).clip(0, 1)).astype(int)
            for label, high, low in zip(LABELS, edges, edges[1:], strict=False):
                canvas[high:low, LEFT + x] = COLOURS[label]
    top += SCORES
    for name in CURVES:
        _curve(canvas, name, top + GAP, [getattr(each, name, None) for each in columns])
        top += GAP + CURVE
    for name, colours in strips.items():
        _strip(canvas, name, top + GAP, STRIP, colours)
        top += GAP + STRIP
    if line.duration > 0.1:
        _axis(canvas, top, line.duration)
    return canvas


def _title(line: Timeline) -> str:
    first = line.points[0][1]
    who = line.id or ("as a whole" if first.scores else f"nobody ({(first.reason or '').replace('_', ' ')})")
    unseen = ", heard and not seen" * (isinstance(first, Person) and first.box is None)
    path = printable(line.path)
    return f"{'...' * (len(path) > 90)}{path[-90:]}: {who}{unseen}"


def _strip(canvas: np.ndarray, name: str, top: int, height: int, colours: list[Colour | None]) -> None:
    canvas[top : top + height, LEFT : LEFT + SPAN] = np.array([colour or EMPTY for colour in colours], np.uint8)
    _write(canvas, name, LEFT - 8 - _width(name), top + height // 2 + 4, FAINT)


def _curve(canvas: np.ndarray, name: str, top: int, values: list[float | None]) -> None:
    """A line from -1 at the bottom to 1 at the top, with a gap wherever there is no value."""
    _strip(canvas, name, top, CURVE, [None] * SPAN)
    middle = top + CURVE // 2
    canvas[middle, LEFT : LEFT + SPAN] = RULE
    for text, y in (("+1", top + 11), ("0", middle + 4), ("-1", top + CURVE - 2)):
        _write(canvas, text, LEFT + SPAN + 4, y, FAINT)
    points = [
        None if value is None else (LEFT + x, round(middle - value * CURVE / 2)) for x, value in enumerate(values)
    ]
    for start, end in pairwise(points):
        if start and end:
            cv2.line(canvas, start, end, INK, 2)


def _axis(canvas: np.ndarray, top: int, seconds: float) -> None:
    power = 10 ** math.floor(math.log10(seconds / 12))
    step = next(power * factor for factor in (1, 2, 5, 10) if seconds / (power * factor) <= 15)
    for time in np.arange(0, seconds, step):
        x = LEFT + round(time / seconds * SPAN)
        text = f"{round(time, 3):g} s"
        canvas[top : top + 5, x] = FAINT
        _write(canvas, text, x - _width(text) // 2, top + 19, FAINT)
