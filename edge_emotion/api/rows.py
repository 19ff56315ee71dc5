"""The rows of the two tables of a recording: one for each face in each frame, and one for each utterance."""

from collections.abc import Iterator
from typing import Any

from edge_emotion.channels import CHANNELS
from edge_emotion.events import LABELS, Person, Utterance
from edge_emotion.evidence import UNITS
from edge_emotion.results import FaceResult, FrameResult, TurnResult
from edge_emotion.tracking.attention import head_of

Row = dict[str, Any]

_EMOTION = ("label", *LABELS, "valence", "arousal")
_CHANNEL_LABELS = tuple(f"{name}_label" for name in CHANNELS)
_BOX = ("x", "y", "width", "height")
_POSE = ("yaw", "pitch", "roll")
_OWN_SCORES = tuple(f"face_{label}" for label in LABELS)
_VOICE = (*(f"voice_{label}" for label in LABELS), "pitch_hz")
FRAME_COLUMNS = (
    *("path", "time", "frame", "id"),
    *_EMOTION,
    *_BOX,
    *_POSE,
    *UNITS,
    *_CHANNEL_LABELS,
    *("speaking", "facing", "face_quality"),
    *_OWN_SCORES,
    *_VOICE,
)


def utterance_columns(transcripts: bool) -> tuple[str, ...]:
    return ("path", "start", "end", "id", *_EMOTION, *_CHANNEL_LABELS, *(["text"] if transcripts else []), *_VOICE)


def frame_rows(path: str, result: FrameResult) -> Iterator[Row]:
    """If this frame was measured, a row for each face in it, and for each person who is only heard."""
    if result.samples is None:
        return
    measured = [(face.person, _face(face)) for face in result.samples if face.units is not None]
    for person, face in [*measured, *((person, {"face_quality": 0.0}) for person in result.unseen)]:
        row = {
            "path": path,
            "time": round(result.time, 3),
            "frame": result.number,
            "id": person.id,
            "speaking": person.speaking,
            "facing": person.facing,
            **_emotion(person),
            **face,
            **_voice(person, result.pitches.get(person.id) if person.speaking else None),
        }
        yield {column: row.get(column) for column in FRAME_COLUMNS}


def utterance_row(path: str, result: TurnResult, transcripts: bool) -> Row:
    utterance = result.utterance
    row = {"path": path, **vars(utterance), **_emotion(utterance), **_voice(utterance, result.pitch_hz)}
    return {column: row[column] for column in utterance_columns(transcripts)}


def _face(face: FaceResult) -> Row:
    sighting = face.sighting
    assert sighting.expression
    head = head_of(sighting.head) if sighting.head else None
    return {
        **_rounded(_BOX, sighting.box, 4),
        **{name: getattr(head, name, None) for name in _POSE},
        **_rounded(tuple(UNITS), face.units, 3),
        "face_quality": round(float(sighting.expression.quality), 3),
        **_rounded(_OWN_SCORES, sighting.expression.scores, 4),
    }


def _voice(result: Person | Utterance, pitch_hz: float | None) -> Row:
    scores = {f"voice_{label}": result.voice.scores[label] if result.voice else None for label in LABELS}
    return {**scores, "pitch_hz": pitch_hz and round(pitch_hz, 1)}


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
