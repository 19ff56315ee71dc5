"""What news a turn tells, where set words tell it more surely than the text model does."""

import re

from edge_emotion.replies.understanding.wording import PEOPLE, PETS, any_of

THINGS = (
    "card|wallet|purse|bag|backpack|handbag|phone|keys?|passport|tickets?|luggage|suitcase|bike|bicycle|car|laptop"
    "|money|ring|watch|glasses|parcel|package"
)
LOVED = f"({PEOPLE}|{PETS})"

_AFTER_A_NOUN = (
    r"(to|in(?! the)|on|and|but|so|when|who|i|we|it|a|last|this|today|yesterday|recently|just|\w+ \w+ ago)\b"
)
"""Any other word makes the person an owner, as in "I lost my kids' tickets"."""

BAD_NEWS = {
    "miscarriage": any_of(r"miscarr\w+|stillb(orn|irth)|lost (the|our) (baby|pregnancy)(?! weight)"),
    "bereavement": any_of(
        rf"{LOVED} ~ (died|passed on|is dead|(was|got) killed|put (down|to sleep))|passed away|passing away",
        rf"funeral|{LOVED} passed$",
        rf"(lost|losing|buried|death of|loss of) (my|our|his|her|a) (\w+ )?({PEOPLE})(?= {_AFTER_A_NOUN}|$)",
        rf"put (my|our) (\w+ )?({PETS}) (down|to sleep)|put down (my|our) (\w+ )?({PETS})|(he|she) (just )?died",
    ),
    "illness": any_of(
        r"(has|have|got|with|its) (\w+ )?(cancer|dementia|alzheimers|leukemia|a tumou?r|covid|the flu|a fever"
        r"|a migraine)",
        r"diagnosed|terminal(ly)? ill\w*|chemo\w*|in (the )?(hospital|icu|intensive care)|had a (stroke|heart attack)",
        rf"(im|feel|feeling|(is|been|got|fell)) (\w+ )?(sick|ill|unwell)(?! (of|and tired))|{LOVED} is dying",
        r"cancer ~ (back|spread)",
        r"(tests?|results?|scan|biopsy) ~ positive for|(months|weeks) to live|(needs?|having) (surgery|an operation)",
    ),
    "injury": any_of(
        r"(broke|broken|sprained|twisted|fractured|hurt|injured) (my|his|her) (\w+ )?(leg|arm|ankle|wrist|foot"
        r"|back|knee|hip|toe|hand)",
        r"(in|had) an? (\w+ )?(accident|crash|wreck)|(crashed|totall?ed|wrecked) (my|our|the) car",
        r"hit by a (car|truck|bus)",
    ),
    "job_loss": any_of(
        r"(got|was|been|being|getting|get) (fired(?! up)|sacked|laid off|let go|made redundant)|(fired|sacked) me",
        r"(lost|losing) (my|his|her) job|im unemployed",
    ),
    "breakup": any_of(
        r"(broke|broken|breaking|split) up|dumped me|got dumped|divorc\w+|cheat(ed|ing) on me|called off the wedding",
        r"(wife|husband|partner|boyfriend|girlfriend|fiancee?) ~ (left me|leaving me|walked out)",
    ),
    "theft": any_of(
        r"(was|were|got|been|is) (stolen|robbed|mugged|burgled|scammed|hacked|pickpocketed|broken into)",
        r"(someone|somebody|they|thief|he) ~ (stole|broke into|robbed)|stole (my|our)",
    ),
    "lost_thing": any_of(
        rf"(lost|cant find|misplaced) (my|our) (\w+ ){{0,2}}({THINGS})|my ({THINGS}) (is|are) (missing|gone|lost)"
    ),
    "hardship": any_of(
        r"evicted|homeless|bankrupt\w*|foreclos\w+",
        r"(cant|couldnt) (pay|afford) (the |my |our )?(rent|bills|food|mortgage)",
        r"(house|home|flat|apartment) ~ (burned down|burnt down|flooded|destroyed|caught fire)",
        r"(lost|losing) (my|our) (house|home|savings)",
        rf"lost everything|being bullied|deported|({PETS}) (ran away|is missing|went missing)",
    ),
    "setback": any_of(
        r"(failed|flunked) (my|the|a|an|his|her)|(got|was|been) (rejected|turned down|denied)|passed over for",
        r"(didnt|never) (get|pass|make) (the|my|into|a) (\w+ )?(job|promotion|exam|test|team|place|offer|raise"
        r"|college|university)",
    ),
    "delay": any_of(
        r"(flight|train|bus|ferry|appointment|order) ~ (cancell?ed|delayed|is late)",
        r"missed (my|the|our) (flight|train|bus|connection)",
        r"(been|still) waiting ~ (hours?|minutes|ages|forever)|stuck in traffic",
        r"(traffic|queue|line|wait) is (killing|so|too)",
    ),
    "flat_battery": any_of(
        r"(battery|phone|laptop|tablet|watch|headphones) (just |has |is )?(died|dead|flat|dying|ran out)(?! on)"
    ),
    "fault": any_of(
        r"(machine|kiosk|screen|printer|app|reader|scanner|this|thing) ~ (not working|(doesnt|wont|didnt) work"
        r"|is broken|froze|frozen)",
        r"(ate|swallowed|kept) my (card|money|ticket|coins|change)|charged (me )?twice|card ~ declined|overcharged",
    ),
}
"""The gravest first. No smile and no cheerful word makes one of these good."""

