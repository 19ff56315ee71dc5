"""Feed the pipeline from a camera and a microphone. With one of them missing, go on with the other."""

import time
from collections.abc import Iterator

from edge_emotion.capture.camera import Camera
from edge_emotion.capture.microphone import Microphone
from edge_emotion.errors import DeviceError
from edge_emotion.events import Event, Status
from edge_emotion.feeds.pace import Pace
from edge_emotion.pipeline import Pipeline
from edge_emotion.scheduling.governor import DEADLINE_SECONDS
from edge_emotion.settings import Settings

POLL_SECONDS = 0.05
FRAME_PATIENCE_SECONDS = 0.1
"""A reading waits this long for the frame that it belongs to."""


class LiveFeed:
    def __init__(self, settings: Settings, pipeline: Pipeline) -> None:
        self._pipeline, self._duration = pipeline, settings.duration
        self._camera: Camera | None = None
        self._microphone: Microphone | None = None
        self._states: dict[str, tuple[str, str]] = {}
        """The state and the message that were last reported for each device."""
        self._missing_microphone: str | None = None
        if settings.camera is not False:
            self._camera = Camera(0 if settings.camera is True else settings.camera)
        try:
            self._open(settings)
        except BaseException:
            self.close()
            raise

    def _open(self, settings: Settings) -> None:
        if settings.mic is not False:
            try:
                self._microphone = Microphone(None if settings.mic is True else settings.mic)
            except DeviceError as error:
                self._missing_microphone = str(error)
        while self._camera and not self._camera.failure and not self._camera.frames.wait(POLL_SECONDS):
            pass
        self._check_any_left()

    def _health(self) -> dict[str, tuple[str, str]]:
        health = {}
        if camera := self._camera:
            if failure := camera.failure:
                health["camera"] = ("lost" if camera.started else "missing", failure)
            elif camera.stalled:
                health["camera"] = ("stalled", f"Camera {camera.name} has stopped giving frames. Check its connection.")
            else:
                health["camera"] = ("ok", f"Reading camera {camera.name}.")
        if self._missing_microphone:
            health["microphone"] = ("missing", self._missing_microphone)
        elif microphone := self._microphone:
            stalled = ("stalled", f"Microphone {microphone.name} has stopped giving sound. Check its connection.")
            health["microphone"] = stalled if microphone.stalled else ("ok", f"Reading microphone {microphone.name}.")
        return health

    def _check_any_left(self) -> None:
        health = self._health().values()
        if all(state in ("missing", "lost") for state, _ in health):
            causes = " ".join(message for _, message in health)
            raise DeviceError(f"{causes} To try it with no device: edge-emotion stream --demo")

    def _news(self) -> Iterator[Status]:
        health = self._health()
        for source, (state, message) in health.items():
            if self._states.get(source) != (state, message):
                others = [other for other, (each, _) in health.items() if each == "ok" and state != "ok"]
                going_on = f" Going on with the {others[0]} alone." if others else ""
                yield Status(self._pipeline.time, source, state, message + going_on)
        self._states = health

    def __iter__(self) -> Iterator[Event]:
        self._pace = Pace(self._pipeline)
        # The stream begins now. Frames that were replaced before that are no drops.
        self._early_frames = self._camera.frames.dropped if self._camera else 0
        while self._duration is None or self._pace.now() < self._duration:
            yield from self._news()
            try:
                self._check_any_left()
            except DeviceError:
                yield from self._pipeline.close()
                raise
            yield from self._step()
        yield from self._pipeline.close()

    def _step(self) -> list[Event]:
        camera, pipeline = self._camera, self._pipeline
        if camera:
            camera.frames.wait(POLL_SECONDS)
        else:
            time.sleep(POLL_SECONDS)
        now, events = self._pace.begin_work(), []
        if self._microphone and (sound := self._microphone.take()):
            begins = sound.time - self._pace.origin
            age = max(now - begins - len(sound.samples) / sound.sample_rate, 0.0)
            events += pipeline.push_audio(sound.samples, sound.sample_rate, begins, age)
        if camera and (frame := camera.frames.take()):
            picture, captured = frame
            age = time.monotonic() - captured
            if age < DEADLINE_SECONDS:
                events += pipeline.push_frame(picture, max(captured - self._pace.origin, 0.0), age)
            else:
                self._pace.late += 1
        events += pipeline.advance(
            now - (FRAME_PATIENCE_SECONDS if self._states.get("camera", ("",))[0] == "ok" else 0)
        )
        return events + self._pace.review(camera.frames.dropped - self._early_frames if camera else 0)

    def close(self) -> None:
        for device in (self._camera, self._microphone):
            if device:
                device.close()
