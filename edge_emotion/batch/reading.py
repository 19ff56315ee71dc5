"""Reads one recording into the content of each of its output files."""

from collections.abc import Collection
from dataclasses import dataclass, field

from edge_emotion.api.analysis import Analyzer, Wanted
from edge_emotion.errors import InputError
from edge_emotion.events import Failure, Reading, Summary
from edge_emotion.outputs import kinds
from edge_emotion.outputs.exports import formats
from edge_emotion.outputs.exports.tiers import Tiers
from edge_emotion.outputs.merr import merr_json
from edge_emotion.outputs.plot import Timelines, draw
from edge_emotion.outputs.saving import encoded
from edge_emotion.outputs.tables import FrameTable, UtteranceTable
from edge_emotion.settings import Settings
from edge_emotion.tracking.summary import FileSummary

FRAMES = ".frames.csv"
UTTERANCES = ".utterances.csv"
PLOT = ".png"
MERR = ".merr.json"
EXPORTS = {"merr": MERR, "elan": ".eaf", "textgrid": ".TextGrid", "rttm": ".rttm"}
"""Each output is known by the ending of its file."""
ENDINGS = (FRAMES, UTTERANCES, PLOT, *EXPORTS.values())
_TIER_FORMATS = {".eaf": formats.elan, ".TextGrid": formats.textgrid, ".rttm": formats.rttm}


@dataclass(frozen=True)
class FileResults:
    outcome: Summary | Failure
    contents: dict[str, bytes] = field(default_factory=dict)
    """By ending."""


class RecordingReader:
    """Loads the models once, for many recordings."""

    def __init__(self, settings: Settings, cropped: bool) -> None:
        self._analyzer = Analyzer(settings)
        self._transcripts = settings.transcripts
        self._cropped = cropped

    def read(self, path: str, endings: Collection[str]) -> FileResults:
        frames: list[str] = []
        utterances: list[str] = []
        tiers = Tiers()
        timelines = Timelines()
        fold = FileSummary()
        consumers = [
            FrameTable(frames.append).take,
            UtteranceTable(utterances.append, self._transcripts).take,
            tiers.take,
        ]
        try:
            for result in self._analyzer.read(path, Wanted(units=FRAMES in endings), self._cropped, fold):
                for take in consumers:
                    take(result)
                if isinstance(result, Reading) and PLOT in endings:
                    timelines.take(result)
        except InputError as error:
            return FileResults(Failure(path, str(error)))
        assert isinstance(result, Summary)
        contents = {FRAMES: encoded("".join(frames)), UTTERANCES: encoded("".join(utterances))}
        contents |= {
            ending: encoded(write(tiers, path)) for ending, write in _TIER_FORMATS.items() if ending in endings
        }
        if PLOT in endings:
            timelines.end_file(result)
            contents[PLOT] = kinds.stamped_png(draw(timelines), kinds.PLOT)
        if MERR in endings:
            contents[MERR] = merr_json(result, fold.main.movement.peak)
        return FileResults(result, {ending: contents[ending] for ending in endings})
