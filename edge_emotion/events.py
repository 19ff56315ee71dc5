"""The results: frozen, and the same for the command and for Python. docs/events.md describes each field."""

import builtins
from dataclasses import dataclass, fields, is_dataclass
from types import UnionType
from typing import Any, ClassVar, Literal, TypeVar, Union, get_args, get_origin

LABELS = ("neutral", "happy", "sad", "angry", "fear", "disgust", "surprise")
"""The seven labels, in the order of every score vector."""


SCHEMA = 1
LOOP_SOURCES = ("camera", "microphone", "scheduler", "board", "words", "sync")
"""The sources whose statuses stop holding when the loop pauses or takes new settings."""
WORKING_STATES = ("ok", "bad_samples", "clipped", "distorted", "moved")
"""The states in which a camera or a microphone can still notice people."""
ON_REQUEST = ("cues", "explanation", "transcript", "text")
"""Fields that a setting turns on. Without it they are None, and are left out of the JSON."""


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, (str, float, int)):
        return value
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return dict(value)
    return {name: _plain(each) for name, each in vars(value).items() if each is not None or name not in ON_REQUEST}


def _built(kind: Any, value: Any) -> Any:
    """A value of JSON as the type that is declared for it."""
    if value is None:
        return None
    kind = get_args(kind)[0] if get_origin(kind) in (Union, UnionType) else kind
    if get_origin(kind) is tuple:
        return tuple(_built(get_args(kind)[0], each) for each in value)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{each.name: _built(each.type, value[each.name]) for each in fields(kind) if each.name in value})
    return value


Self = TypeVar("Self", bound="Result")


@dataclass(frozen=True)
class Result:
    schema: ClassVar[int] = SCHEMA
    type: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        """The object that the command prints as a line of JSON."""
        return {"schema": self.schema, "type": self.type, **_plain(self)}

    @classmethod
    def from_dict(cls: builtins.type[Self], values: dict[str, Any]) -> Self:
        """The reverse of `to_dict`. Fields that only a later release knows are passed over."""
        return _built(cls, values)


@dataclass(frozen=True)
class Channel:
    """What the face, the voice or the words say alone, and its share in the fused scores."""

    label: str | None
    scores: dict[str, float]
    weight: float


@dataclass(frozen=True)
class Cue:
    """One thing that was measured. docs/explanations.md lists the names, and the unit of each value."""

    channel: str
    name: str
    text: str
    value: float | None


@dataclass(frozen=True)
class Head:
    """A head's pose in degrees. Positive is turned to the picture's right, chin up, and anticlockwise."""

    yaw: float
    pitch: float
    roll: float


@dataclass(frozen=True)
class Person:
    """One person at one moment. With no label there is a reason."""

    id: str
    label: str | None
    reason: str | None
    confidence: float | None
    scores: dict[str, float] | None
    valence: float | None
    arousal: float | None
    box: tuple[float, float, float, float] | None
    speaking: bool
    conflict: bool
    face: Channel | None
    voice: Channel | None
    words: Channel | None = None
    cues: tuple[Cue, ...] | None = None
    explanation: str | None = None
    head: Head | None = None
    facing: bool | None = None
    """Whether they face the device, held steady. None with no face."""
    upset: bool = False
    """As their latest `mood` event says."""
    engaged: bool = False
    """As their latest `engagement` event says."""
    scenery: bool = False
    """Whether the face has been rigid for so long that it is taken for a picture, such as a poster."""

    def to_dict(self) -> dict[str, Any]:
        """The object that stands for this person in a reading's JSON."""
        return _plain(self)


@dataclass(frozen=True)
class Reading(Result):
    """Everyone in view or heard; ten a second."""

    type: ClassVar[Literal["reading"]] = "reading"
    time: float
    latency_ms: float
    people: tuple[Person, ...]
    frame_rate: float | None
    level_db: float | None
    dropped: int


@dataclass(frozen=True)
class Enter(Result):
    """Someone appears or begins to speak."""

    type: ClassVar[Literal["enter"]] = "enter"
    time: float
    id: str
    label: str | None


