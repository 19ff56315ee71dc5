"""One summary for a whole file."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from edge_emotion.capture.conditioning import rotated
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.errors import SettingsError
from edge_emotion.events import Event, Reading, Status, Summary
from edge_emotion.evidence import Sighting
from edge_emotion.perception import specs
from edge_emotion.perception.face.expression import read_crop
from edge_emotion.perception.face.units import UnitsReader
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.pipeline.recording import play
from edge_emotion.pipeline.words import WordsModels
from edge_emotion.privacy.mask import masked
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import check_transcripts, load_settings
from edge_emotion.tracking.summary import SummaryBuilder


def analyze(
    path: str | os.PathLike[str],
    *,
    cropped: bool = False,
    config: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Summary:
    """Summarize a video, audio file or picture. `cropped` says that a picture is already a face crop.

    Raises `InputError` if nothing in the file can be read.
    """
    chosen = load_settings(config, **settings)
    if chosen.privacy == "aggregate":
        raise SettingsError("Privacy mode aggregate gives no summary of one file. Pass privacy='local' to get one.")
    return Analyzer(chosen).analyze(path, cropped)


class Analyzer:
    """Loads the models once for many files."""

    def __init__(self, settings: Settings, bundle: Bundle | None = None) -> None:
        check_transcripts(settings)
        self._settings = settings
        self._bundle = bundle or Bundle.of(settings)
        self._words_models = WordsModels(settings, self._bundle)
        self._units = UnitsReader(self._bundle, settings.threads) if settings.explain else None

    def analyze(
        self,
        path: str | os.PathLike[str],
        cropped: bool = False,
        progress: Callable[[float], None] | None = None,
        summary_builder: SummaryBuilder | None = None,
        watch: Callable[[Reading], None] | None = None,
    ) -> Summary:
        """`progress` is told the share of the file that is done, and `watch` sees each reading.

        The evidence is added to `summary_builder`, if one is given.
        """
        settings, summary_builder, warnings = self._settings, summary_builder or SummaryBuilder(), {}
        with MediaFile(path, settings.camera is not False, settings.mic is not False) as file:
            for event in (
                self._read_crop(file, summary_builder)
                if cropped and file.is_picture
                else self._play(file, summary_builder, progress)
            ):
                if isinstance(event, Status):
                    warnings[event.state] = event.message
                elif isinstance(event, Reading) and watch:
                    watch(event)
            absent = "no_speech" if not file.has_video else "no_evidence" if file.has_audio else "no_face"
        warning = " ".join(warnings.values()) or None
        return summary_builder.summary(os.fspath(path), absent, settings.min_confidence, warning, settings.explain)

    def _play(
        self, file: MediaFile, summary_builder: SummaryBuilder, progress: Callable[[float], None] | None = None
    ) -> Iterator[Event]:
        pipeline = Pipeline(self._settings, self._bundle, summary_builder, words_models=self._words_models)
        for events in play(file, pipeline):
            yield from events
            if progress and file.duration:
                progress(min(pipeline.time / file.duration, 1.0))
        yield from pipeline.flush()

    def _read_crop(self, file: MediaFile, summary_builder: SummaryBuilder) -> list[Event]:
        for packet in file:
            if isinstance(packet, Frame):
                grey, summary_builder.frames = (
                    masked(rotated(packet.grey(), self._settings.rotate), self._settings.mask),
                    summary_builder.frames + 1,
                )
                if evidence := read_crop(self._bundle.model(specs.EXPRESSION), grey):
                    units = self._units.measure(grey, None, evidence) if self._units else None
                    summary_builder.see(0.0, [Sighting((0.0, 0.0, 1.0, 1.0), 0.0, evidence, units)])
        return []
