"""The pipeline's stage for pictures: choose the frames to look at, turn and mask them, and find and read the faces."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edge_emotion.capture.conditioning import rotated, to_grey
from edge_emotion.capture.dead_input import is_black
from edge_emotion.evidence import Sighting
from edge_emotion.perception.face.preprocess import Region
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.perception.face.units import UnitsReader
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.pipeline.scheduler import Scheduler
from edge_emotion.privacy.mask import masked
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.stopwatch import Timer
from edge_emotion.settings import Settings

Picture = np.ndarray | Callable[[], np.ndarray]
"""A frame, or a function that decodes it. The function is called only if the frame is looked at."""
Viewfinder = Callable[[np.ndarray], None]
"""Is shown each grey, masked picture that is looked at. It serves the preview, and is the only way out for pixels."""
FRAME_RATE_SECONDS = 2.0
"""The frame rate is that of this long a past."""
EAGER_DETECT_HZ = 10.0
"""From this rate on, as in the `accurate` profile, the detector does not rest while a face is in view."""


class FaceStage:
    """Turns frames into sightings, at the rates that the scheduler allows."""

    def __init__(
        self,
        settings: Settings,
        bundle: Bundle,
        scheduler: Scheduler,
        outbox: Outbox,
        timed: Timer,
        viewfinder: Viewfinder | None = None,
        action_units: bool = False,
    ) -> None:
        units = UnitsReader(bundle, settings.threads) if settings.explain else None
        self._reader = FaceReader(bundle, settings.max_people, timed, units, settings.detect_hz >= EAGER_DETECT_HZ)
        self._outbox = outbox
        self._viewfinder = viewfinder
        self._units_reader = UnitsReader(bundle, settings.threads) if action_units else None
        self.units: list[np.ndarray | None] = []
        """With `action_units`, those of each of the latest sightings whose expression was read."""
        self._quickest = "follow" if settings.follow_hz >= settings.detect_hz else "detect"
        """The step whose turns choose the frames. The others share those, so that no frame is decoded for one alone."""
        self._settings = settings
        self._scheduler = scheduler
        self._frame_times: deque[float] = deque(maxlen=30)
        self.black = False
        """Whether the last picture that was looked at was black. Only aggregates need to know."""

    def look(self, picture: Picture, time: float) -> list[Sighting] | None:
        """The faces in this frame, or None if it falls between the models' turns."""
        if not self._scheduler.due(self._quickest, time):
            return None
        search = self._quickest == "detect" or self._scheduler.due("detect", time)
        if not (search or self._reader.following):
            return []
        grey = to_grey(picture() if callable(picture) else picture)
        self.black = self._settings.privacy == "aggregate" and is_black(grey)
        grey = masked(rotated(grey, self._settings.rotate), self._settings.mask)
        if self._viewfinder:
            self._viewfinder(grey)
        sightings = self._reader.look(grey, time, search, self._scheduler.due("expression", time))
        self.units = [self._measure_units(grey, *face) for face in zip(sightings, self._reader.regions, strict=False)]
        return sightings

    def _measure_units(self, grey: np.ndarray, sighting: Sighting, region: Region) -> np.ndarray | None:
        if self._units_reader is None or sighting.expression is None:
            return None
        # A face that is poorly seen is measured too. The table gives its quality, to filter by.
        return self._units_reader.measure(grey, region, replace(sighting.expression, quality=1.0))

    @property
    def next_look(self) -> float:
        """No frame before this time will be looked at."""
        steps = (self._quickest,) if self._reader.following else (self._quickest, "detect")
        return max(self._scheduler.next_turn(step) for step in steps)

    def count_frame(self, time: float) -> None:
        self._frame_times.append(time)

    def frame_rate(self, time: float) -> float | None:
        """Frames a second, or None if fewer than two have come lately."""
        recent = [each for each in self._frame_times if time - each < FRAME_RATE_SECONDS]
        if not recent or recent[-1] <= recent[0]:
            return None
        return round((len(recent) - 1) / (recent[-1] - recent[0]), 1)

    def forget(self) -> None:
        self._reader.wipe()
        self._frame_times.clear()
