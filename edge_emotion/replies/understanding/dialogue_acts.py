"""Turns that steer the conversation itself: `repeat`, `slower`, `stop`, `yes` and `no`."""

import re

from edge_emotion.replies.understanding.talk import clauses
from edge_emotion.replies.understanding.wording import any_of, normalize

_POLITENESS = any_of(
    "please|thanks|thank you|im sorry|sorry|excuse me|oh|um|uh|er|well|hey|just|now|for me|but|and",
    "(can|could|would|will) you( possibly| mind)?|i need you to",
)
_IT = "( (that|it|this|yourself|what you said|the last (bit|part)))?"
_SPEAK = f"(say|saying|tell me|repeat|repeating|speak|speaking|talk|talking|go|go over|explain){_IT}"
_AGAIN = "(again|one more time|once more|once again)"
_ACTS = {
    "slower": (
        f"({_SPEAK} )?({_AGAIN} )?(a (little )?(bit )?|bit |much )?(slower|(more )?slowly)( {_AGAIN})?",
        r"slow(ing)? (it )?down( a (bit|little))?|(\w+ ){0,3}(too|so) (fast|quick|quickly)",
    ),
    "repeat": (
        f"({_SPEAK} |come |i hear (that|it) |can i hear (that|it) )?{_AGAIN}|repeat(ing)?{_IT}( {_AGAIN})?",
        r"what|huh|eh|(i )?(beg your )?pardon( me)?|say what|what was (that|the last (bit|part))( again)?",
        r"(\w+ ){1,3}did you say( again)?",
        f"i (didnt|couldnt|cant|dont) (quite )?(hear|catch|get|understand|follow)({_IT}| you)|i missed (that|it)",
    ),
    "stop": (
        "(stop ?)+( (it|that|talking|speaking))?|(be )?quiet|shut up|shush|hush|(thats |that is )?enough",
        "cancel|never ?mind|forget it|wait|(hang|hold) on",
    ),
    "no": (
        "((no|nope|nah) ?)+|not (really|at all|today)|(no )?(of course|absolutely|certainly|definitely) not",
        "(no )?(i dont( think so)?|im not|it isnt|its not|id rather not)",
    ),
    "yes": (
        "((yes|yeah|yep|yup|sure|ok|okay|all right|alright|of course|absolutely|certainly|definitely|correct) ?)+",
        "(yes |yeah )?(i do|i would|i think so|it is|its|im|thats right|go on|go ahead|why not)",
    ),
}
"""Each pattern is a whole clause, so "the next stop" and "a repeat prescription" are neither. The first act wins."""
_PATTERNS = {act: re.compile("|".join(patterns)) for act, patterns in _ACTS.items()}
_OPENS_WITH = re.compile(r"(?:(?:oh|um|uh|er|well) )*(?:(yes|yeah|yep|yup)|no(?! one)|nope|nah)\b")


def dialogue_act(text: str) -> str | None:
    """The act of a turn that has nothing else in it. "Stop, where is the lift?" has none."""
    if normalize(text) in ("sorry", "im sorry", "excuse me") and text.rstrip().endswith("?"):
        return "repeat"
    bare = (" ".join(_POLITENESS.sub("", clause).split()) for clause in clauses(text))
    acts = {_act_of_clause(clause) for clause in bare if clause}
    if None in acts:
        return None
    return next((act for act in _PATTERNS if act in acts), None)


def yes_or_no(text: str) -> str | None:
    """How a turn answers a closed question. Unlike an act, it may go on, as in "Yes, for two"."""
    if (act := dialogue_act(text)) in ("yes", "no"):
        return act
    opening = _OPENS_WITH.match(normalize(text))
    return opening and ("yes" if opening[1] else "no")


def _act_of_clause(clause: str) -> str | None:
    return next((act for act, pattern in _PATTERNS.items() if pattern.fullmatch(clause)), None)
