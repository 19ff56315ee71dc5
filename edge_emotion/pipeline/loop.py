"""The inference loop: one source, fed to a pipeline step by step. It can pause, and take new settings."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from edge_emotion.events import Event, Status
from edge_emotion.pipeline.faces import Viewfinder
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.results import PipelineResult, events_in
from edge_emotion.runtime.memory import trim_heap
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import check_transcripts

if TYPE_CHECKING:
    from edge_emotion.replies.responder import Responder

TRIM_SECONDS = 300.0
"""Arrays of changing sizes leave holes in the heap. This often, they are given back, unless the heap is a host's."""


class Feed(Protocol):
    """A source that pushes its media into a pipeline: the devices, or a file."""

    def require_input(self) -> None: ...
    def step(self) -> list[PipelineResult] | None: ...
    def catch_up(self) -> None: ...
    def pause(self) -> bool: ...
    def resume(self) -> None: ...
    def close(self) -> None: ...


class Loop:
    """Runs a pipeline on the source that the settings name, for `stream` and the daemon.

    Each method returns the events that it gave rise to. Use it from one thread at a time.
    """

    def __init__(
        self,
        settings: Settings,
        own_process: bool = False,
        require_input: bool = True,
        responder_for: "Callable[[Settings], Responder | None]" = lambda settings: None,
        viewfinder: Viewfinder | None = None,
    ) -> None:
        """Without `require_input`, it starts even if no device is there yet."""
        check_transcripts(settings)
        self.settings = settings
        self._own_process = own_process
        self.paused = self.ended = False
        self._next_trim = TRIM_SECONDS
        self._responder_for = responder_for
        self._viewfinder = viewfinder
        self._pipeline = Pipeline(settings, responder=responder_for(settings), viewfinder=viewfinder)
        self._feed = self._feed_for(settings, self._pipeline)
        try:
            if require_input:
                self._feed.require_input()
        except BaseException:
            self._feed.close()
            raise

    def _feed_for(self, settings: Settings, pipeline: Pipeline) -> Feed:
        """Make the feed. Each kind is imported only if it is used: FFmpeg alone takes a seventh of our memory."""
        if settings.live:
            from edge_emotion.pipeline.live import LiveFeed

            return LiveFeed(settings, pipeline, self._own_process)
        from edge_emotion.pipeline.recording import RecordingFeed

        return RecordingFeed(settings, pipeline)

    @property
    def pipeline(self) -> Pipeline:
        return self._pipeline

    @property
    def time(self) -> float:
        return self._pipeline.scheduler.time

    @property
    def backend_status(self) -> Status:
        backend = self._pipeline.backend
        return Status(0.0, "backend", "ok", f"Running on {backend.name} {backend.version}.")

    def step(self) -> list[Event]:
        """Feed the pipeline what has come. It takes about a tenth of a second at most."""
        if self._own_process and self.time >= self._next_trim:
            self._next_trim = self.time + TRIM_SECONDS
            trim_heap()
        results = self._feed.step()
        return self.close() if results is None else events_in(results)

    def catch_up(self, dropped: int) -> None:
        """Skip to the present, for a reader who has fallen behind and has given up this many readings."""
        self._pipeline.scheduler.dropped += dropped
        if not (self.paused or self.ended):
            self._feed.catch_up()

    def pause(self) -> list[Event]:
        if self.paused or self.ended:
            return []
        self.paused = True
        released = self._feed.pause()
        devices = "the devices are closed" if released else "nothing is read, a device that hangs is being closed,"
        status = Status(self.time, "stream", "paused", f"Paused: {devices} and the buffers are wiped.")
        return [*events_in(self._pipeline.pause()), status]

    def resume(self) -> list[Event]:
        if not self.paused or self.ended:
            return []
        self.paused = False
        self._feed.resume()
        return [Status(self.time, "stream", "ok", "Reading again.")]

    def stop_speaking(self) -> list[Event]:
        if self._pipeline.responder:
            self._pipeline.responder.stop_speaking()
        return []

    def reconfigure(self, settings: Settings, new_models: bool = False) -> list[Event]:
        """Go on with other settings, on the same timeline. If they cannot be used, raise and change nothing.

        The phrases file is read again. With the same settings and no `new_models`, the devices and the people stay.
        """
        check_transcripts(settings)
        responder = self._responder_for(settings)
        old_responder = self._pipeline.responder
        events = [] if settings == self.settings and not new_models else self._replace_pipeline(settings)
        self._pipeline.responder = responder
        if old_responder:
            old_responder.close()
        return events

    def _replace_pipeline(self, settings: Settings) -> list[Event]:
        pipeline = Pipeline(settings, viewfinder=self._viewfinder)
        feed = self._feed_for(settings, pipeline)
        self._feed.close()
        events = events_in(pipeline.take_over(self._pipeline))
        self.settings = settings
        self._pipeline = pipeline
        self._feed = feed
        if self.paused:
            feed.pause()
        return events

    def close(self) -> list[Event]:
        if self.ended:
            return []
        self.ended = True
        self._feed.close()
        return events_in(self._pipeline.close())
