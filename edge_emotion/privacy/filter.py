"""The one filter that every result passes on its way out of a pipeline."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from edge_emotion.events import Reading, Reply, Transcript, Utterance, Visit
from edge_emotion.evidence import Box
from edge_emotion.privacy.aggregation import Aggregator
from edge_emotion.privacy.visitors import Visitors
from edge_emotion.results import PipelineResult, TurnResult, WordsResult, events_in
from edge_emotion.settings import Settings


class PrivacyFilter:
    """Applies the settings `privacy` and `transcripts`.

    In privacy mode `aggregate`, only statuses and aggregates pass, so a new kind of result is held back by default.
    Without `transcripts`, nothing passes that quotes what someone said. In every mode, it sees to it that one person
    counts as one visitor through a camera fault, a reload or a pause.
    """

    def __init__(self, settings: Settings, is_visiting: Callable[[Box], bool], host_speaks: bool = False) -> None:
        """Where the `host_speaks` the replies, it needs their text."""
        self._transcripts = settings.transcripts
        self._host_speaks = host_speaks
        self._visitors = Visitors(is_visiting)
        self._aggregator: Aggregator | None = None
        if settings.privacy == "aggregate":
            self._aggregator = Aggregator(settings.bucket_seconds, settings.min_visitors, self._visitors)

    def apply(self, results: list[PipelineResult]) -> list[PipelineResult]:
        """The results that may leave."""
        if self._aggregator:
            return list(self._aggregator.filter(events_in(results)))
        results = [self._follow_visitors(result) for result in results]
        if self._transcripts:
            return results
        return [self._without_quotes(result) for result in results if not isinstance(result, Transcript)]

    def for_replies(self, results: Iterable[PipelineResult]) -> list[PipelineResult]:
        """What a reply may be made from. It is spoken aloud, so in privacy mode `aggregate` that is the words alone."""
        return [result for result in results if not self._aggregator or isinstance(result, WordsResult)]

    def see_picture(self, time: float) -> None:
        """Take note that the camera gave a picture in which someone could have been seen."""
        self._visitors.camera.see_picture(time)

    def interrupt(self, time: float) -> None:
        """Take note that those who leave next do so because of a pause or new settings."""
        self._visitors.camera.interrupt(time)

    def advance_paused(self, time: float) -> list[PipelineResult]:
        """Let time pass during a pause. Gives the aggregate that has ended by then, if any."""
        return list(self._aggregator.pass_paused(time)) if self._aggregator else []

    def close(self) -> list[PipelineResult]:
        """The last aggregate, if any."""
        return list(self._aggregator.close()) if self._aggregator else []

    def take_over(self, old: "PrivacyFilter") -> list[PipelineResult]:
        """Go on with the visitors and the bucket of a filter that had other settings."""
        self._visitors.take_over(old._visitors)
        return list(self._aggregator.take_over(old._aggregator)) if self._aggregator and old._aggregator else []

    def _follow_visitors(self, result: PipelineResult) -> PipelineResult:
        if isinstance(result, Reading):
            self._visitors.take_reading(result)
        return self._visitors.take_visit(result) if isinstance(result, Visit) else result

    def _without_quotes(self, result: PipelineResult) -> PipelineResult:
        if isinstance(result, WordsResult | Utterance):
            return replace(result, text=None)
        if isinstance(result, TurnResult):
            return replace(result, utterance=replace(result.utterance, text=None))
        if isinstance(result, Reply):
            result = replace(result, event=None, cause=None)
            if result.echoes and not self._host_speaks:
                return replace(result, goal=None, intent=None, reply=None)
        return result
