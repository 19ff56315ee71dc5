"""Reads whole recordings: one summary of each, or its frames and utterances one by one."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from edge_emotion.api.arrays import ARRAY_PATH, ArrayRecording
from edge_emotion.api.rows import frame_rows, utterance_row
from edge_emotion.capture.conditioning import rotated
from edge_emotion.capture.files.isolation import start_decoder
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame, Sound
from edge_emotion.errors import InputError, SettingsError
from edge_emotion.events import Person, Reading, Status, Summary
from edge_emotion.evidence import Sighting
from edge_emotion.perception import specs
from edge_emotion.perception.face.expression import read_crop
from edge_emotion.perception.face.units import UnitsReader
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.pipeline.recording import Recording, play
from edge_emotion.pipeline.words import WordsModels
from edge_emotion.privacy.mask import masked
from edge_emotion.results import FaceResult, FrameResult, PipelineResult, TurnResult
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import check_transcripts, load_settings
from edge_emotion.tracking.learned_fusion import FusionModel
from edge_emotion.tracking.summary import FileSummary, PersonSummary

Source = str | os.PathLike[str] | np.ndarray
MAX_PICTURE_FACES = 500
"""A still picture need not keep up with anything, so it may have more faces than a stream follows."""
WHOLE_PICTURE = (0.0, 0.0, 1.0, 1.0)


def analyze(
    path: Source,
    *,
    cropped: bool = False,
    sample_rate: int | None = None,
    config: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Summary:
    """Summarize a video, audio file or picture. `cropped` says that a picture is already a face crop.

    In place of a path it takes an array: a picture in BGR order, or sound with its `sample_rate`.
    Raises `InputError` if nothing in it can be read.
    """
    return Analyzer(_settings(config, settings)).analyze(path, cropped, sample_rate=sample_rate)


def analyze_frames(
    path: Source, *, cropped: bool = False, config: str | os.PathLike[str] | None = None, **settings: Any
) -> Iterator[dict[str, Any]]:
    """The rows of `analyze --table`, as they are read: one for each face in each frame that is read.

    `pandas.DataFrame(analyze_frames("clip.mp4", profile="accurate"))` makes a table of them.
    """
    results = Analyzer(_settings(config, settings)).read(path, Wanted(units=True), cropped)
    return (row for each in results if isinstance(each, FrameResult) for row in frame_rows(_name(path), each))


def analyze_utterances(
    path: Source, *, sample_rate: int | None = None, config: str | os.PathLike[str] | None = None, **settings: Any
) -> Iterator[dict[str, Any]]:
    """The rows of `analyze --utterances`, as they are read. They hold what was said only with `transcripts`."""
    chosen = _settings(config, settings)
    results = Analyzer(chosen).read(path, Wanted(), sample_rate=sample_rate)
    return (utterance_row(_name(path), each, chosen.transcripts) for each in results if isinstance(each, TurnResult))


def _settings(config: str | os.PathLike[str] | None, given: dict[str, Any]) -> Settings:
    settings = load_settings(config, **given)
    if settings.privacy == "aggregate":
        raise SettingsError("Privacy mode aggregate gives no summary of one file. Pass privacy='local' to get one.")
    return settings


def _name(source: Source) -> str:
    return ARRAY_PATH if isinstance(source, np.ndarray) else os.fspath(source)


@dataclass(frozen=True)
class Wanted:
    """What `Analyzer.read` gives only when asked, as it costs work."""

    units: bool = False
    """The action units of every face that is read."""
    media: bool = False
    """The recording's own packets, for a marked copy. Each `Frame` comes before its `FrameResult`."""


@dataclass(frozen=True)
class Opened:
    """What a recording holds. It is the first thing that `Analyzer.read` gives."""

    path: str
    has_video: bool
    has_audio: bool
    is_picture: bool


Result = Opened | PipelineResult | Frame | Sound | Summary


