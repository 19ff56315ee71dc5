"""Tell a child who is missing from one who has died, as "I lost my son" can mean either."""

import re

from edge_emotion.replies.understanding.news import THINGS
from edge_emotion.replies.understanding.wording import any_of, normalize

_AGE = r"\w+ (year|month)s? old"
_CHILD = (
    rf"(my|our|his|her|their) ((little|young|younger|youngest|small|eldest|oldest|only|two|three|baby|{_AGE}) ){{0,3}}"
    rf"((grand|step)?(sons?|daughters?|child|children|kids?)|toddler|baby|boys?|girls?|niece|nephew|{_AGE}"
    r"|little (one|brother|sister))"
    rf"(?! ({THINGS}|weight|pass|railcard|seat|toy|coat|friend|dog|cat)\b)"
)
_PLACE = (
    r"(somewhere )?((in|at|on|near|by|inside|outside) (the |this |a )?(\w+ )?(station|platform|train|bus|airport"
    r"|terminal|gates?|crowd|shop|store|supermarket|mall|park|museum|zoo|beach|toilets?|escalator|lift|queue)"
    r"(?! (crash|accident|fire|attack|bombing|shooting))|(in |around |near )?here)"
)
_PAST = (
    r"(\w+ ){0,3}?(years?|months?|weeks?|days|long time) (ago|back)|last (year|month|week|summer|winter|spring|autumn"
    r"|fall|christmas)|(in|since) ((19|20)\d\d|january|february|march|april|may|june|july|august|september|october"
    r"|november|december)|(this|that) year|when (i|he|she) was|once|in a dream|recently|since (i|we) lost"
)
_LOST = rf"(?<!nearly )(?<!almost )(?<!not )(?<!havent )(?<!never )lost {_CHILD}"

_ANY_LOSS = any_of(_LOST)
_MISSING = any_of(
    rf"(cant find|lost sight of|lost track of|separated from) {_CHILD}",
    rf"{_CHILD} ((is|are|has|have|got|just|gone|went) ){{1,3}}"
    r"((?<!has )(?<!have )lost(?! (a|an|the|his|her|their|my|our|it|in thought|weight)\b)"
    r"|missing(?! (me|his|her|a|the|out|school)\b))",
    rf"{_CHILD} ((has|have|just) )*(wandered (off|away)|disappeared|vanished)",
)
_AT_A_PLACE = any_of(rf"{_LOST} {_PLACE}")
_AT_A_PLACE_LONG_AGO = any_of(rf"{_LOST} {_PLACE} ({_PAST})", rf"({_PAST}) (i|we) {_LOST}")
_SEARCHING = any_of(
    r"(cant|help me|help us) find (him|her|them)|(minutes?|seconds?|moment) ago|just now|have you seen",
    r"(hes|shes|is|was) wearing",
)
_DEATH = any_of(
    rf"{_LOST} to|lost our baby|(?<!phone )(?<!battery )(died|dead)|death|passed (away|on)|killed|murdered|funeral",
    r"buried|grave|grief|griev\w+|mourn\w*|heaven|anniversary|miss (him|her|them)|cancer|leuka?emia|illness|covid",
    r"suicide|overdose|accident|crash|war|miscarr\w+|stillb\w+|pregnan\w+|(at|in|during) (child)?birth|custody",
)
_FOUND = any_of(r"(but|and|then) ((i|we|ive|weve|they|have) )*found (him|her|them)( again| now)?$")
_LONG_AGO = any_of(_PAST)
_DIED = re.compile(r"^((no|i mean|i meant) )*(he|she|they) (died|passed away|(was|were) killed)\b")
_POSSESSIVE = re.compile("(?<=\\w)['\u2019]s\\b|(?<=s)['\u2019](?= )")


def child_is_missing(text: str) -> bool:
    """A child who is "lost" is missing, unless the text has a sign of a death or of long ago."""
    said = normalize(_POSSESSIVE.sub(_without_possessive, text))
    if not (_ANY_LOSS.search(said) or _MISSING.search(said)) or _FOUND.search(said):
        return False
    if _SEARCHING.search(said):
        return True
    if _AT_A_PLACE.search(said):
        return not _AT_A_PLACE_LONG_AGO.search(said)
    if _MISSING.search(said):
        return not _LONG_AGO.search(said)
    return not (_DEATH.search(said) or _LONG_AGO.search(said))


def explains_a_death(text: str) -> bool:
    """Whether a later turn says that the child died long ago, as in "no, he died last year"."""
    said = normalize(text)
    return bool(_DIED.match(said) and _LONG_AGO.search(said))


def _without_possessive(possessive: re.Match[str]) -> str:
    """Makes another word of "my son's", which would read as "my sons". It leaves "he's" and "my son's gone"."""
    before, after = possessive.string[: possessive.start()], possessive.string[possessive.end() :]
    if re.search(r"\b(he|she|it|there)$", before[-6:], re.IGNORECASE):
        return possessive[0]
    return " is" if re.match(r" (gone|lost|missing)\b", after) else "own"
