"""How each tone of a reply sounds and looks."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Tone:
    """The voice's manner and the avatar's expression for one tone."""

    pace: float
    """Speed, against the voice's own."""
    semitones: float
    variation: float
    """How much the voice varies, against its own. Less is steadier."""
    volume: float
    pause_seconds: float
    """After each sentence."""
    smile: float
    """From -1, the corners of the mouth down, to 1."""
    concern: float
    """How far the inner ends of the brows rise."""
    tilt_degrees: float

    def slowed(self) -> "Tone":
        """For someone who asked it to speak more slowly."""
        return replace(self, pace=0.72 * self.pace, pause_seconds=2 * self.pause_seconds)


TONES = {
    "bright": Tone(1.06, 1.0, 1.1, 0.85, 0.18, smile=1.0, concern=-0.1, tilt_degrees=-3),
    "warm": Tone(1.0, 0.4, 1.0, 0.75, 0.25, smile=0.65, concern=0.1, tilt_degrees=2),
    "calm": Tone(0.97, 0.0, 0.9, 0.7, 0.3, smile=0.2, concern=0.15, tilt_degrees=0),
    "gentle": Tone(0.88, -0.8, 0.75, 0.55, 0.45, smile=-0.4, concern=1.0, tilt_degrees=6),
    "serious": Tone(0.9, -0.4, 0.6, 0.85, 0.4, smile=-0.15, concern=0.6, tilt_degrees=0),
}
