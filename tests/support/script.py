"""Play scripted model output to the tracker, on source time."""

import numpy as np

from edge_emotion.events import LABELS
from edge_emotion.evidence import Evidence, Sighting, Speech, VoiceActivity
from edge_emotion.settings import Settings
from edge_emotion.tracking.speakers import SpeakerTracker
from edge_emotion.tracking.tracker import Tracker
from edge_emotion.tracking.turns.delay import SoundDelay
from edge_emotion.tracking.turns.finder import TurnFinder


def evidence(label="neutral", score=0.9, quality=1.0, **others):
    """The labels that are not named share what is left."""
    named = {label: score, **others}
    rest = (1 - sum(named.values())) / (len(LABELS) - len(named))
    return Evidence(np.array([named.get(each, rest) for each in LABELS]), quality)


def face(x=0.4, shows=None, mouth=0.0, y=0.3, head=None):
    return Sighting((x, y, 0.1, 0.15), mouth, shows or evidence(), head=head)


def syllables(time):
    return 0.5 + 0.5 * np.sin(2 * np.pi * 3.3 * time) * np.cos(2 * np.pi * 0.4 * time)


def speech(time, says=None):
    return Speech(2.0, time - 0.1, time, says or evidence())


def activity(time, speaks, pitch=lambda time: 120.0, seconds=0.4):
    """The steps up to this time. `speaks` says for a time whether it is speech, which follows `syllables`."""
    stop = round(time / VoiceActivity.STEP_SECONDS)
    steps = np.arange(stop - round(seconds / VoiceActivity.STEP_SECONDS), stop)
    times = (steps + 0.5) * VoiceActivity.STEP_SECONDS
    is_speech = np.array([bool(speaks(each)) for each in times])
    pitches = np.array([pitch(each) for each in times])
    cepstra = np.outer(np.log(pitches), np.ones(VoiceActivity.CEPSTRA)) / 4
    return VoiceActivity(
        int(steps[0]), is_speech, is_speech * syllables(times), np.full(len(times), -20.0), pitches, cepstra
    )


class Ears:
    """Plays a scripted voice to a tracker. The gate hears speech for 0.4 s before each run that reads it."""

    def __init__(self, tracker):
        self.speakers = SpeakerTracker(tracker, TurnFinder(SoundDelay()))

    def hear(self, time, heard, last=False):
        speaks = heard is not None and heard.spoken
        return self.speakers.hear(time, activity(time, lambda _: speaks, seconds=0.4 if speaks else 0.08), heard, last)


def play(seconds, faces=lambda time: [], voice=lambda time: None, fusion_model=None, **settings):
    """The events, and the people at each tenth of a second."""
    tracker, events, readings = Tracker(Settings(**settings), fusion_model), [], []
    ears = Ears(tracker)
    for tick in range(round(10 * seconds)):
        time = tick / 10
        tracker.see(time, faces(time))
        if tick % 2 == 0:
            ears.hear(time, voice(time))
        new, people = tracker.update(time)
        events += new
        readings.append(people)
    return events, readings