class Analyzer:
    """Loads the models once for many files."""

    def __init__(self, settings: Settings, bundle: Bundle | None = None) -> None:
        check_transcripts(settings)
        start_decoder()
        # Privacy mode aggregate pools whole files here. Its callers put each summary into a bucket, and show no other.
        privacy = "local" if settings.privacy == "aggregate" else settings.privacy
        self._settings = replace(settings, realtime=False, privacy=privacy)
        self._bundle = bundle or Bundle.of(settings)
        self._words_models = WordsModels(settings, self._bundle)

    @property
    def _fusion_model(self) -> FusionModel | None:
        return specs.fusion_model(self._bundle)

    @cached_property
    def _units(self) -> UnitsReader:
        return UnitsReader(self._bundle, self._settings.threads)

    def analyze(
        self, path: Source, cropped: bool = False, fold: FileSummary | None = None, sample_rate: int | None = None
    ) -> Summary:
        """The summary alone. The results are added to `fold`, if one is given."""
        results = self.read(path, Wanted(), cropped, fold, sample_rate=sample_rate)
        (summary,) = (result for result in results if isinstance(result, Summary))
        return summary

    def read(
        self,
        source: Source,
        wanted: Wanted,
        cropped: bool = False,
        fold: FileSummary | None = None,
        progress: Callable[[float], None] | None = None,
        sample_rate: int | None = None,
    ) -> Iterator[Result]:
        """The results as they come, and last their summary. Memory does not grow with length.

        `progress` is told the share of the recording that is done.
        """
        fold = fold or FileSummary()
        with self._open(source, sample_rate) as file:
            yield Opened(_name(source), file.has_video, file.has_audio, file.is_picture)
            for result in self.results(file, wanted, cropped):
                fold.take(result)
                yield result
                if progress and file.duration and isinstance(result, Reading):
                    progress(min(result.time / file.duration, 1.0))
        absent = "no_speech" if not file.has_video else "no_evidence" if file.has_audio else "no_face"
        summary = fold.summary(_name(source), absent, self._settings, self._fusion_model)
        if file.is_picture:
            yield replace(summary, people=fold.last_people)
        else:
            yield replace(summary, participants=fold.participants(self._settings, self._fusion_model))

    def results(self, file: Recording, wanted: Wanted = Wanted(), cropped: bool = False) -> Iterator[Result]:
        """The results of a recording that is open already."""
        return self._read_crops(file, wanted) if cropped and file.is_image else self._play(file, wanted)

    def _open(self, source: Source, sample_rate: int | None) -> AbstractContextManager[Recording]:
        if isinstance(source, np.ndarray):
            return nullcontext(ArrayRecording(source, sample_rate))
        if sample_rate is not None:
            raise InputError("sample_rate is for an array of sound. A file has its own, so leave it out.")
        return MediaFile(source, self._settings.camera is not False, self._settings.mic is not False, isolated=True)

    def _play(self, file: Recording, wanted: Wanted) -> Iterator[Result]:
        settings = self._settings
        if file.is_picture and settings.max_people == Settings.max_people:
            settings = replace(settings, max_people=MAX_PICTURE_FACES)
        pipeline = Pipeline(
            settings,
            self._bundle,
            words_models=self._words_models,
            action_units=wanted.units,
            still=file.is_picture,
            edited=isinstance(file, MediaFile),
        )
        packets: list[Frame | Sound] = []
        for results in play(file, pipeline, on_packet=packets.append if wanted.media else None):
            yield from packets
            packets.clear()
            yield from results
        yield from pipeline.flush()

    def _read_crops(self, file: Recording, wanted: Wanted) -> Iterator[Result]:
        for number, frame in enumerate(packet for packet in file if isinstance(packet, Frame)):
            if wanted.media:
                yield frame
            face = self._read_crop(masked(rotated(frame.grey(), self._settings.rotate), self._settings.mask), wanted)
            faces = (face,) if face else ()
            yield FrameResult(frame.time, number, faces, samples=faces)
        if file.damage:
            yield Status(0.0, "input", "damaged", file.damage)

    def _read_crop(self, grey: np.ndarray, wanted: Wanted) -> FaceResult | None:
        """A face crop goes through no tracker, so its one person is made from its own evidence."""
        settings = self._settings
        evidence = read_crop(self._bundle.model(specs.EXPRESSION), grey)
        if evidence is None:
            return None
        cue_units = self._units.measure(grey, None, evidence) if settings.explain else None
        sighting = Sighting(WHOLE_PICTURE, 0.0, evidence, cue_units)
        alone = PersonSummary()
        alone.see(0, sighting)
        fields = alone.fields("no_face", settings.min_confidence, self._fusion_model, settings.explain)
        units = self._units.measure(grey, None, replace(evidence, quality=1.0)) if wanted.units else None
        return FaceResult(Person(id="p1", box=WHOLE_PICTURE, speaking=False, **fields), sighting, units)
