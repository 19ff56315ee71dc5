"""The figures in the model card. Each function yields (measure, value) for one kind of data."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from edge_emotion.api.analysis import Analyzer
from edge_emotion.api.recognizer import Recognizer
from edge_emotion.api.streaming import Stream
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.evaluation.corpora.corpus import Selection, read_corpus
from edge_emotion.evaluation.evaluating import evaluate_corpus
from edge_emotion.events import LABELS, Change, Enter, Event, Reading
from edge_emotion.pipeline.loop import Loop
from edge_emotion.settings import Settings
from tools.common.workspace import Row, Workspace, read_grey
from tools.scoring.corpora import Results
from tools.voice.clips import rows_with_held_out

Figures = Iterator[tuple[str, str]]


def share(hits: "np.ndarray | list[bool]") -> str:
    return f"{100 * np.mean(hits):.1f}% ({np.sum(hits)} of {len(hits)})"


def evaluated(
    space: Workspace, settings: Settings, manifest: str, selection: Selection, by: Sequence[str] = ()
) -> dict[str, Any]:
    """What `edge-emotion evaluate` prints for these rows."""
    corpus = read_corpus([space.data / manifest], selection)
    return evaluate_corpus(corpus, settings, cropped="ferplus" in manifest, by=by)[0]


def headline(figures: Mapping[str, Any]) -> str:
    """One line of `evaluate`'s figures. An abstention counts as wrong."""
    low, high = (100 * end for end in figures["intervals"]["uar"])
    line = f"accuracy {100 * figures['war']:.1f}, mean recall {100 * figures['uar']:.1f} ({low:.0f} to {high:.0f})"
    line += f"; {figures['n']} rows, {100 * figures['coverage']:.0f}% labelled"
    error = figures.get("calibration_error")
    return line if error is None else f"{line}; calibration error {error:.3f}"


def _events(settings: Settings, path: str) -> list[Event]:
    with Stream(Loop(replace(settings, input=path))) as events:
        return list(events)


def _readings(settings: Settings, rows: list[Row]) -> list[Reading]:
    return [event for row in rows for event in _events(settings, row["path"]) if isinstance(event, Reading)]


def crops(space: Workspace, settings: Settings, split: str) -> Figures:
    yield "FER+", headline(evaluated(space, settings, "faces/ferplus.csv", Selection(split)))


def portraits(space: Workspace, settings: Settings, split: str) -> Figures:
    results = Results.of(Analyzer(settings), space.rows("faces/portraits.csv", split))
    yield "portraits, face found", share([summary.faces > 0 for summary in results.summaries])
    plain = results.where("label", "happy", "neutral")
    yield "portraits, happy or neutral, top score right", share(plain.top == plain.truth)
    yield "portraits, all labels, top score right", share(results.top == results.truth)


def everyday(space: Workspace, settings: Settings, split: str) -> Figures:
    """Neither has a true label to go by, but few who talk on video are surprised, and few neutral portraits sad."""
    frames = [row for row in space.rows("scenes/images.csv", split) if "video_frames" in row["path"]]
    talking = Results.of(Analyzer(settings), frames).labels
    yield "frames of people talking, labelled surprise", share(talking == LABELS.index("surprise"))
    resting = Results.of(Analyzer(settings), space.rows("faces/portraits.csv", split)).where("label", "neutral").labels
    yield "neutral portraits labelled sad", share(resting == LABELS.index("sad"))


def rooms(space: Workspace, settings: Settings, split: str) -> Figures:
    rows = [row for row in space.rows("scenes/images.csv", split) if row["truth"] == "no_faces"]
    results = Results.of(Analyzer(settings), rows)
    yield "empty rooms labelled", share(results.labels >= 0)
    yield "empty rooms with a face found", share(results.top >= 0)


def noise(space: Workspace, settings: Settings, split: str) -> Figures:
    rows = rows_with_held_out(space, "voices/noise.csv", split)
    yield "noise readings labelled", share([any(each.label for each in r.people) for r in _readings(settings, rows)])
    yield "noise files labelled", share(Results.of(Analyzer(settings), rows).labels >= 0)


def _repeated(settings: Settings, frames: list[np.ndarray], seconds: float) -> list[Event]:
    """Play frames forwards and backwards, so that there is no jump."""
    recognizer, there_and_back = Recognizer(models=settings.models, backend=settings.backend), frames + frames[::-1]
    for index in range(round(30 * seconds)):
        recognizer.push_frame(there_and_back[index % len(there_and_back)], index / 30)
    return recognizer.poll()


def steadiness(space: Workspace, settings: Settings, split: str) -> Figures:
    """Scripted from real pictures: a calm clip for a minute, and a cut from a neutral portrait to a happy one."""
    changes = []
    for path in sorted((space.data / "clips/webcam").glob("*.mkv")):
        with MediaFile(path, sound=False) as file:
            frames = [packet.grey() for packet in file if isinstance(packet, Frame)]
        changes.append(sum(isinstance(event, Change) for event in _repeated(settings, frames, 60)))
    yield "label changes in a minute of each calm clip", str(changes)
    results, delays = Results.of(Analyzer(settings), space.rows("faces/portraits.csv", split)), []
    read_right = [row for row, right in zip(results.rows, results.labels == results.truth, strict=True) if right]
    faces = ([read_grey(row["path"]) for row in read_right if row["label"] == label] for label in ("neutral", "happy"))
    for before, after in zip(*faces, strict=False):
        events = _repeated(settings, [before] * 60 + [after] * 90, 5)
        shown = [each.time for each in events if isinstance(each, Change | Enter) and each.label == "happy"]
        delays.append(min(shown, default=np.inf) - 2)
    yield "a change shows within 1 s", f"{share(np.array(delays) <= 1.001)}; the median is {np.median(delays):.1f} s"


def clips(space: Workspace, settings: Settings, split: str) -> Figures:
    """These have no split: all are for checking."""
    for row in space.rows("clips/cremad.csv"):
        summary = Analyzer(settings).analyze(row["path"])
        people = [person for reading in _readings(settings, [row]) for person in reading.people]
        both = sum(bool(person.face and person.voice) for person in people)
        face, voice = (channel and channel.label for channel in (summary.face, summary.voice))
        ids = len({each.id for each in people})
        found = f"{summary.label} (face {face}, voice {voice}); {ids} id, {both} readings with both"
        yield f"CREMA-D, acted {row['label']}", found
    for path in sorted((space.data / "clips/webcam").glob("*.m*")):
        events = _events(settings, str(path))
        counts, readings = Counter(map(type, events)), [event for event in events if isinstance(event, Reading)]
        seconds, most = sum(len(each.people) for each in readings) / 10, max(len(each.people) for each in readings)
        yield path.name, f"{counts[Enter]} ids, {most} at once; {counts[Change]} changes in {seconds:.0f} s of faces"
