"""Play scripted model output to the tracker, on source time."""

import numpy as np

from edge_emotion.events import LABELS
from edge_emotion.evidence import Evidence, Sighting, Speech
from edge_emotion.settings import Settings
from edge_emotion.tracking.tracker import Tracker


def evidence(label="neutral", score=0.9, quality=1.0, **others):
    """The labels that are not named share what is left."""
    named = {label: score, **others}
    rest = (1 - sum(named.values())) / (len(LABELS) - len(named))
    return Evidence(np.array([named.get(each, rest) for each in LABELS]), quality)


def face(x=0.4, shows=None, mouth=0.0, y=0.3, head=None):
    return Sighting((x, y, 0.1, 0.15), mouth, shows or evidence(), head=head)


def syllables(time):
    return 0.5 + 0.5 * np.sin(2 * np.pi * 1.7 * time) * np.cos(2 * np.pi * 0.4 * time)


def speech(time, says=None):
    times = time + np.arange(-288, 0) / 100
    return Speech(2.0, times, syllables(times), says or evidence())


def play(seconds, faces=lambda time: [], voice=lambda time: None, fusion_model=None, **settings):
    """The events, and the people at each tenth of a second."""
    tracker, events, readings = Tracker(Settings(**settings), fusion_model), [], []
    for tick in range(round(10 * seconds)):
        time = tick / 10
        tracker.see(time, faces(time))
        if tick % 2 == 0:
            tracker.hear(time, voice(time))
        new, people = tracker.update(time)
        events += new
        readings.append(people)
    return events, readings
