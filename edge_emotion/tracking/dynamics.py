"""The constants by which evidence adds up over time. `python -m tools.scoring.dynamics` looks for better ones."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dynamics:
    voice_memory: float = 0.6
    """Earlier speech fades with this time constant as more is said, in units of `window_seconds`."""
    pause_memory: float = 6.0
    """The same during a pause. It is longer, so that one turn still counts in the next."""
    doubt_seconds: float = 0.15
    """The voice counts by half after this much speech of full quality."""
    voice_sharpness: float = 1.6
    """A factor on the voice's mean log scores."""
    calm_lead: float = 1.65
    """What `neutral` starts with, in log odds, as most talk is calm."""
    resting_strength: float = 0.9
    """The share of the difference between a person's resting face and a typical one that is taken out."""
    typical_rest_lead: float = 2.3
    """By how much `neutral` leads each other label on a typical resting face, in log odds."""
    upset_voice_score: float = 0.55
    """The voice's summed score of anger and disgust starts to count towards `upset` here."""


FITTED = Dynamics()
