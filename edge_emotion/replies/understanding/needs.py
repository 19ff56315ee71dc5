"""What a turn asks of a service, and whether a trouble is over."""

from dataclasses import dataclass

from edge_emotion.perception.words.reader import Meaning
from edge_emotion.replies.understanding.crisis_heads import crisis_logit
from edge_emotion.replies.understanding.wording import any_of, plain

CUT = 0.5
"""The text model's scores are calibrated to this."""
NEAR_EMERGENCY_LOGIT = -3.0
CUT_NEAR_EMERGENCY = 0.8
"""There an all-clear must be surer, as "my toddler was gone" sounds like "the smoke is gone"."""

_PERSON = any_of(
    r"(talk|speak|chat) (to|with) ~ (person|human|someone|somebody|staff|manager|agent|operator|supervisor)",
    r"(get|fetch|call|see|want|need) ~ (human|manager|operator|supervisor|member of staff|real person)",
)
_REFUND = any_of(r"refund\w*|money back")
_RESOLVED = any_of(r"(works|worked|working|fixed|sorted) now|(it|that) (worked|fixed it|did it|did the trick)")
_ALL_CLEAR = any_of(
    r"there (she|he|they) (is|are)|found (him|her|them|it|my|our)|false alarm",
    r"(hes|shes|theyre|he is|she is|everyone is) (ok|okay|fine|safe|all right|alright)",
)
_DOUBT = any_of("not|never|no|nobody|if|hope|havent|hasnt|cant|isnt|but|still|dead")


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


def needs_of(meaning: Meaning) -> Needs:
    """Good news must also outweigh the complaint, as cheer at a fault is the worse mistake."""
    good_above = max(CUT, meaning.complaint)
    near_emergency = crisis_logit("emergency", meaning) > NEAR_EMERGENCY_LOGIT
    return Needs(
        person=meaning.wants_person >= CUT,
        refund=meaning.wants_refund >= CUT,
        complaint=meaning.complaint >= CUT,
        resolved=meaning.resolved >= good_above,
        all_clear=meaning.all_clear >= max(good_above, CUT_NEAR_EMERGENCY if near_emergency else CUT),
    )


def needs_by_patterns(text: str) -> Needs:
    """For a text model of release 0.1.0, which has no outputs for these. It finds only the plainest wordings."""
    said = plain(text)
    sure = not _DOUBT.search(said)
    return Needs(
        person=bool(_PERSON.search(said)) and not said.startswith("am i "),
        refund=bool(_REFUND.search(said)),
        resolved=sure and bool(_RESOLVED.search(said)),
        all_clear=sure and bool(_ALL_CLEAR.search(said)),
    )
