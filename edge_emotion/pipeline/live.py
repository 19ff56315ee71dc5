"""Feed the pipeline from a camera and a microphone. With one of them out of order, go on with the other."""

import time
from typing import Any

from edge_emotion.capture.camera.device import Camera
from edge_emotion.capture.camera.finder import CameraFinder
from edge_emotion.capture.dead_input import PictureCheck, check_sound
from edge_emotion.capture.microphone.device import Microphone
from edge_emotion.capture.microphone.finder import MicrophoneFinder
from edge_emotion.capture.reconnector import Reconnector
from edge_emotion.errors import DeviceError
from edge_emotion.pipeline.governor import DEADLINE_SECONDS
from edge_emotion.pipeline.pacing import Pace
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.pipeline.scheduler import EARLY_SECONDS, FRAME_LEAD_SECONDS, READINGS_PER_SECOND
from edge_emotion.results import PipelineResult
from edge_emotion.settings import Settings

POLL_SECONDS = 0.05
FRAME_WAIT_SECONDS = 0.1
"""A reading waits this long for the frame that it belongs to."""
LISTEN_AHEAD_SECONDS = 0.025
"""The voice is read this long before a reading is due, in the pause before that reading's frame."""
RELEASE_SECONDS = 0.5
CHECK_SECONDS = 0.25
"""A picture is taken at least this often, to see that the camera is alive."""


class LiveFeed:
    """Feeds a pipeline from the devices, reconnects them, and reports their state."""

    def __init__(self, settings: Settings, pipeline: Pipeline, own_process: bool) -> None:
        self._pipeline = pipeline
        self._scheduler = pipeline.scheduler
        self._settings = settings
        cameras = CameraFinder(settings.camera)
        microphones = MicrophoneFinder(settings.mic, rescan=own_process, records_only=not settings.respond)
        self._camera = Reconnector("camera", lambda: Camera(cameras))
        self._microphone = Reconnector("microphone", lambda: Microphone(microphones))
        wanted: list[tuple[Reconnector[Any], object]] = [
            (self._camera, settings.camera),
            (self._microphone, settings.mic),
        ]
        self._reconnectors = [reconnector for reconnector, setting in wanted if setting is not False]
        self._check_picture = PictureCheck()
        self._statuses = {"camera": pipeline.faces.status, "microphone": pipeline.voice.status}
        self._pace: Pace | None = None
        self._paused = False

    def require_input(self) -> None:
        """Wait until one delivers, or raise `DeviceError` if none will. Without this, a late device is a status."""
        self._check_devices()
        while not any(reconnector.state == "ok" for reconnector in self._reconnectors):
            if all(reconnector.failed for reconnector in self._reconnectors):
                causes = " ".join(reconnector.message for reconnector in self._reconnectors)
                raise DeviceError(f"{causes} To try it with no device: edge-emotion stream --demo")
            time.sleep(0.01)
            self._check_devices()

    def step(self) -> list[PipelineResult] | None:
        """Wait briefly for media, and return the results. None when the stream is over."""
        # The stream begins with the first step.
        pace = self._pace = self._pace or Pace(self._scheduler, hot_celsius=self._settings.hot_celsius)
        if self._settings.duration and pace.now() >= self._settings.duration:
            return None
        if self._paused:
            time.sleep(POLL_SECONDS)
            return self._pipeline.advance_paused(pace.now())
        self._check_devices()
        self._report_devices()
        frame_wait = FRAME_WAIT_SECONDS if self._expects_frame(pace) else 0.0
        due = self._scheduler.next_reading
        has_listened = self._pipeline.has_listened_ahead
        listens_ahead = frame_wait > 0 and not has_listened and self._pipeline.hears_something
        wake = due - LISTEN_AHEAD_SECONDS if listens_ahead else due + frame_wait
        self._wait_for_frame(wake - pace.now())
        now = pace.begin_work()
        results: list[PipelineResult] = []
        if listens_ahead and now >= wake:
            results += self._hear(pace)
            self._pipeline.listen_ahead()
        elif now + EARLY_SECONDS >= (due + 1 / READINGS_PER_SECOND if has_listened else due):
            results += self._hear(pace)  # Sound is taken once for each reading, as few blocks cost less.
        results += self._look(pace)
        results += self._pipeline.advance(now - frame_wait)
        return results + pace.review()

    def _expects_frame(self, pace: Pace) -> bool:
        """Whether a frame may still count for the next reading. In an empty room, most readings get none."""
        camera = self._camera.device
        if camera is None or self._camera.state != "ok":
            return False
        return camera.wanted_from - pace.origin <= self._scheduler.next_reading + FRAME_LEAD_SECONDS

    def _wait_for_frame(self, seconds: float) -> None:
        seconds = min(max(seconds, 0.0), 2 * POLL_SECONDS)
        if camera := self._camera.device:
            camera.frames.wait(seconds)
        else:
            time.sleep(seconds)

    def _hear(self, pace: Pace) -> list[PipelineResult]:
        if not (self._microphone.device and (sound := self._microphone.device.take())):
            return []
        self._microphone.note(check_sound(sound.samples), time.monotonic())
        age = max(time.monotonic() - sound.time - len(sound.samples) / sound.sample_rate, 0.0)
        return self._pipeline.push_audio(sound.samples, sound.sample_rate, sound.time - pace.origin, age)

    def _look(self, pace: Pace) -> list[PipelineResult]:
        if not ((camera := self._camera.device) and (frame := camera.frames.take())):
            return []
        while camera.passed and camera.passed[0] < frame[1]:
            self._pipeline.faces.count_frame(camera.passed.popleft() - pace.origin)
        picture, captured, replaced = frame
        age = time.monotonic() - captured
        fault = self._check_picture(picture)
        self._camera.note(fault, captured)
        self._scheduler.dropped += replaced + (age >= DEADLINE_SECONDS)
        # Whoever is in a frozen picture may have left long ago.
        if age >= DEADLINE_SECONDS or fault == self._camera.state == "frozen":
            camera.wanted_from = captured + CHECK_SECONDS * (age < DEADLINE_SECONDS)
            return []
        results = self._pipeline.push_frame(picture, max(captured - pace.origin, self._scheduler.time), age)
        camera.wanted_from = min(self._pipeline.faces.next_look + pace.origin, captured + CHECK_SECONDS)
        camera.needed_side = self._pipeline.faces.needed_side(captured - pace.origin)
        return results

    def _check_devices(self) -> None:
        for reconnector in self._reconnectors:
            reconnector.check(time.monotonic())

    def _report_devices(self) -> None:
        for reconnector in self._reconnectors:
            if reconnector.state:
                working = [other.kind for other in self._reconnectors if other.state == "ok"]
                going_on = f" Going on with the {working[0]} alone." if working and reconnector.state != "ok" else ""
                self._statuses[reconnector.kind].set_device_state(reconnector.state, reconnector.message + going_on)

    def catch_up(self) -> None:
        if self._pace:
            self._pace.catch_up()

    def pause(self) -> bool:
        """Close the devices. Returns whether their drivers have let go."""
        self._paused = True
        for reconnector in self._reconnectors:
            reconnector.stop()
        released = [reconnector.released(RELEASE_SECONDS) for reconnector in self._reconnectors]
        return all(released)

    def resume(self) -> None:
        self._paused = False

    def close(self) -> None:
        self.pause()
