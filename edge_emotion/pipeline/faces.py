"""The pipeline's stage for pictures: choose the frames to look at, turn and mask them, and find and read the faces."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edge_emotion.capture.conditioning import rotated, to_grey, with_aspect
from edge_emotion.capture.dead_input import is_black
from edge_emotion.capture.flicker import LitFrameFilter
from edge_emotion.capture.view import ViewCheck
from edge_emotion.evidence import Sighting
from edge_emotion.perception.face.cuts import CutDetector
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.perception.face.units import UnitsReader
from edge_emotion.pipeline.device_status import DeviceStatus, Fault
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.pipeline.sampling import FaceSampler, Sample
from edge_emotion.pipeline.scheduler import EARLY_SECONDS, Scheduler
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
MAX_REUSING_HZ = 10.0
"""With a higher `expression_hz`, as in the `accurate` profile, the model reads even a face that has not changed."""
READING_SIDE = 960
"""With this many pixels on a picture's shorter side, the smallest face that is found fills the expression model."""
WATCHING_SIDE = 480
"""This many are enough to notice someone."""
IDLE_SECONDS = 10.0
"""After this long with no face and no motion, the stage only watches."""
VIEW_CHECK_SECONDS = 2.0
COVERED = Fault(
    "covered",
    "The camera sees next to nothing. Check that its lens is clean and uncovered, and that it faces a lit room.",
    "The camera sees again.",
    raise_seconds=30.0,
    clear_seconds=1.0,
)
MOVED = Fault(
    "moved",
    "The camera's view has changed. Turn it back, or check any mask and zone, and pause and resume to keep this view.",
    "The camera's view is as expected.",
    raise_seconds=40.0,
)
DISTORTED = Fault(
    "distorted",
    "The picture is squeezed or stretched, so its faces get no label. Set aspect to its true shape, such as 16:9.",
    "Faces have their true shape again.",
    raise_seconds=0.6,
    clear_seconds=2.0,
)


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
        still: bool = False,
        edited: bool = False,
    ) -> None:
        """`still` says that the one frame is a photograph, and `edited` that the frames may have cuts."""
        units = UnitsReader(bundle, settings.threads) if settings.explain else None
        eager = settings.detect_hz >= EAGER_DETECT_HZ
        reuses_scores = settings.expression_hz <= MAX_REUSING_HZ
        self._reader = FaceReader(bundle, settings.max_people, timed, units, eager, still, reuses_scores)
        self._outbox = outbox
        self._still = still
        self._distorted = replace(DISTORTED, raise_seconds=0.0) if still else DISTORTED
        self.status = DeviceStatus("camera", [COVERED, MOVED, self._distorted], outbox)
        self._view = ViewCheck(settings.mask)
        self._next_view_check = -math.inf
        self._lit_frames = LitFrameFilter()
        self._search = False
        """Whether the detector has the current turn. If a frame is unlit, its turn goes to the next."""
        self._viewfinder = viewfinder
        self._sampler = FaceSampler(settings, bundle) if action_units else None
        self._latest: tuple[float, list[Sighting]] = (-math.inf, [])
        """The last frame that was looked at: its time, and its faces."""
        self._cuts = CutDetector() if edited else None
        self.is_after_cut = False
        """Whether the faces of that frame are the first of a new shot."""
        self._quickest = "follow" if settings.follow_hz >= settings.detect_hz else "detect"
        """The step whose turns choose the frames. The others share those, so that no frame is decoded for one alone."""
        self._settings = settings
        self._scheduler = scheduler
        self._frame_times: deque[float] = deque(maxlen=30)
        self._black = False
        """Whether the last picture that was looked at was black."""

    def look(self, picture: Picture, time: float) -> list[Sighting] | None:
        """The faces in this frame, or None if it falls between the models' turns."""
        has_turn = self._scheduler.due(self._quickest, time)
        is_wanted = self._lit_frames.wants_next
        if not (has_turn or is_wanted):
            return None
        search = has_turn and (self._quickest == "detect" or self._scheduler.due("detect", time))
        self._search = search or (is_wanted and self._search)
        self.is_after_cut = False
        if not (self._search or is_wanted or self._reader.following):
            return []
        grey = to_grey(picture() if callable(picture) else picture)
        self._black = is_black(grey)
        if not self._lit_frames.accept(grey, time, has_turn):
            return None
        grey = self._upright(grey)
        if self._viewfinder:
            self._viewfinder(grey)
        sightings = self._reader.look(grey, time, self._search, self._scheduler.due("expression", time))
        self._check_view(grey, time, sightings)
        if sightings:
            self.status.update(self._distorted, time, self._reader.distorted)
        if self._still and len(sightings) == self._settings.max_people:
            message = f"Only {len(sightings)} faces were read, which is the limit. The picture may hold more."
            self._outbox.add_status("input", "crowded", message)
        self._latest = (time, sightings)
        if self._cuts:
            # A face can be found in a picture that is all but black. Lit, the same face would seem another.
            boxes = [] if self._black else [sighting.box for sighting in sightings]
            self.is_after_cut = self._cuts.is_cut(grey, time, boxes)
        return sightings

    def sample(self, picture: Picture, time: float) -> list[Sample | None] | None:
        """With `action_units`, measure each face of the last look in this frame. None if the table skips it."""
        if not (self._sampler and self._sampler.is_due(time)):
            return None
        looked, sightings = self._latest
        if not sightings:
            return []
        grey = self._upright(to_grey(picture() if callable(picture) else picture))
        if self._cuts and self._cuts.changes_suddenly(grey):
            return []
        faces = zip(sightings, self._reader.regions, strict=False)
        return [self._sampler.measure(grey, sighting, region, looked == time) for sighting, region in faces]

    def _upright(self, grey: np.ndarray) -> np.ndarray:
        settings = self._settings
        return masked(with_aspect(rotated(grey, settings.rotate), settings.aspect), settings.mask)

    def _check_view(self, grey: np.ndarray, time: float, sightings: list[Sighting]) -> None:
        if time < self._next_view_check or self._still:
            return
        self._next_view_check = time + VIEW_CHECK_SECONDS - EARLY_SECONDS
        findings = self._view.check(grey, time, [sighting.box for sighting in sightings])
        self.status.update(MOVED, time, findings.moved)
        self.status.update(COVERED, time, findings.covered)

    @property
    def blind(self) -> bool:
        """Whether the camera could not have seen anyone in its last picture."""
        return self._black or self.status.has(COVERED)

    @property
    def next_look(self) -> float:
        """No frame before this time will be looked at."""
        if self._lit_frames.wants_next:
            return -math.inf
        steps = (self._quickest,) if self._reader.following else (self._quickest, "detect")
        return max(self._scheduler.next_turn(step) for step in steps)

    def needed_side(self, time: float) -> int:
        """How many pixels the next frames need on their shorter side. A source that can give fewer saves work."""
        return WATCHING_SIDE if time - self._reader.last_activity > IDLE_SECONDS else READING_SIDE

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
        self._latest = (-math.inf, [])
        if self._cuts:
            self._cuts.forget()
        self._lit_frames = LitFrameFilter()
        self._view = ViewCheck(self._settings.mask)
        self.status.forget()
        self._frame_times.clear()
