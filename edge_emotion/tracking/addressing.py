"""Decides whether an utterance was said to the device."""

from collections.abc import Iterable

from edge_emotion.evidence import Nearness
from edge_emotion.tracking.track import Track


def is_addressed(speaker: Track | None, nearness: Nearness, people: Iterable[Track], camera_works: bool) -> bool:
    """With a working camera, an engaged person must have said it. Without one, the voice must be near.

    A television's talk may be given to the one face in view, so even then the voice must stand out from the room.
    """
    if not camera_works:
        return nearness.near
    if speaker and speaker.motion:
        return speaker.engagement.engaged and nearness.stands_out
    # No lips were seen to say it, and those behind a mask cannot be.
    return nearness.near and any(each.engagement.engaged and each.sighting and each.sighting.masked for each in people)
