"""The figures of the live stream, on the scenes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mean, median

from edge_emotion.api.analysis import Analyzer
from edge_emotion.evaluation.live import LiveRecord, live_figures
from edge_emotion.pipeline.recording import Recording
from edge_emotion.settings import Settings
from tools.common.workspace import Workspace
from tools.scoring.figures import Figures, share
from tools.scoring.scenes import Scene, SceneRecording, Stretch, empty_place, place_of, scenes_of

UPSET_SECONDS = 6.0
"""An angry speaker should become upset within this of the start of their first angry clip."""
NEW_CORPORA = ("aesdd", "javanese")
"""Nothing was trained on these."""


@dataclass(frozen=True)
class Played:
    """A scene, and what the stream showed of it."""

    scene: Scene
    stretches: list[Stretch]
    record: LiveRecord


def record_of(analyzer: Analyzer, recording: Recording) -> LiveRecord:
    record = LiveRecord()
    for result in analyzer.results(recording):
        record.take(result)
    return record


def play_scene(analyzer: Analyzer, scene: Scene, recording: SceneRecording) -> Played:
    return Played(scene, recording.stretches, record_of(analyzer, recording))


def of_kind(played: Iterable[Played], kind: str, *corpora: str) -> list[Played]:
    return [each for each in played if each.scene.kind == kind and (not corpora or each.scene.corpus in corpora)]


def labelled_parts(played: Iterable[Played]) -> list[tuple[str, LiveRecord]]:
    return [(part.label, each.record.between(part.start, part.end)) for each in played for part in each.stretches]


def recall_by_longest(played: Iterable[Played]) -> float:
    """The mean recall of the label that was shown for longest in each stretch, as `evaluate --live` gives it."""
    hits: dict[str, list[bool]] = {}
    for truth, record in labelled_parts(played):
        hits.setdefault(truth, []).append(next(iter(record.shares()), None) == truth)
    return mean(mean(each) for each in hits.values())


def upset_in_time(played: Iterable[Played]) -> list[bool]:
    """For each scene of anger, whether the speaker became upset soon after it began, and not before."""
    return [0 <= min(each.record.upsets, default=-1) - each.stretches[-1].start <= UPSET_SECONDS for each in played]


def ever_upset(played: Iterable[Played]) -> list[bool]:
    return [bool(each.record.upsets) for each in played]


def _calm(played: Sequence[Played]) -> str:
    figures = live_figures(labelled_parts(played))
    return (
        f"negative {100 * figures['calm_shown_negative']:.1f}%, neutral {100 * figures['calm_shown_neutral']:.1f}%,"
        f" {figures['changes_per_minute']:.1f} changes a minute, {figures['false_upsets']} upset"
        f" in {figures['minutes']:.1f} min"
    )


def _acted(played: Sequence[Played]) -> str:
    parts = labelled_parts(played)
    figures = live_figures(parts)
    waits = [record.seconds_until(truth) for truth, record in parts if truth != "neutral" and truth in record.shares()]
    return (
        f"mean recall {100 * recall_by_longest(played):.1f} by the label shown longest,"
        f" {100 * figures['recall_by_time']:.1f} by time; an emotion that shows does so after"
        f" {median(waits or [float('nan')]):.1f} s; {len(parts)} stretches"
    )


def figures_of(played: Sequence[Played]) -> Figures:
    for kind in ("talk", "reading", "calm video"):
        yield kind, _calm(of_kind(played, kind))
    yield "acted voices", _acted(of_kind(played, "voice"))
    for corpus in ("javanese", "ravdess"):
        yield f"{corpus} video", _acted(of_kind(played, "video", corpus))
    angry = of_kind(played, "anger")
    for name, is_new in (("new corpora", True), ("other corpora", False)):
        chosen = [each for each in angry if (each.scene.corpus in NEW_CORPORA) == is_new]
        yield f"upset within {UPSET_SECONDS:g} s, {name}", share(upset_in_time(chosen))
        yield f"upset at all, {name}", share(ever_upset(chosen))


def live(space: Workspace, settings: Settings, split: str) -> Figures:
    """Each scene is played to a new stream, once as recorded and once in a busy room."""
    analyzer = Analyzer(settings)
    place = place_of(space, split)
    for room, sound in (("quiet", None), ("busy", place)):
        played = [play_scene(analyzer, scene, SceneRecording(scene, sound)) for scene in scenes_of(space, split)]
        for measure, value in figures_of(played):
            yield f"{room}, {measure}", value
    yield "people who enter in ten minutes of an empty place", str(len(record_of(analyzer, empty_place(place)).entries))
