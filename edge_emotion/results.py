"""All that comes out of a pipeline: the events, the replies, and the details behind them.

Details are for consumers in this process, such as summaries and tables. They hold no pixels or samples, and have no
JSON form, so they cannot reach a socket or a log.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from edge_emotion.events import Event, Person, Reply, Utterance
from edge_emotion.evidence import Sighting, Speech, Words


@dataclass(frozen=True)
class FaceResult:
    """One face in one frame. `person` is from the next reading, and `sighting` from the frame alone."""

    person: Person
    sighting: Sighting
    units: np.ndarray | None = None
    """Its action units. Only the faces in `FrameResult.samples` have them."""


@dataclass(frozen=True)
class FrameResult:
    """One frame that was pushed. `number` counts from 0."""

    time: float
    number: int
    faces: tuple[FaceResult, ...] | None
    """None if the scheduler skipped the frame."""
    unseen: tuple[Person, ...] = ()
    """Those who are heard and not seen."""
    samples: tuple[FaceResult, ...] | None = None
    """If action units were asked for, evenly spaced frames have their faces measured in full. None for the others."""
    pitches: Mapping[str, float | None] = field(default_factory=dict)
    """The latest pitch of each person who speaks, in hertz, by their id."""


@dataclass(frozen=True)
class Speaker:
    """Whom speech or words were given to."""

    id: str | None = None
    """None if they were given to nobody. The person may have left since."""
    seen: bool = False
    """Whether this person has a face in the picture."""


@dataclass(frozen=True)
class SpeechResult:
    """One run of the voice channel that heard speech, or a sound without words. Speech comes as its turn ends."""

    time: float
    speaker: Speaker
    speech: Speech


@dataclass(frozen=True, repr=False)
class WordsResult:
    """One thing that someone said. It has no repr, so that it cannot end up in a log."""

    start: float
    end: float
    speaker: Speaker
    text: str | None
    """The privacy filter leaves it in only with `transcripts`."""
    words: Words | None
    """None for a text that has no words, or is in another language."""
    addressed: bool = True
    near: bool = True
    may_be_echo: bool = True
    """False if it is known that the device itself was silent. A host's text has all three of these defaults."""


@dataclass(frozen=True)
class Listening:
    """Who has the floor at this moment, for replies."""

    addressed: bool = False
    """Someone is talking to the device, or has, and their words are still to come."""
    talked_over: bool = False
    """Someone is talking while the device is audible."""


@dataclass(frozen=True)
class TurnResult:
    """An utterance, with what is measured of it for tables. A voice's pitch says too much of its owner for an event."""

    utterance: Utterance
    pitch_hz: float | None


Detail = FrameResult | SpeechResult | WordsResult | TurnResult
PipelineResult = Event | Reply | Detail


def events_in(results: Iterable[PipelineResult]) -> list[Event]:
    """What a user of a stream gets: all but the details.

    Replies are among them. The type `Event` leaves `Reply` out, as a program that asks for none never gets one.
    """
    return [cast(Event, result) for result in results if not isinstance(result, Detail)]
