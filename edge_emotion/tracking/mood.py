"""Decides when a person is upset: anger, disgust or complaint in any one channel that lasts or comes again.

Each channel has a level. It rises while the channel shows upset, falls while it shows something else, and fades
with time. The channels are not fused, because most people keep a resting face whatever they say.
"""

import math
from dataclasses import dataclass

from edge_emotion.channels import CHANNELS, NONVERBAL
from edge_emotion.events import Mood, Person, TextReading
from edge_emotion.evidence import ramp
from edge_emotion.tracking.dynamics import FITTED, Dynamics

UPSET_LABELS = ("angry", "disgust")
DISAPPROVAL_WEIGHT = 0.45
"""The text model gives a polite "no thanks" 0.9 for disapproval, so that alone must come many times to count."""
FADE_SECONDS = 60.0
"""The time constant with which every level fades."""
CALM_RATE = 0.1
"""A channel that shows something else lowers its level at this share of the rate at which upset raises it."""
MAX_LEVEL = 1.2
"""A level of 1 makes a person upset. With this cap, a long outburst is not remembered for longer than a short one."""
NAMED_LEVEL = 0.5
"""An event names each channel that has at least this level."""
SETTLE_SECONDS = 8.0
"""A person has settled when no channel with such a level has clearly shown upset for this long."""
SETTLED_LEVEL = 0.5
"""What a level is cut to when a person settles."""
MAX_STEP_SECONDS = 0.2
"""The most that one reading can count for."""
COMPLAINT_SCORES = (0.35, 0.55)
"""Words start to count as a complaint at the first score, and count in full at the second."""
COMPLAINT_LEVEL = 0.7
"""What one full complaint adds. A second within about 50 s makes a person upset."""


@dataclass(frozen=True)
class Sensitivity:
    """How readily a channel raises its level."""

    low: float
    high: float
    """The summed score of anger and disgust starts to count at `low`, and counts in full at `high`."""
    seconds: float
    """How long it must count in full to make a person upset."""


FACE_SENSITIVITY = Sensitivity(0.6, 0.85, 3.0)
VOICE_RAMP = 0.25
"""How far the voice's `high` is above its `low`. The `low` is fitted."""
VOICE_SECONDS = 1.0
"""It is longer than the voice model's interval, so that one reading alone never makes a person upset."""


def complaint_score(reading: TextReading) -> float:
    """From 0 to 1. Where the text model has no output for complaints, annoyance and disapproval stand in."""
    if not (reading.scores and reading.fine):
        return 0.0
    anger = sum(reading.scores[label] for label in UPSET_LABELS)
    if reading.complaint is not None:
        return max(anger, reading.complaint)
    return max(anger, reading.fine.get("annoyance", 0), DISAPPROVAL_WEIGHT * reading.fine.get("disapproval", 0))


class MoodDetector:
    """Takes one person's readings and words, and gives a `Mood` event whenever their state changes."""

    def __init__(self, dynamics: Dynamics = FITTED) -> None:
        low = dynamics.upset_voice_score
        voice = Sensitivity(low, low + VOICE_RAMP, VOICE_SECONDS)
        self._sensitivity = {"picture": FACE_SENSITIVITY, "sound": voice}
        self._levels = dict.fromkeys(CHANNELS, 0.0)
        self._time = -math.inf
        self._last_upset = -math.inf
        self._complaint = 0.0
        """How much the words since the last reading count as a complaint, from 0 to 1."""
        self.upset = False

    def read(self, complaint: float) -> None:
        """Take the complaint score of one utterance."""
        self._complaint = max(self._complaint, ramp(complaint, *COMPLAINT_SCORES))

    def update(self, time: float, person: Person) -> Mood | None:
        shown = self._raise_levels(time, person)
        high = any(self._levels[name] >= 1 and strength > 0 for name, strength in shown.items())
        if high or any(self._levels[name] >= NAMED_LEVEL and strength >= 0.5 for name, strength in shown.items()):
            self._last_upset = time
        if high and not self.upset:
            self.upset = True
            channels = tuple(name for name, level in self._levels.items() if level >= NAMED_LEVEL)
            return Mood(time, person.id, "upset", channels)
        if self.upset and time - self._last_upset >= SETTLE_SECONDS:
            self.upset = False
            self._levels = {name: min(level, SETTLED_LEVEL) for name, level in self._levels.items()}
            return Mood(time, person.id, "settled", ())
        return None

    def _raise_levels(self, time: float, person: Person) -> dict[str, float]:
        """Add one reading to the levels. Returns how strongly each channel with evidence shows upset, from 0 to 1."""
        elapsed = time - self._time
        self._time = time
        shown = {"words": self._complaint}
        rises = {"words": COMPLAINT_LEVEL * self._complaint}
        self._complaint = 0.0
        for name in NONVERBAL:
            channel = getattr(person, name)
            medium = CHANNELS[name].medium
            # A channel that is seen or heard poorly has no label. A voice's label outlasts the speech.
            if channel and channel.label and (person.speaking or medium != "sound"):
                sensitivity = self._sensitivity[medium]
                score = sum(channel.scores[label] for label in UPSET_LABELS)
                shown[name] = ramp(score, sensitivity.low, sensitivity.high)
                rate = shown[name] - CALM_RATE * (1 - shown[name])
                rises[name] = rate * min(elapsed, MAX_STEP_SECONDS) / sensitivity.seconds
        kept = math.exp(-elapsed / FADE_SECONDS)
        for name, level in self._levels.items():
            self._levels[name] = min(max(kept * level + rises.get(name, 0.0), 0.0), MAX_LEVEL)
        return shown
