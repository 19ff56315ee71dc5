"""Reads whole recordings: one summary of each, or its frames and utterances one by one."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, fields, replace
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
from edge_emotion.events import Event, Person, Reading, Status, Summary
from edge_emotion.evidence import Sighting
from edge_emotion.perception import specs
from edge_emotion.perception.face.expression import read_crop
from edge_emotion.perception.face.units import UnitsReader
from edge_emotion.pipeline.frame_results import FaceResult, FrameResult, FrameResults
from edge_emotion.pipeline.pipeline import FollowedFace, Pipeline
from edge_emotion.pipeline.recording import Recording, play
from edge_emotion.pipeline.utterance_results import UtteranceResult, UtteranceResults
from edge_emotion.pipeline.words import WordsModels
from edge_emotion.privacy.mask import masked
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import check_transcripts, load_settings
from edge_emotion.tracking.learned_fusion import FusionModel
from edge_emotion.tracking.summary import SummaryBuilder

Source = str | os.PathLike[str] | np.ndarray
MAX_PICTURE_FACES = 100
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
    results = Analyzer(_settings(config, settings)).read(path, Wanted(frames=True, units=True), cropped)
    return (row for each in results if isinstance(each, FrameResult) for row in frame_rows(_name(path), each))


def analyze_utterances(
    path: Source, *, sample_rate: int | None = None, config: str | os.PathLike[str] | None = None, **settings: Any
) -> Iterator[dict[str, Any]]:
    """The rows of `analyze --utterances`, as they are read. They hold what was said only with `transcripts`."""
    chosen = _settings(config, settings)
    results = Analyzer(chosen).read(path, Wanted(utterances=True), sample_rate=sample_rate)
    return (
        utterance_row(_name(path), each, chosen.transcripts) for each in results if isinstance(each, UtteranceResult)
    )


def _settings(config: str | os.PathLike[str] | None, given: dict[str, Any]) -> Settings:
    settings = load_settings(config, **given)
    if settings.privacy == "aggregate":
        raise SettingsError("Privacy mode aggregate gives no summary of one file. Pass privacy='local' to get one.")
    return settings


def _name(source: Source) -> str:
    return ARRAY_PATH if isinstance(source, np.ndarray) else os.fspath(source)


@dataclass(frozen=True)
class Wanted:
    """What `Analyzer.read` gives beside the events and the summary."""

    frames: bool = False
    """A `FrameResult` for every frame."""
    units: bool = False
    """The action units of every face that is read in those."""
    utterances: bool = False
    """An `UtteranceResult` for every utterance."""
    sound: bool = False
    """The recording's own sound, packet by packet."""


@dataclass(frozen=True)
class Opened:
    """What a recording holds. It is the first thing that `Analyzer.read` gives."""

    path: str
    has_video: bool
    has_audio: bool
    is_picture: bool


Result = Opened | Event | FrameResult | UtteranceResult | Sound | Summary