@dataclass(frozen=True)
class Leave(Result):
    """Someone is gone."""

    type: ClassVar[Literal["leave"]] = "leave"
    time: float
    id: str


@dataclass(frozen=True)
class Visit(Result):
    """One person's stay as a whole. It comes just before their `leave`, unless they only passed by."""

    type: ClassVar[Literal["visit"]] = "visit"
    time: float
    id: str
    start: float
    seconds: float
    """From `start` until they were last seen or heard. The wait of `leave_seconds` is left out."""
    seen: bool
    """False for a voice with no face."""
    facing_seconds: float
    shares: dict[str, float] | None
    """Each label's share of the time in which they had a label, or None if they never had one."""
    first_valence: float | None
    last_valence: float | None
    counted: bool = True
    """Whether this is one more visitor. Not so a voice that may be a seen visitor's, or a stay that `continues`."""
    interrupted: bool = False
    """Whether it ended because the camera or the stream stopped, so that a later visit may continue it."""
    continues: str | None = None
    """The id of the interrupted visit that this one is taken to go on from."""


HAPPIER_BY = 0.1
"""A visitor left happier if `last_valence` is at least this much above `first_valence`."""


def left_happier(first_valence: float, last_valence: float) -> bool:
    """The one rule by which aggregates and reports judge a visit."""
    return round(last_valence - first_valence, 3) >= HAPPIER_BY


@dataclass(frozen=True)
class Change(Result):
    """A person shows another label than the last one they showed."""

    type: ClassVar[Literal["change"]] = "change"
    time: float
    id: str
    label: str
    previous: str | None


@dataclass(frozen=True)
class Attention(Result):
    """A person has turned to face the device, or has turned away from it."""

    type: ClassVar[Literal["attention"]] = "attention"
    time: float
    id: str
    facing: bool


@dataclass(frozen=True)
class Gesture(Result):
    """A person moved their head: `name` is `nod` or `shake`."""

    type: ClassVar[Literal["gesture"]] = "gesture"
    time: float
    id: str
    name: str


@dataclass(frozen=True)
class Sound(Result):
    """A person made a sound without words, such as a `laugh`."""

    type: ClassVar[Literal["sound"]] = "sound"
    time: float
    id: str
    name: str


@dataclass(frozen=True)
class Mood(Result):
    """A person has become `upset`, or has `settled` again. `channels` names those that show it."""

    type: ClassVar[Literal["mood"]] = "mood"
    time: float
    id: str
    state: str
    channels: tuple[str, ...]


@dataclass(frozen=True)
class Engagement(Result):
    """A person has come near, faces the device and has stayed a moment (`engaged`), or is `disengaged` again."""

    type: ClassVar[Literal["engagement"]] = "engagement"
    time: float
    id: str
    state: str


@dataclass(frozen=True)
class Utterance(Result):
    """One turn of talk has ended: who spoke from `start` to `end`, and how it looked, sounded and read."""

    type: ClassVar[Literal["utterance"]] = "utterance"
    time: float
    id: str | None
    """None only if `max_people` left no room for the speaker."""
    start: float
    end: float
    label: str | None
    reason: str | None
    scores: dict[str, float] | None
    valence: float | None
    arousal: float | None
    face: Channel | None
    voice: Channel | None
    words: Channel | None
    addressed: bool
    """Whether it was said to the device."""
    text: str | None = None
    """What was said. Only with the `transcripts` setting."""


@dataclass(frozen=True)
class Transcript(Result):
    """What someone said from `start` to `end`, and the label of those words. Only with the `transcripts` setting."""

    type: ClassVar[Literal["transcript"]] = "transcript"
    time: float
    id: str | None
    start: float
    end: float
    text: str
    label: str | None


@dataclass(frozen=True)
class Status(Result):
    """News of a device, or of some part of the program."""

    type: ClassVar[Literal["status"]] = "status"
    time: float
    source: str
    state: str
    message: str
    dropped: int | None = None


