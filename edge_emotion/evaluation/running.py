"""Put each row through the product, and keep what every channel said of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from edge_emotion.api.analysis import Analyzer
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.channels import CHANNELS
from edge_emotion.errors import InputError
from edge_emotion.evaluation.answers import answer, choice_scores
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.degradation.media import DegradedFile
from edge_emotion.events import Channel, Summary, TextReading
from edge_emotion.perception.words.reader import MAX_CHARACTERS, WordsReader
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.tracking.summary import FileSummary


@dataclass(frozen=True)
class Verdict:
    """What one channel, or all of them fused, answered for one row."""

    labels: tuple[str, ...] = ()
    """Empty for an abstention. Only some questions get more than one."""
    top: str | None = None
    """The label with the top score, given or not."""
    confidence: float | None = None
    """That score."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """The score of each label that could be answered."""


@dataclass(frozen=True)
class Outcome:
    """What came of reading one row: its verdicts, or the error that kept it from being read."""

    row: Row
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    """For `fused`, and for each channel that the row has media or text for. Empty if it could not be read."""
    reason: str | None = None
    """Why the fused verdict has no label."""
    summary: Summary | None = None
    error: str | None = None


class Runner:
    """Puts the rows of a corpus through the product. `degrade` has the strength of each kind of degradation."""

    def __init__(
        self,
        settings: Settings,
        cropped: bool = False,
        degrade: Mapping[str, float] | None = None,
        seed: int = 0,
        bundle: Bundle | None = None,
    ) -> None:
        # Questions about sentiment and intent need the transcript. It goes no further than the outcome.
        self._settings = replace(settings, transcripts=settings.words, explain=False, realtime=False)
        self._bundle = bundle or Bundle.of(self._settings)
        self._media = _RowAnalyzer(self._settings, self._bundle, cropped, degrade, seed)

    def run(self, rows: Sequence[Row], progress: Callable[[float], None] | None = None) -> list[Outcome]:
        """`progress` is told the share of the rows that is done."""
        outcomes = []
        for row in rows:
            outcomes.append(self.read(row))
            if progress:
                progress(len(outcomes) / len(rows))
        return outcomes

    def read(self, row: Row, fold: FileSummary | None = None) -> Outcome:
        """Where a row has media, the fused verdict is that of `analyze`: a device is not given a true transcript."""
        try:
            summary, channels = self._media.summarize(row, fold or FileSummary()) if row.path else (None, [])
            heard = summary.transcript[:MAX_CHARACTERS] if row.choices and summary and summary.transcript else None
            said = self._words.read(text, row.context) if (text := row.text or heard) else None
        except InputError as error:
            return Outcome(row, error=str(error))
        found = {name: getattr(summary, name) for name in channels} | ({"words": said} if said else {})
        whole = summary or said
        verdicts = {name: _verdict(row, result) for name, result in {**found, "fused": whole}.items()}
        if row.choices and summary and said:
            verdicts["fused"] = _answered(row, summary.scores, said)
        reason = None if verdicts["fused"].labels else (whole and whole.reason) or "inexpressible"
        return Outcome(row, verdicts, reason, summary)

    @cached_property
    def _words(self) -> WordsReader:
        return WordsReader.of(self._settings, self._bundle)


class _RowAnalyzer(Analyzer):
    """Analyzes a row's media, whose sound may be a file of its own, and which may be degraded on the way."""

    def __init__(
        self, settings: Settings, bundle: Bundle, cropped: bool, degrade: Mapping[str, float] | None, seed: int
    ) -> None:
        super().__init__(settings, bundle)
        self._cropped = cropped
        self._degrade = degrade
        self._seed = seed

    def summarize(self, row: Row, fold: FileSummary) -> tuple[Summary, list[str]]:
        """Return the row's summary, and the channels that it has media for."""
        settings = self._settings
        channels: list[str] = []
        picture = settings.camera is not False
        sound = settings.mic is not False
        sources = [(row.path, picture, False), (row.audio, False, sound)] if row.audio else [(row.path, picture, sound)]
        for path, *wanted in sources:
            if not path or not any(wanted):
                continue
            with self._open_file(path, *wanted) as file:
                offered = {
                    "picture": file.has_video,
                    "sound": file.has_audio,
                    "text": file.has_audio and settings.words,
                }
                channels += [name for name, channel in CHANNELS.items() if offered[channel.medium]]
                for result in self.results(file, cropped=self._cropped):
                    fold.take(result)
        absent = "no_speech" if "face" not in channels else "no_evidence" if "voice" in channels else "no_face"
        return fold.summary(row.name, absent, settings, self._fusion_model), channels

    def _open_file(self, path: str, picture: bool, sound: bool) -> MediaFile:
        if self._degrade:
            return DegradedFile(path, picture, sound, self._degrade, self._seed, self._bundle, self._cropped)
        return MediaFile(path, picture, sound, isolated=True)


def _verdict(row: Row, result: Summary | Channel | TextReading | None) -> Verdict:
    if not result or not result.scores:
        return Verdict()
    if row.choices:
        return _answered(row, None, result) if isinstance(result, TextReading) else _answered(row, result.scores, None)
    top = result.label or max(result.scores, key=result.scores.__getitem__)
    return Verdict((result.label,) if result.label else (), top, result.scores[top], result.scores)


def _answered(row: Row, shown: Mapping[str, float] | None, said: TextReading | None) -> Verdict:
    labels, confidence = answer(row, shown, said)
    return Verdict(labels, labels[0] if labels else None, confidence, choice_scores(row, shown, said))
