"""What a turn asks of a service, and whether a trouble is over."""

from dataclasses import dataclass

from edge_emotion.perception.words.reader import Meaning

CUT = 0.5
"""The text model's scores are calibrated to this."""


@dataclass(frozen=True)
class Needs:
    """The kinds of talk that a kiosk must tell from news."""

    person: bool = False
    refund: bool = False
    complaint: bool = False
    resolved: bool = False
    """What did not work now does."""
    all_clear: bool = False
    """What was lost is found, or a danger is over."""


def needs_of(meaning: Meaning | None) -> Needs:
    """Good news must also outweigh the complaint, as cheer at a fault is the worse mistake."""
    if meaning is None:
        return Needs()
    good_above = max(CUT, meaning.complaint)
    return Needs(
        person=meaning.wants_person >= CUT,
        refund=meaning.wants_refund >= CUT,
        complaint=meaning.complaint >= CUT,
        resolved=meaning.resolved >= good_above,
        all_clear=meaning.all_clear >= good_above,
    )
