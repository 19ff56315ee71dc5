"""Take what was said out of events, for a place that it was not meant for."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from edge_emotion.events import Event, Person, Reading, Utterance


def without_words(events: Iterable[Event]) -> Iterator[Event]:
    """Leave out the transcripts, the cues that quote them, and the explanations that do. Labels and scores stay.

    A reply is left out too, as even its reason and its topic tell what someone spoke of.
    """
    for event in events:
        if isinstance(event, Reading):
            yield replace(event, people=tuple(map(_unquoted, event.people)))
        elif isinstance(event, Utterance):
            yield replace(event, text=None)
        elif event.type not in ("transcript", "reply"):
            yield event


def _unquoted(person: Person) -> Person:
    if not person.cues or all(cue.channel != "words" for cue in person.cues):
        return person
    return replace(person, cues=tuple(cue for cue in person.cues if cue.channel != "words"), explanation=None)
