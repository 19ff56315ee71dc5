"""Plays one person's clips in a row to a `Recognizer`, for measures that need more than one clip's time."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from edge_emotion.api.recognizer import Recognizer
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.events import Event
from edge_emotion.settings import Settings
from tools.common.workspace import Row

Run = list[Event]
"""The events of one stretch of media, played to a new recognizer."""


def play_in_a_row(settings: Settings, rows: Iterable[Row]) -> Run:
    """Play the pictures of clips end to end, as one person."""
    recognizer = Recognizer(models=settings.models, backend=settings.backend, explain=settings.explain)
    events: Run = []
    start = 0.0
    for row in rows:
        with MediaFile(row["path"], sound=False) as file:
            frames = [(packet.time, packet.grey()) for packet in file if isinstance(packet, Frame)]
        tenths = round(10 * (frames[-1][0] + 0.3))
        for tenth in range(tenths):
            # RAVDESS's pictures are three a second, so each is shown until the next.
            if shown := [frame for time, frame in frames if time <= tenth / 10]:
                recognizer.push_frame(shown[-1], start + tenth / 10)
        start += tenths / 10
        events += recognizer.poll()
    return events


def by_speaker(rows: Iterable[Row], clips: int) -> list[list[Row]]:
    """Up to this many clips of each speaker, with the speakers and their clips in a seeded order."""
    random = np.random.default_rng(0)
    ordered = sorted(rows, key=lambda row: row["speaker"])
    groups = [list(group) for _, group in groupby(ordered, key=lambda row: row["speaker"])]
    shuffled = [[group[index] for index in random.permutation(len(group))[:clips]] for group in groups]
    return [shuffled[index] for index in random.permutation(len(shuffled))]
