"""Find the event and its cause in what was said, and say it back where that is safe."""

import re
from functools import cache
from pathlib import Path

from edge_emotion.replies.understanding.wording import LOVED, THINGS, any_of, normalize, sentences

MAX_ECHO_WORDS = 11
MAX_CHAIN_CHARACTERS = 160
_FEELING = re.compile(
    r"^(i|we)(['\u2019]?m|['\u2019]?re| am| are| was| were| feel| felt| got| get)( (so|really|very|quite|pretty"
    r"|just|feeling|a bit))*"
    r" (\w+ed|sad|happy|angry|mad|glad|upset|afraid|nervous|anxious|furious|proud|grateful|thankful|lonely"
    r"|jealous|guilty"
    r"|bad|good|great|terrible|awful|down|hopeful)(?: (?:that|when|because|since|as)\b ?|$)",
    re.IGNORECASE,
)
_BECAUSE = re.compile(r",? \b(?:because(?! of)|cause(?= i\b| my\b))\s+", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"^((well|so|oh|um|hi|hello|hey|and|yes|yeah|today|yesterday|recently|guess what|the other day|this morning"
    r"|last (night|week|month|year|weekend))[, ]+)+",
    re.IGNORECASE,
)
_TURNED = {
    **{"i": "you", "me": "you", "my": "your", "mine": "yours", "myself": "yourself", "am": "are"},
    **{"we": "you", "us": "you", "our": "your", "ours": "yours", "im": "you're", "ive": "you've"},
    **{"i'm": "you're", "i've": "you've", "i'll": "you'll", "we're": "you're", "we've": "you've"},
    **{f"{verb}nt": f"{verb}n't" for verb in ("do", "did", "does", "was", "is", "ca", "wo", "could", "has", "have")},
}
_SUBJECTS = {"i", "i'm", "im", "i've", "ive", "we", "we're", "we've", "my", "our", "someone", "somebody"}
_LOOSE_ENDS = {"a", "an", "the", "my", "to", "of", "and", "for", "with", "in", "at", "so", "was", "is", "am", "i"}
_STRICKEN = any_of(
    rf"(lost|buried|put|put down|death of) (my|our) {LOVED}",
    rf"(my|our) (best )?{LOVED} (just |recently |has |was |is )?(died|passed away|dead|put|diagnosed|sick|ill"
    r"|cancer|in)",
)
_NUMBERS = {"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}
_VERBS = re.compile(
    r"\b(\w+ed|\w+n'?t|is|are|was|were|has|have|had|got|broke|stole|won|left|took|gave|came|made|ran|lost|keeps)\b"
)


def event_and_cause(text: str) -> tuple[str | None, str | None]:
    """In the speaker's own words. The cause is None unless they named one."""
    event = cause = None
    for sentence in sentences(text):
        sentence = _LEAD_IN.sub("", " ".join(sentence.split())).rstrip(".!?, ")
        if feeling := _FEELING.match(sentence):
            sentence = sentence[feeling.end() :]
            cause = cause or sentence
        first, *reasons = _BECAUSE.split(sentence, maxsplit=1)
        cause = reasons[0] if reasons else cause
        if len(first.split()) >= 3:
            event = event or first
    return _short(event or cause), _short(cause)


def _short(part: str | None) -> str | None:
    if part and len(part) > MAX_CHAIN_CHARACTERS:
        return part[: MAX_CHAIN_CHARACTERS - 3].rsplit(" ", 1)[0] + "..."
    return part or None


def reflected(event: str) -> str | None:
    """Turns "I lost my keys" into "you lost your keys". Only a short clause of everyday words is said back, so
    that no name, PIN, illness or swear word is spoken aloud."""
    words = event.replace("\u2019", "'").lower().split()
    if not 3 <= len(words) <= MAX_ECHO_WORDS or words[0] not in _SUBJECTS or words[-1] in _LOOSE_ENDS:
        return None
    # A second subject means a second clause, whose end cannot be found without punctuation.
    if any(word in _SUBJECTS - {"my", "our", "someone", "somebody"} for word in words[1:]):
        return None
    if words[0] in ("my", "our") and not _VERBS.search(" ".join(words)):
        return None
    if sum(word in _NUMBERS for word in words) > 1:
        return None
    if not all(word in _TURNED or _is_everyday(word) for word in words):
        return None
    turned = " ".join(_TURNED.get(word, word) for word in words)
    if re.match(r"you (\w+ )?(stole|steal)", turned):  # A confession is not for the whole room.
        return None
    return re.sub(r"^you( \w+ly| just| once)? was", r"you\1 were", turned)


def named(text: str, stricken: bool = False) -> dict[str, str]:
    """`who` and `thing`, as in "your dog" and "your wallet", where just one of the kind was named.

    With `stricken`, only someone who is plainly the one who died or fell ill.
    """
    found = {"who": LOVED, "thing": f"({THINGS})"}
    names = {
        slot: set(re.findall(rf"\b(?:my|our) (?:best |little |old |credit |bank )?{kind}\b", normalize(text)))
        for slot, kind in found.items()
    }
    if re.search(
        rf"\b{LOVED}['\u2019]s\b|\b{LOVED} (in law|{LOVED})", text.lower()
    ):  # "My friend's dog" is not theirs.
        names["who"] = set()
    if stricken and not _STRICKEN.search(normalize(text)):
        names["who"] = set()
    return {slot: f"your {each.pop()}" for slot, each in names.items() if len(each) == 1}


def _is_everyday(word: str) -> bool:
    stems = {
        word,
        re.sub("('s|s|d|ed|ing|es)$", "", word),
        re.sub("(ed|ing)$", "e", word),
        re.sub("ie[sd]$", "y", word),
    }
    return bool({*stems, word.removesuffix("s"), re.sub(r"(.)\1(ed|ing)$", r"\1", word)} & _everyday_words())


@cache
def _everyday_words() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("everyday_words.txt").read_text("utf-8").split())