class Analyzer:
    """Loads the models once for many files."""

    def __init__(self, settings: Settings, bundle: Bundle | None = None) -> None:
        check_transcripts(settings)
        start_decoder()
        self._settings = settings
        self._bundle = bundle or Bundle.of(settings)
        self._words_models = WordsModels(settings, self._bundle)

    @property
    def _fusion_model(self) -> FusionModel | None:
        return specs.fusion_model(self._bundle)

    @cached_property
    def _units(self) -> UnitsReader:
        return UnitsReader(self._bundle, self._settings.threads)

    def analyze(
        self,
        path: Source,
        cropped: bool = False,
        summary_builder: SummaryBuilder | None = None,
        sample_rate: int | None = None,
    ) -> Summary:
        """The summary alone. The evidence is added to `summary_builder`, if one is given."""
        results = self.read(path, Wanted(), cropped, summary_builder, sample_rate=sample_rate)
        (summary,) = (result for result in results if isinstance(result, Summary))
        return summary

    def read(
        self,
        source: Source,
        wanted: Wanted,
        cropped: bool = False,
        summary_builder: SummaryBuilder | None = None,
        progress: Callable[[float], None] | None = None,
        sample_rate: int | None = None,
    ) -> Iterator[Result]:
        """The events and what else is `wanted`, as they come, and last the summary. Memory does not grow with length.

        `progress` is told the share of the recording that is done.
        """
        summary_builder = summary_builder or SummaryBuilder()
        warnings = {}
        people: tuple[Person, ...] = ()
        with self._open(source, sample_rate) as file:
            yield Opened(_name(source), file.has_video, file.has_audio, file.is_picture)
            if cropped and file.is_image:
                results = self._read_crop(file, summary_builder, wanted)
            else:
                results = self._play(file, summary_builder, wanted, progress)
            for result in results:
                if isinstance(result, Status):
                    warnings[result.state] = result.message
                elif isinstance(result, Reading):
                    people = result.people
                yield result
        summary = self._summary(file, summary_builder, " ".join(warnings.values()) or None)
        if cropped and file.is_image and summary.faces:
            people = (_crop_person(summary),)
        yield replace(summary, path=_name(source), people=people if file.is_picture else None)

    def _open(self, source: Source, sample_rate: int | None) -> AbstractContextManager[Recording]:
        if isinstance(source, np.ndarray):
            return nullcontext(ArrayRecording(source, sample_rate))
        if sample_rate is not None:
            raise InputError("sample_rate is for an array of sound. A file has its own, so leave it out.")
        return MediaFile(source, self._settings.camera is not False, self._settings.mic is not False, isolated=True)

    def _summary(self, file: Recording, summary_builder: SummaryBuilder, warning: str | None = None) -> Summary:
        absent = "no_speech" if not file.has_video else "no_evidence" if file.has_audio else "no_face"
        settings = self._settings
        return summary_builder.summary(
            "", absent, settings.min_confidence, warning, settings.explain, self._fusion_model
        )

    def _play(
        self,
        file: Recording,
        summary_builder: SummaryBuilder,
        wanted: Wanted = Wanted(),
        progress: Callable[[float], None] | None = None,
    ) -> Iterator[Result]:
        settings = self._settings
        if file.is_picture and settings.max_people == Settings.max_people:
            settings = replace(settings, max_people=MAX_PICTURE_FACES)
        pipeline = Pipeline(
            settings, self._bundle, summary_builder, words_models=self._words_models, action_units=wanted.units
        )
        details = _Details(pipeline, wanted, settings, self._fusion_model)
        for events in play(file, pipeline, watch=details.take_packet):
            yield from details.with_events(events)
            if progress and file.duration:
                progress(min(pipeline.time / file.duration, 1.0))
        yield from details.with_events(pipeline.flush())
        yield from details.finish()

    def _read_crop(
        self,
        file: Recording,
        summary_builder: SummaryBuilder,
        wanted: Wanted = Wanted(),
    ) -> Iterator[Result]:
        for number, frame in enumerate(packet for packet in file if isinstance(packet, Frame)):
            grey = masked(rotated(frame.grey(), self._settings.rotate), self._settings.mask)
            summary_builder.frames += 1
            faces: tuple[FaceResult, ...] = ()
            if evidence := read_crop(self._bundle.model(specs.EXPRESSION), grey):
                units = self._units.measure(grey, None, evidence) if self._settings.explain else None
                summary_builder.see(0.0, [Sighting(WHOLE_PICTURE, 0.0, evidence, units)])
                if wanted.frames:
                    units = self._units.measure(grey, None, replace(evidence, quality=1.0)) if wanted.units else None
                    person = _crop_person(self._summary(file, summary_builder))
                    faces = (FaceResult(person, Sighting(WHOLE_PICTURE, 0.0, evidence, units)),)
            if wanted.frames:
                yield FrameResult(frame, number, faces)
        if file.damage:
            yield Status(0.0, "input", "damaged", file.damage)


def _crop_person(summary: Summary) -> Person:
    """A face crop goes through no tracker, so its one person is made from its summary."""
    shared = {each.name: getattr(summary, each.name) for each in fields(Person) if hasattr(summary, each.name)}
    return Person(id="p1", box=WHOLE_PICTURE, speaking=False, **shared)


class _Details:
    """Connects a pipeline to the collectors of frames and utterances, as far as those are wanted."""

    def __init__(
        self,
        pipeline: Pipeline,
        wanted: Wanted,
        settings: Settings,
        fusion_model: FusionModel | None,
    ) -> None:
        self._frames = FrameResults() if wanted.frames else None
        self._utterances = UtteranceResults(settings, fusion_model) if wanted.utterances else None
        self._collectors = [each for each in (self._frames, self._utterances) if each]
        self._keeps_sound = wanted.sound
        self._sounds: list[Sound] = []
        if self._collectors:
            pipeline.watch_faces(self._take_faces)
        if self._utterances:
            pipeline.watch_speech(self._utterances.take_speech)
            pipeline.watch_utterances(self._utterances.take_words)

    def take_packet(self, packet: Frame | Sound) -> None:
        if isinstance(packet, Frame):
            if self._frames:
                self._frames.add_frame(packet)
            return
        if self._utterances:
            self._utterances.add_sound(packet)
        if self._keeps_sound:
            self._sounds.append(packet)

    def _take_faces(self, time: float, faces: list[FollowedFace]) -> None:
        if self._frames:
            self._frames.take_faces(faces)
        if self._utterances:
            self._utterances.take_faces(time, faces)

    def with_events(self, events: list[Event]) -> Iterator[Result]:
        """The events, and the results that their readings complete."""
        while self._sounds:
            yield self._sounds.pop(0)
        for event in events:
            yield event
            if isinstance(event, Reading):
                for collector in self._collectors:
                    yield from collector.take_reading(event)

    def finish(self) -> Iterator[Result]:
        for collector in self._collectors:
            yield from collector.finish()
