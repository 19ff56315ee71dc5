"""Where the stages put their results. The pipeline empties it through the privacy filter."""

from edge_emotion.events import Status
from edge_emotion.pipeline.scheduler import Scheduler
from edge_emotion.results import PipelineResult


class Outbox:
    """The results that have been made and have not yet left the pipeline, oldest first."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._results: list[PipelineResult] = []

    def add(self, *results: PipelineResult) -> None:
        self._results += results

    def add_status(self, source: str, state: str, message: str, dropped: int | None = None) -> None:
        """Add a `Status` with the time of the latest reading, so that times in the stream never go backwards."""
        self.add(Status(self._scheduler.time, source, state, message, dropped))

    def take(self) -> list[PipelineResult]:
        results = self._results
        self._results = []
        return results
