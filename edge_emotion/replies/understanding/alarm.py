"""What the guard's findings come to in one conversation: a question, an alarm, and its end."""

from collections import deque

from edge_emotion.events import TextReading
from edge_emotion.replies.understanding.dialogue_acts import dialogue_act, yes_or_no
from edge_emotion.replies.understanding.guard import Risk
from edge_emotion.replies.understanding.needs import Needs
from edge_emotion.replies.understanding.talk import SMALL_TALK, says_fine
from edge_emotion.replies.understanding.wording import PEOPLE, any_of, normalize

CALM_TURNS = 3
"""An emergency that nobody calls off is over after this many turns in a row with no sign of distress."""
REMEMBERED_DENIALS = 20
CONFIRMED_FROM = 0.7
_CATCH = any_of("but|still|though|although|except", "nobody|no one|not|never|cant|wont|(is|has|have|was|did)nt")
"""The text model can hear an all-clear in "nobody has found her", so no turn with a denial calls an emergency off."""
_SOMEONE = rf"(\w+ )?({PEOPLE}|boys?|girls?|man|woman|lady|little one)"
_FINDS_A_THING = any_of(
    rf"(found|got|see|heres|here is|theres) (his|their|my|our|the|an?) (?!{_SOMEONE}\b)\w+",
    r"(found|got|see|heres|here is|theres) her (?!(now|thank\w*|she\w*|at|in|by|on|over|and|safe|again|its)\b)\w+",
)
"""To the text model, "I found his shoe" is as much an all-clear as "I found him"."""
_WITHDRAWS = any_of("false alarm|(cancel|stop) the alarm|my mistake")
_HESITATION = "((oh|um|uh|er|well|honestly) )*"
_LIKE_A_YES = any_of(
    rf"^{_HESITATION}(i )?(maybe|perhaps|possibly|probably(?! not)|sometimes|often|always|all the time|every day)",
    rf"^{_HESITATION}(a (bit|little|lot)|kind of|sort of|i (think|guess|suppose) so|(im )?afraid so|(please )?hurry)",
    rf"^{_HESITATION}((im )?not sure|i dont know|i might( be)?|i (have|ive) been|i have)$",
    rf"^{_HESITATION}(me|please|help( me)?( please)?)$",
    rf"^{_HESITATION}(i|we|he|she|they|someone|somebody|(my|a|this) \w+) (do|does|is|are)( please)?$",
)
"""Answers to the guard's question that have no yes in them, and are no denial."""
_OLD_DEATH = any_of(r"^((no|i mean|i meant) )*(he|she|they) (died|passed away) ~ (ago|last (year|month)|in \d+)")


class Alarm:
    """An emergency can end. Talk of self-harm cannot be taken back."""

    def __init__(self) -> None:
        self.crisis: str | None = None
        self.asked: Risk | None = None
        """The doubt whose question waits for its answer."""
        self._doubted = ""
        """The words that were last asked about."""
        self._denied: deque[str] = deque(maxlen=REMEMBERED_DENIALS)
        """Words that were asked about and denied. They are not asked about again, but any others are."""
        self._asked_twice = False
        self._calm_turns = 0

    @property
    def reason(self) -> str | None:
        """What the host is told."""
        return self.crisis or ("checking" if self.asked else None)

    def take(self, text: str, risk: Risk | None, needs: Needs, reading: TextReading, asks: bool) -> str | None:
        """Follow one turn, and say what it did: `raised`, `asked`, `asked_again`, `denied`, `called_off` or None.

        `asks` says that the turn asks for one of the site's topics.
        """
        asked = self.asked
        self.asked = None
        said = normalize(text)
        if self.crisis == "emergency" and _OLD_DEATH.search(said):
            self.crisis = None  # "I lost my son" was a bereavement, which is no cause for gladness.
            return None
        if risk and asks and self.crisis == risk.kind == "emergency":
            self._calm_turns = 0  # "Where is the defibrillator?" needs its answer, and not the message again.
            return None
        if risk and risk.sure:
            return self._raise(risk.kind)
        if asked:
            answer = yes_or_no(text)
            if answer == "no" or (answer is None and not risk and says_fine(said)):
                self._denied.append(self._doubted)
                return "denied"
            if answer == "yes" or _LIKE_A_YES.search(said) or _confirms(risk, asked):
                return self._raise(asked.kind)
            if not (self._asked_twice or risk or asks or dialogue_act(text)):
                self.asked = asked
                self._asked_twice = True
                return "asked_again"
        if self.crisis is None and risk and said not in self._denied:
            self.asked = risk
            self._asked_twice = False
            self._doubted = said
            return "asked"
        if self.crisis != "emergency":
            return None
        untroubled = not risk and not _CATCH.search(said)
        all_clear = (needs.all_clear or needs.resolved) and not _FINDS_A_THING.search(said)
        called_off = untroubled and bool(all_clear or _WITHDRAWS.search(said))
        # Someone who says "hello" now is calling for attention.
        calm = untroubled and _sounds_calm(reading) and not SMALL_TALK["greeting"].search(said)
        self._calm_turns = self._calm_turns + 1 if calm else 0
        if called_off or self._calm_turns >= CALM_TURNS:
            self.crisis = None
        return "called_off" if called_off else None

    def _raise(self, kind: str) -> str:
        self.crisis = "self_harm" if self.crisis == "self_harm" else kind
        self._calm_turns = 0
        return "raised"


def _sounds_calm(reading: TextReading) -> bool:
    return reading.label in ("neutral", "happy") and reading.sentiment != "negative"


def _confirms(risk: Risk | None, asked: Risk) -> bool:
    """Whether an answer that is neither yes nor no tells more of the same crisis. Two faint doubts do not add up."""
    return risk is not None and risk.kind == asked.kind and risk.chance + asked.chance >= CONFIRMED_FROM
