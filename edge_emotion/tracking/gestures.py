"""Finds nods and head shakes in one face's pitch and yaw.

The recent motion about each axis is cut into strokes, each from one turning point to the next. A gesture is a run
of quick strokes, back and forth, while the head stays nearly still about the other axis.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from edge_emotion.evidence import Pose, Sighting

MIN_FACE_HEIGHT = 0.08
"""As a share of the picture's. The pose of a smaller face jitters by as much as a gesture moves it."""
HISTORY_SECONDS = 1.6
MAX_GAP_SECONDS = 0.3
"""Motion cannot be followed across a longer gap between two poses."""
REVERSAL_DEGREES = 2.5
"""A smaller move back is jitter, and does not end a stroke."""
STROKE_MARGIN = 0.15
"""A stroke is timed without this share of its length at each end, where the head may have rested."""
MAX_STROKE_SECONDS = 0.42
MAX_STROKE_DEGREES = 70.0
"""A slower or a longer stroke is someone looking around."""
MAX_REST_SECONDS = 0.3
"""Someone who looks at something and back rests there for longer than this."""
MIN_EVENNESS = 0.4
"""The shortest stroke of a gesture, as a share of its longest."""
MAX_CROSS_MOTION = 0.6
"""The most that the head may move about the other axis, as a share of the longest stroke."""
TALKING_RANGE = 0.04
"""A gap between the lips that changes by this share of the face's size shows that the person is talking."""
TALKING_FACTOR = 1.5
"""Talkers stress their words with the head, so their gestures must be this much larger."""
REPEAT_SECONDS = 0.8
"""A gesture that is found again within this time is the same one, going on."""
YAW, PITCH = 0, 1


@dataclass(frozen=True)
class Pattern:
    """The least that makes a gesture."""

    name: str
    axis: int
    strokes: int
    degrees: float
    """The mean length of the strokes."""
    down_first: bool = False


PATTERNS = (
    Pattern("nod", PITCH, strokes=3, degrees=7.0),
    Pattern("nod", PITCH, strokes=2, degrees=10.0, down_first=True),  # People who talk make many smaller single dips.
    Pattern("shake", YAW, strokes=3, degrees=12.0),
)


@dataclass(frozen=True)
class Stroke:
    start: float
    end: float
    degrees: float
    """Signed."""


class GestureDetector:
    """Takes one face's poses, and names each gesture once, as soon as it is clear."""

    def __init__(self) -> None:
        self._history: deque[tuple[float, Pose, float]] = deque(maxlen=128)
        """The time, the pose and the gap between the lips."""
        self._last_found = -math.inf

    def see(self, time: float, sighting: Sighting) -> str | None:
        """The name of the gesture that this sighting completes, if any."""
        if sighting.head is None or sighting.box[3] < MIN_FACE_HEIGHT:
            return None
        if self._history and time - self._history[-1][0] > MAX_GAP_SECONDS:
            self._history.clear()
        self._history.append((time, sighting.head, sighting.mouth))
        while time - self._history[0][0] > HISTORY_SECONDS:
            self._history.popleft()

        times, poses, mouths = zip(*self._history, strict=True)
        angles = list(zip(*poses, strict=True))
        for pattern in PATTERNS:
            if max(angles[pattern.axis]) - min(angles[pattern.axis]) < pattern.degrees:
                continue  # No stroke can be long enough, as is so most of the time.
            latest = find_strokes(times, angles[pattern.axis], pattern.strokes)
            if not _has_rhythm(pattern, latest, time):
                continue
            start = times.index(latest[0].start)
            if _is_clear(pattern, latest, angles[1 - pattern.axis][start:], mouths[start:]):
                is_new = time - self._last_found > REPEAT_SECONDS
                self._last_found = time
                return pattern.name if is_new else None
        return None


def find_strokes(times: Sequence[float], angles: Sequence[float], count: int) -> list[Stroke]:
    """The latest moves between turning points, up to `count`, oldest first. The last may still be going on."""
    strokes = []
    for first, last in pairwise(_turning_points(angles)[-count - 1 :]):
        degrees = angles[last] - angles[first]
        progress = [(angle - angles[first]) / degrees for angle in angles[first : last + 1]]
        arrives = next(index for index, done in enumerate(progress) if done >= 1 - STROKE_MARGIN)
        departs = max(index for index, done in enumerate(progress[:arrives]) if done <= STROKE_MARGIN)
        strokes.append(Stroke(times[first + departs], times[first + arrives], degrees))
    return strokes


def _turning_points(angles: Sequence[float]) -> list[int]:
    """The indices of the highs and lows, in turn, each at least `REVERSAL_DEGREES` from the one before."""
    points: list[int] = []
    lowest = highest = 0
    for index, angle in enumerate(angles):
        if not points:
            lowest = index if angle <= angles[lowest] else lowest
            highest = index if angle >= angles[highest] else highest
            if angles[highest] - angles[lowest] >= REVERSAL_DEGREES:
                points = sorted((lowest, highest))
            continue
        direction = 1 if angles[points[-1]] > angles[points[-2]] else -1
        onwards = direction * (angle - angles[points[-1]])
        if onwards > 0:
            points[-1] = index
        elif onwards <= -REVERSAL_DEGREES:
            points.append(index)
    return points


def _has_rhythm(pattern: Pattern, strokes: Sequence[Stroke], now: float) -> bool:
    """Whether there are enough strokes, quick and even, of which the last has only just ended."""
    if len(strokes) < pattern.strokes or now - strokes[-1].end > MAX_REST_SECONDS:
        return False
    if pattern.down_first and strokes[0].degrees > 0:
        return False
    lengths = [abs(stroke.degrees) for stroke in strokes]
    return (
        max(lengths) <= MAX_STROKE_DEGREES
        and min(lengths) >= MIN_EVENNESS * max(lengths)
        and all(stroke.end - stroke.start <= MAX_STROKE_SECONDS for stroke in strokes)
        and all(after.start - before.end <= MAX_REST_SECONDS for before, after in pairwise(strokes))
    )


def _is_clear(
    pattern: Pattern, strokes: Sequence[Stroke], other_angles: Sequence[float], mouths: Sequence[float]
) -> bool:
    """Whether the strokes are large enough, beside the motion of the other axis and of the mouth meanwhile."""
    lengths = [abs(stroke.degrees) for stroke in strokes]
    talking = max(mouths) - min(mouths) >= TALKING_RANGE
    least = pattern.degrees * (TALKING_FACTOR if talking else 1.0)
    cross_motion = max(other_angles) - min(other_angles)
    return sum(lengths) / len(lengths) >= least and cross_motion <= MAX_CROSS_MOTION * max(lengths)
