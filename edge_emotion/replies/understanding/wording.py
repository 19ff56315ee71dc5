"""One spelling for what was typed or transcribed, so that a pattern needs to know only that one."""

import re
import unicodedata

PEOPLE = (
    "mother|mom|mum|mommy|father|dad|parents?|brother|sister|son|daughter|wife|husband|partner|boyfriend|girlfriend"
    "|fiancee?|grandmother|grandma|granny|nan|grandfather|grandpa|grandad|grandparents?|grandson|granddaughter|aunt"
    "|uncle|cousin|niece|nephew|baby|child|children|kids?|toddler|friends?|neighbou?r|family"
)
PETS = "dogs?|cats?|puppy|kitten|pet|horse|hamster|rabbit|bird|parrot|fish|goldfish"
THINGS = (
    "card|wallet|purse|bag|backpack|handbag|phone|keys?|passport|tickets?|luggage|suitcase|bike|bicycle|car|laptop"
    "|money|ring|watch|glasses|parcel|package"
)
LOVED = f"({PEOPLE}|{PETS})"
_SAME = {
    **{"wanna": "want to", "gonna": "going to", "dunno": "dont know", "u": "you", "r": "are", "ur": "your"},
    **{"i am": "im", "i have been": "ive been", "you are": "youre", "it is": "its", "there is": "theres"},
    **{"cannot": "cant", "can not": "cant", "will not": "wont", "my self": "myself", "any more": "anymore"},
    **{f"{verb} not": f"{verb}nt" for verb in ("do", "does", "did", "could", "would", "was", "were")},
}
_SAID_OTHERWISE = re.compile(rf"\b({'|'.join(_SAME)})\b")


def normalize(text: str) -> str:
    """Lower case, with single spaces, and no accents, apostrophes or punctuation."""
    text = unicodedata.normalize("NFKD", text).casefold()
    if not text.isascii():
        text = "".join(each for each in text if unicodedata.category(each) not in ("Mn", "Cf"))
    text = re.sub("['\u2018\u2019`]", "", re.sub("['\u2019]ll\\b", " will", text))
    text = " ".join(re.findall(r"[^\W_]+", text))
    for _ in range(2):  # "r u" and "u r" take two steps.
        text = _SAID_OTHERWISE.sub(lambda found: _SAME[found[0]], text)
    return text


def sentences(text: str) -> list[str]:
    return [each for each in re.split(r"(?<=[.!?])\s+|\s*\n\s*", text.strip()) if each]


def any_of(*patterns: str) -> re.Pattern[str]:
    """Matches whole words of normalized text. ` ~ ` in a pattern stands for up to three other words."""
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b".replace(" ~ ", r" (?:\w+ ){0,3}?"))


def as_spoken(text: str) -> str:
    """The words alone, in lower case and with their apostrophes, so that a transcript reads as the typed text does."""
    text = unicodedata.normalize("NFKC", text).lower()
    text = "".join(each for each in text if unicodedata.category(each) != "Cf")
    return " ".join(re.findall(r"[^\W_]+(?:'[^\W_]+)*", re.sub("[\u2018\u2019`]", "'", text)))
