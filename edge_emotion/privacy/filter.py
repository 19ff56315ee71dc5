"""The one filter that every result passes on its way out of a pipeline."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from edge_emotion.events import Reply, Transcript
from edge_emotion.evidence import Box
from edge_emotion.privacy.aggregation import Aggregator
from edge_emotion.results import PipelineResult, UtteranceResult, WordsResult, events_in
from edge_emotion.settings import Settings


class PrivacyFilter:
    """Applies the settings `privacy` and `transcripts`.

    In privacy mode `aggregate`, only statuses and aggregates pass, so a new kind of result is held back by default.
    Without `transcripts`, nothing passes that quotes what someone said.
    """

    def __init__(self, settings: Settings, is_visiting: Callable[[Box], bool], host_speaks: bool = False) -> None:
        """Where the `host_speaks` the replies, it needs their text."""
        self._transcripts = settings.transcripts
        self._host_speaks = host_speaks
        self.aggregator: Aggregator | None = None
        if settings.privacy == "aggregate":
            self.aggregator = Aggregator(settings.bucket_seconds, settings.min_visitors, is_visiting)

    def apply(self, results: list[PipelineResult]) -> list[PipelineResult]:
        """The results that may leave."""
        if self.aggregator:
            return list(self.aggregator.filter(events_in(results)))
        if self._transcripts:
            return results
        return [self._without_quotes(result) for result in results if not isinstance(result, Transcript)]

    def for_replies(self, results: Iterable[PipelineResult]) -> list[PipelineResult]:
        """What a reply may be made from. It is spoken aloud, so in privacy mode `aggregate` that is the words alone."""
        return [result for result in results if not self.aggregator or isinstance(result, WordsResult)]

    def _without_quotes(self, result: PipelineResult) -> PipelineResult:
        if isinstance(result, WordsResult):
            return replace(result, text=None)
        if isinstance(result, UtteranceResult):
            return replace(result, summary=replace(result.summary, transcript=None))
        if isinstance(result, Reply):
            result = replace(result, event=None, cause=None)
            if result.echoes and not self._host_speaks:
                return replace(result, goal=None, intent=None, reply=None)
        return result
