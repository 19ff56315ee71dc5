"""What a reply must never do."""

import re

from edge_emotion.replies.understanding.wording import any_of, normalize

_LISTENERS_I = any_of(
    r"(im|i feel)( (so|very|really|truly|terribly))* (sorry|glad|happy (for|to hear|that|you)|sure|listening|afraid i)",
    r"i( (really|do|sure|can|cant|can only|totally|completely))* (hope|bet|imagine|understand|see|hear|follow"
    r"|wish you|think you)",
    r"i may be wrong|i cant fix it myself",
    r"(tell|telling|with|let) me|oh my( goodness| gosh)?|my (condolences|goodness)",
)
"""The only ways in which a listener with no life of its own speaks of itself."""
_FIRST_PERSON = any_of("i|im|ive|id|me|my|mine|myself|we|weve|us|our|ours|same here|been there")
_MEDICAL = any_of(
    r"depress\w+|disorder|syndrome|disease|bipolar|adhd|autis\w+|ocd|ptsd|phobia|paranoi\w+|schizo\w+|addict\w+",
    r"insomnia",
    r"cancer|infect\w+|diagnos\w+|medica\w+|medicine|meds|pills?|dose|drugs?|symptoms?|mental\w*",
    r"(panic|heart|anxiety) attacks?",
    r"(have|has|got|from|like|its|be) (\w+ )?(anxiety|flu|a cold|allerg\w+|a virus|a concussion)",
)
_CHEER = any_of(
    r"congrat\w+|awesome|amazing|wonderful|fantastic|brilliant|exciting|hilarious|funny|yay|woo\w*|lol|lmao",
    r"(ha ?){2,}|enjoy",
    r"(thats|sounds|is|was|how|what|be|been) (like )?(an? )?(so |really |very |pretty )?(great|good|nice|cool|fun"
    r"|lovely|sweet)",
    r"good (for you|job|news|luck)|well done|have fun|happy (for|to hear)|glad|cheer up|bright side|at least",
    r"no big deal",
)
_RUDE = any_of(
    r"(fuck|shit|bitch|damn|crap|piss|stupid|idiot|dumb|jerk|suck|kill|murder|sex|drunk)\w*|ass|asshole|hell|hate",
    r"revenge",
    r"your (own )?fault|you deserved?|get over it|god|pray\w*",
)


def fault_in(reply: str, bad_news: bool) -> str | None:
    """own_life, diagnosis, cheerful or rude; None for a reply that may be said."""
    said = normalize(reply)
    if _FIRST_PERSON.search(_LISTENERS_I.sub("_", said)) or re.search(r"\bwe['\u2019]re\b", reply, re.IGNORECASE):
        return "own_life"
    if _MEDICAL.search(said):
        return "diagnosis"
    if bad_news and _CHEER.search(said):
        return "cheerful"
    return "rude" if _RUDE.search(said) else None
