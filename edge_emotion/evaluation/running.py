"""Put each row through the product, and keep what every channel said of it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property

from edge_emotion.api.analysis import Analyzer
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.channels import CHANNELS
from edge_emotion.errors import InputError
from edge_emotion.evaluation.answers import answer, choice_scores
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.degradation.backgrounds import Backgrounds
from edge_emotion.evaluation.degradation.media import DegradedFile
from edge_emotion.evaluation.live import FUSED, LiveRecord
from edge_emotion.evaluation.paired import PairedRecording
from edge_emotion.events import LABELS, Channel, Summary, TextReading
from edge_emotion.perception.words.reader import MAX_CHARACTERS, WordsReader
from edge_emotion.pipeline.recording import Recording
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
    live: LiveRecord | None = None
    """What the stream showed, if that is what the verdicts are of."""


class Runner:
    """Puts the rows of a corpus through the product. `degrade` has the strength of each kind of degradation.

    With `live`, a verdict is the label that the stream showed for longest, and not that of the summary.
    """

    def __init__(
        self,
        settings: Settings,
        cropped: bool = False,
        degrade: Mapping[str, float] | None = None,
        seed: int = 0,
        bundle: Bundle | None = None,
        backgrounds: Backgrounds | None = None,
        live: bool = False,
    ) -> None:
        # Questions about sentiment and intent need the transcript. It goes no further than the outcome.
        self._settings = replace(settings, transcripts=settings.words, explain=False, realtime=False)
        self._bundle = bundle or Bundle.of(self._settings)
        self._media = _RowAnalyzer(self._settings, self._bundle, cropped, degrade, seed, backgrounds)
        self._live = live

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
        record = LiveRecord() if self._live and row.path else None
        try:
            summary, channels = self._media.summarize(row, fold or FileSummary(), record) if row.path else (None, [])
            heard = summary.transcript[:MAX_CHARACTERS] if row.choices and summary and summary.transcript else None
            said = self._words.read(text, row.context) if (text := row.text or heard) else None
        except InputError as error:
            return Outcome(row, error=str(error))
        if record and summary:
            return _live_outcome(row, record, summary, channels)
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
        self,
        settings: Settings,
        bundle: Bundle,
        cropped: bool,
        degrade: Mapping[str, float] | None,
        seed: int,
        backgrounds: Backgrounds | None,
    ) -> None:
        super().__init__(settings, bundle)
        self._cropped = cropped
        self._degrade = degrade
        self._seed = seed
        self._backgrounds = backgrounds

    def summarize(self, row: Row, fold: FileSummary, record: LiveRecord | None) -> tuple[Summary, list[str]]:
        """Return the row's summary, and the channels that it has media for. `record` takes the stream's events."""
        with ExitStack() as stack:
            files = self._open_row(row, stack)
            fold.one_person = len(files) == 2
            if record and len(files) == 2:
                files = [PairedRecording(*files)]
            for result in (each for file in files for each in self.results(file, cropped=self._cropped)):
                fold.take(result)
                if record:
                    record.take(result)
        has_sound = any(file.has_audio for file in files)
        offered = {
            "picture": any(file.has_video for file in files),
            "sound": has_sound,
            "text": has_sound and self._settings.words,
        }
        channels = [name for name, channel in CHANNELS.items() if offered[channel.medium]]
        absent = "no_speech" if "face" not in channels else "no_evidence" if "voice" in channels else "no_face"
        return fold.summary(row.name, absent, self._settings, self._fusion_model), channels

    def _open_row(self, row: Row, stack: ExitStack) -> list[Recording]:
        """The row's file, and then its separate sound if it has one."""
        picture = self._settings.camera is not False
        sound = self._settings.mic is not False
        sources = [(row.path, picture, False), (row.audio, False, sound)] if row.audio else [(row.path, picture, sound)]
        return [
            stack.enter_context(self._open_file(row, path, *wanted))
            for path, *wanted in sources
            if path and any(wanted)
        ]

    def _open_file(self, row: Row, path: str, picture: bool, sound: bool) -> MediaFile:
        if not self._degrade:
            return MediaFile(path, picture, sound, isolated=True)
        added = self._backgrounds.for_row(row) if self._backgrounds and sound else None
        return DegradedFile(path, picture, sound, self._degrade, self._seed, self._bundle, self._cropped, added)


def _live_outcome(row: Row, record: LiveRecord, summary: Summary, channels: Sequence[str]) -> Outcome:
    """A label's score is its share of the time for which there was a label."""
    verdicts = {}
    for name in (*channels, FUSED):
        shares = record.shares(name)
        longest = next(iter(shares), None)
        scores = {label: shares.get(label, 0.0) for label in LABELS}
        verdicts[name] = Verdict((longest,), longest, None, scores) if longest else Verdict()
    reason = None if verdicts[FUSED].labels else record.reason() or summary.reason or "uncertain"
    return Outcome(row, verdicts, reason, summary, live=record)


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