@dataclass(frozen=True)
class Aggregate(Result):
    """All that privacy mode `aggregate` tells of the people between `start` and `time`."""

    type: ClassVar[Literal["aggregate"]] = "aggregate"
    time: float
    start: float
    visitors: int | None
    shares: dict[str, float] | None
    reason: str | None
    median_seconds: float | None = None
    """The median length of the stays that ended in this bucket, if there were enough of them."""
    happier_share: float | None = None
    """The fraction of those who left happier than they came, if there were enough of them."""
    paused_seconds: float | None = None
    """How much of the bucket the device was paused. Given for a stream, even if all else is held back."""
    blind_seconds: float | None = None
    """How much of the bucket it was not paused, and had no working camera."""


Event = (
    Reading
    | Enter
    | Leave
    | Visit
    | Change
    | Transcript
    | Status
    | Aggregate
    | Attention
    | Gesture
    | Sound
    | Mood
    | Engagement
    | Utterance
)


@dataclass(frozen=True)
class TimedSound:
    """A sound without words in a recording, and when it was heard."""

    time: float
    name: str


@dataclass(frozen=True)
class Participant:
    """One person in a recording, from their own face and speech alone."""

    id: str
    label: str | None
    reason: str | None
    scores: dict[str, float] | None
    shares: dict[str, float] | None
    """Each label's share of the time in which they had a label, or None if they never had one."""
    valence: float | None
    arousal: float | None
    seen_seconds: float
    speech_seconds: float
    turns: int


@dataclass(frozen=True)
class Summary(Result):
    """One video, audio file or picture as a whole."""

    type: ClassVar[Literal["summary"]] = "summary"
    path: str
    faces: int
    warning: str | None
    label: str | None
    reason: str | None
    confidence: float | None
    scores: dict[str, float] | None
    valence: float | None
    arousal: float | None
    conflict: bool
    face: Channel | None
    voice: Channel | None
    words: Channel | None = None
    cues: tuple[Cue, ...] | None = None
    explanation: str | None = None
    transcript: str | None = None
    head: Head | None = None
    sounds: tuple[TimedSound, ...] = ()
    people: tuple[Person, ...] | None = None
    """Every face in a picture, each with its box. None for a video or a sound."""
    participants: tuple[Participant, ...] | None = None
    """Everyone in a video or a sound. None for a picture."""


@dataclass(frozen=True)
class TextReading(Result):
    """One text. If it could not be read, `reason` says why and all else is None."""

    type: ClassVar[Literal["text"]] = "text"
    label: str | None = None
    reason: str | None = None
    confidence: float | None = None
    scores: dict[str, float] | None = None
    fine: dict[str, float] | None = None
    fine_labels: tuple[str, ...] | None = None
    valence: float | None = None
    arousal: float | None = None
    dominance: float | None = None
    sentiment: str | None = None
    sentiment_scores: dict[str, float] | None = None
    grade: str | None = None
    grade_scores: dict[str, float] | None = None
    intent: str | None = None
    intent_scores: dict[str, float] | None = None
    irony: float | None = None
    situation: str | None = None
    situation_scores: dict[str, float] | None = None
    complaint: float | None = None
    """From 0 to 1. None in a language other than English."""
    language: str | None = None
    """The ISO 639-1 code of the language that it was read in."""


@dataclass(frozen=True)
class Reply(Result):
    """A reply, with the chain that led to it: `emotion`, `event`, `cause` and `goal`. docs/replies.md has the fields.

    `time` and `id` are set only in a stream.
    """

    type: ClassVar[Literal["reply"]] = "reply"
    emotion: str | None
    situation: str | None
    event: str | None
    cause: str | None
    goal: str | None
    intent: str | None
    tone: str
    reply: str | None
    writer: str
    reason: str | None
    echoes: bool
    time: float | None = None
    id: str | None = None
    topic: str | None = None
    slow: bool = False


@dataclass(frozen=True)
class Failure(Result):
    """A file that `analyze` could not read."""

    type: ClassVar[Literal["error"]] = "error"
    path: str
    message: str


@dataclass(frozen=True)
class Check(Result):
    """One finding of `doctor`."""

    type: ClassVar[Literal["check"]] = "check"
    name: str
    ok: bool | None
    """None for something that is absent, and need not be there."""
    message: str
