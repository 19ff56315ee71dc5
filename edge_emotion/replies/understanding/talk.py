"""Talk that is not news: greetings, questions, and what is asked of the device itself."""

import re

from edge_emotion.replies.understanding.wording import any_of, normalize, sentences

_OPEN = r"^((oh|ok|okay|well|so|um|uh|and|hi|hello|hey|good (morning|afternoon|evening)|please|sorry|excuse me) )*"
_ASKING = re.compile(
    _OPEN + r"((what|where|when|who|why|how|which)(s| (\w+ ){0,2}(is|are|do|does|did|can|could|should|will|would))"
    r"|(can|could|do|did|would|will|are|have|should|may) (you|i|we)|(is|are|does) (there|this|it|the)|tell me)\b"
)

_WHY_ME = re.compile(r"\bwhy\b.*\b(me|i|my|always|everything|everyone|nobody)\b|what (should|can|do) i do$")

ABOUT_US = {
    "identity": any_of(
        r"(are you|youre|is this|am i (talking|speaking) (to|with)) (really |actually |just |even |not )?(an? )?"
        r"(real |actual |live )?(human|person|robot|bot|chatbot|machine|computer|ai|alive|real|conscious|man|woman)",
        r"(who|what) are you$|whats your name|what is your name|how old are you|where (do you live|are you from)",
        r"(do|can) you (have|feel|get) (a |an |any )?(feelings?|emotions?|family|kids|children|pets?|dog|cat|wife"
        r"|husband"
        r"|friends|body|soul|lonely|sad|tired|bored|pain)|are you (married|single|happy|sad|lonely|tired)",
        r"(do|did) you (love|like|eat|sleep|dream)|your favou?rite|(have|did|do) you ever|happened to you",
        r"(what|how) about you",
    ),
    "health_advice": any_of(
        r"(do i have|have i got|could i have|do you think i have|am i|do you think im|(is|could) (it"
        r"|this)( be)?) ~ (depress\w+"
        r"|bipolar|adhd|autis\w+|ocd|ptsd|anxiety|cancer|covid|diabet\w+|dementia|disorder|disease|ill|sick|crazy"
        r"|infect\w+|tumou?r)",
        r"diagnose|what (do|could|might) i have$|what(s| is) wrong with me",
        r"(should|can) i (stop taking|take) ~ (pills?|medic\w+|meds|antidepressants?)",
        r"(what|which) (medicine|medication|pills?|dose|drugs?) ~ (should|can)",
        r"i (think|might|may) (i )?(might )?(have|be|im) ~ (depress\w+|bipolar|adhd|ocd|ptsd|cancer|dementia|disorder)",
    ),
}
"""These come before all news: they have one right answer."""


SMALL_TALK = {
    "how_are_you": re.compile(
        _OPEN + r"(how are you|hows it going|how is it going|how do you do|whats up)( \w+){0,2}$"
    ),
    "greeting": re.compile(
        r"^(hi|hello|hey|hiya|howdy|greetings|good (morning|afternoon|evening|day))( there| robot| again)?$"
    ),
    "farewell": re.compile(r"^(\w+ ){0,4}(bye|goodbye|good night|see you( \w+)?|(have|got) to go( now)?|thats all)$"),
    "thanks": re.compile(
        _OPEN + r"(many )?(thanks|thank you|cheers)( (so|very) much| a lot| for (\w+ ?){1,3}| that helps?\w*)?$"
    ),
    "complaint": any_of(
        r"(youre|you) (\w+ )?(useless|stupid|no help|not helping|dont understand|not listening|suck)|i hate you"
    ),
    "help": re.compile(_OPEN + r"((can|could|will) you help( me)?|i need (some )?help|help( me)?)( please)?$"),
    "request": re.compile(
        _OPEN + r"((id|i would) like (an?|one|two|some|to (buy|book|pay|order))|(can|could) i (have|get|buy)"
        r"|(give|show|tell|sing) me (an?|the)|pretend)\b"
    ),
    "short_answer": re.compile(
        r"^((yes|yeah|yep|no|nope|ok|okay|sure|maybe|right|hm+|um|uh|oh|not really|i guess|i dont know) ?){1,2}$"
    ),
}


_PUT_ON = re.compile(
    r"^(\w+ ){0,2}(im|its|everything is|everythings) (fine|ok|okay|alright|all right|good|nothing)( \w+){0,2}$"
)
_PLEASE = re.compile(r"^please\b|\bplease$")
_THANKS = any_of("thanks|thank you|thankyou|thx|cheers|appreciate (it|that|this|you|your)|much appreciated")
MAX_THANKS_WORDS = 14
_WISH = re.compile(
    _OPEN
    + r"((i|we) (just |only |also |really )?(need|want|would like|must)|(id|wed) like|(im|were|we are) (looking for"
    r"|here (to|for)|trying to)|i will (have|take))\b"
)
_CLAUSE_END = re.compile(r"[,;:]| but | (?=(?:i|we) (?:just|only) (?:want|need)\b)", re.IGNORECASE)
_STATEMENT = re.compile(
    r"^(\w+ ){0,5}?(i|im|ive|id|we|weve|he|hes|she|shes|they|theyre|its|thats|theres|youre|is|are|was|were|has|had"
    r"|isnt|wasnt|got|went|came)\b|^(my|our|his|her|it|this|that|you|yes|yeah|no|not|wow|haha|lol)\b"
)
_COMMAND = re.compile(
    _OPEN + r"(add|book|buy|call|cancel|change|check|find|get|give|help|let|list|look|make|open|order|pay|play|print"
    r"|put|read|remind|remove|renew|reserve|send|set|show|start|stop|switch|take|tell|turn|update)\b"
)
MAX_ORDER_WORDS = 20


def first_of(topics: dict[str, re.Pattern[str]], said: str) -> str | None:
    return next((name for name, pattern in topics.items() if pattern.search(said)), None)


def is_question(sentence: str) -> bool:
    said = normalize(sentence)
    return bool(_ASKING.match(said)) and not _WHY_ME.search(said)


def clauses(text: str) -> list[str]:
    """The parts of a text, each normalized. A transcript may have no comma before "I just want"."""
    parts = (part for sentence in sentences(text) for part in _CLAUSE_END.split(sentence))
    return list(filter(None, map(normalize, parts)))


def ends_in_a_question(text: str) -> bool:
    """Whether the last clause asks something, whatever comes before it."""
    return any(map(is_question, [*sentences(text)[-1:], *clauses(text)[-1:]]))


def is_wish(clause: str) -> bool:
    return bool(_WISH.match(clause))


def is_order(text: str) -> bool:
    """Whether a turn with no feeling in it asks for something: a wish, a command, or a bare "two adults"."""
    said = normalize(text)
    if len(said.split()) > MAX_ORDER_WORDS:
        return False
    last = normalize(sentences(text)[-1])
    if is_wish(last) or _COMMAND.match(last) or any(map(is_wish, clauses(text)[-1:])):
        return True
    return text.rstrip().endswith("?") or not _STATEMENT.match(said)


def says_please(sentence: str) -> bool:
    return bool(_PLEASE.search(normalize(sentence)))


def says_thanks(text: str) -> bool:
    """Whether a short turn thanks the listener. A longer one has more to it than that."""
    said = normalize(text)
    return len(said.split()) <= MAX_THANKS_WORDS and bool(_THANKS.search(said))


def says_fine(said: str) -> bool:
    return bool(_PUT_ON.match(said))