GOOD_NEWS = {
    "recovery": any_of(
        r"cancer free|in remission|(beat|survived) cancer|all clear|out of (the )?hospital|recovered|benign",
        r"(cancer|tumou?r) (is|has) (\w+ )?gone$",
    ),
    "new_job": any_of(
        r"(got|landed|offered|received) (a|the|my) (\w+ )?(job|promotion|raise)|(got|was|been) (promoted|hired)"
    ),
    "baby": any_of(
        r"(im|is|were|are) (pregnant|expecting a)|(having|had) (a|our|her|my) (first )?baby",
        r"was (just )?born (today|yesterday|last)",
    ),
    "wedding": any_of(r"(getting|just got) married|(got|getting|im|were|are) engaged|proposed to"),
    "success": any_of(
        r"(passed|aced) (my|the|his|her|all) ~ (exams?|tests?|finals?)|graduated|graduating|(i|we) (just )?won"
    ),
    "trip": any_of(r"(going|leaving|off|booked|planning) ~ (vacation|holiday|trip|cruise|honeymoon)"),
    "birthday": any_of(r"(its|today is) my birthday|my birthday is (today|tomorrow)"),
}
"""Only where the text model finds the turn good too, but for a plain recovery."""

_DENIED = re.compile(
    r"\b(not|never|didnt|wasnt|havent|hasnt|isnt|dont|doesnt|nobody|no one|almost|nearly|if|thought|might)\b"
)
_PUT_RIGHT = any_of(
    r"(but|then|and) ~ (found (it|them|him|her)|got (it|them) back)|(ok|okay|fine|better|well) now",
    "cancer free|in remission",
)
_CATCH = re.compile(r"\b(but|though|although|yet|until|then|wish|hope|hoping|hoped|never|not|no|still|back|again)\b")
_NOT_DONE = re.compile(r"\b(?:didnt|did not|never) (lose|get|fail|miss|die|break|crash)\b|\b(was|were|is)(?:nt| not)\b")
_DONE = {"lose": "lost", "get": "got", "fail": "failed", "miss": "missed", "die": "died", "break": "broke"}
_SARCASM = any_of(
    r"^(oh|just|well) (great|wonderful|perfect|fantastic|brilliant|lovely|joy) (another|now|my|the|its|more|i)",
    r"just what i needed|thanks for nothing|just my luck|yeah right|^(great|wonderful|perfect|fantastic) another",
    r"(love|enjoy) (it when|being|getting|waiting|sitting) ~ (stuck|ignored|late|traffic|hours?|cancell?ed"
    r"|breaks?|hold|line)",
)


def news_in(topics: dict[str, re.Pattern[str]], said: str) -> str | None:
    """The first topic that is told as a fact: "I didn't get fired" is none."""
    for name, pattern in topics.items():
        for found in pattern.finditer(said):
            before = " ".join(said[: found.start()].split()[-2:])
            within = "" if name in ("setback", "fault") else found[0]  # Their own words are denials.
            if not _DENIED.search(f"{before} {within}") and (name == "bereavement" or not _PUT_RIGHT.search(said)):
                return name
    return None


def has_a_catch(said: str) -> bool:
    return bool(_CATCH.search(said))


def averted(said: str) -> bool:
    """Whether all that is told is that something bad did not happen, as in "my card was not stolen"."""
    done = _NOT_DONE.sub(lambda found: found[2] or _DONE.get(found[1], f"{found[1]}ed"), said)
    return done != said and len(said.split()) <= 9 and not has_a_catch(done) and bool(news_in(BAD_NEWS, done))


def is_sarcastic(said: str) -> bool:
    return bool(_SARCASM.search(said))
