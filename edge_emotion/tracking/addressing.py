"""Decides whether an utterance was said to the device."""

from collections.abc import Sequence

from edge_emotion.events import Reading


def is_addressed(id: str | None, readings: Sequence[Reading], text: str | None) -> bool:
    """Whether the speaker `id` talked to the device, given the readings made while they spoke and what they said.

    A speaker in view must face it for some of that time. One who is not in view counts if nobody else is engaged.
    """
    people = [person for reading in readings for person in reading.people]
    own = [person for person in people if person.id == id and person.box]
    if own:
        return any(person.facing for person in own)
    return not any(person.engaged for person in people)
