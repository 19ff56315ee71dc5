"""The rows of the two tables of a recording: one for each face in each frame, and one for each utterance."""

from collections.abc import Iterator
from typing import Any

from edge_emotion.channels import CHANNELS
from edge_emotion.events import LABELS, Person, Utterance
from edge_emotion.evidence import UNITS
from edge_emotion.results import FrameResult
from edge_emotion.tracking.attention import head_of

Row = dict[str, Any]

_EMOTION = ("label", *LABELS, "valence", "arousal")
_CHANNEL_LABELS = tuple(f"{name}_label" for name in CHANNELS)
_BOX = ("x", "y", "width", "height")
_POSE = ("yaw", "pitch", "roll")
_OWN_SCORES = tuple(f"face_{label}" for label in LABELS)
FRAME_COLUMNS = (
    *("path", "time", "frame", "id"),
    *_EMOTION,
    *_BOX,
    *_POSE,
    *UNITS,
    *_CHANNEL_LABELS,
    *("speaking", "facing", "face_quality"),
    *_OWN_SCORES,
)


def utterance_columns(transcripts: bool) -> tuple[str, ...]:
    return ("path", "start", "end", "id", *_EMOTION, *_CHANNEL_LABELS, *(["text"] if transcripts else []))


def frame_rows(path: str, result: FrameResult) -> Iterator[Row]:
    """A row for each face whose expression was read in this frame."""
    for face in result.faces or ():
        person = face.person
        sighting = face.sighting
        if sighting.expression is None or face.units is None:
            continue
        head = head_of(sighting.head) if sighting.head else None
        row = {
            "path": path,
            "time": round(result.time, 3),
            "frame": result.number,
            "id": person.id,
            **_emotion(person),
            **_rounded(_BOX, sighting.box, 4),
            **{name: getattr(head, name, None) for name in _POSE},
            **_rounded(tuple(UNITS), face.units, 3),
            "speaking": person.speaking,
            "facing": person.facing,
            "face_quality": round(float(sighting.expression.quality), 3),
            **_rounded(_OWN_SCORES, sighting.expression.scores, 4),
        }
        yield {column: row[column] for column in FRAME_COLUMNS}


def utterance_row(path: str, result: Utterance, transcripts: bool) -> Row:
    row = {"path": path, "start": result.start, "end": result.end, "id": result.id, **_emotion(result)}
    row["text"] = result.text
    return {column: row[column] for column in utterance_columns(transcripts)}


def _emotion(result: Person | Utterance) -> Row:
    channels = {name: getattr(result, name) for name in CHANNELS}
    return {
        "label": result.label,
        **(result.scores or dict.fromkeys(LABELS)),
        "valence": result.valence,
        "arousal": result.arousal,
        **{f"{name}_label": channel.label if channel else None for name, channel in channels.items()},
    }


def _rounded(names: tuple[str, ...], values: Any, digits: int) -> Row:
    return {name: round(float(value), digits) for name, value in zip(names, values, strict=True)}
