"""Make a written line sound like a transcript: with hesitations, other talk around it, and slips."""

import random
import re
from collections.abc import Sequence

from edge_emotion.replies.understanding.wording import as_spoken

OPENINGS = (
    *("um", "uh", "er", "so", "well", "look", "listen", "oh", "okay so", "yeah", "yeah so", "hi", "hello", "hey"),
    *("excuse me", "sorry", "sorry to bother you", "hello can you hear me", "is this thing on", "please", "right"),
    *("good morning", "hi there um", "the thing is", "to be honest", "honestly", "basically", "actually", "i mean"),
    *("i think", "you know what", "i don't know who to tell but", "i just wanted to say", "oh god", "no wait"),
    *("i don't know if you're the right one to ask but", "i've just got here and", "one more thing", "thanks but"),
)
ENDINGS = (
    *("please", "you know", "okay", "thanks", "thank you", "sorry", "i think", "mate", "love", "man", "really", "um"),
    *("to be honest", "that's all", "so yeah", "what do i do", "what should i do", "can you help", "hello", "anyway"),
    *("did you get that", "do you understand", "if that makes sense", "i don't know", "right now", "today"),
)
SAID_OTHERWISE = {
    **{"i'm": "i am", "it's": "it is", "there's": "there is", "can't": "cannot", "don't": "do not", "i've": "i have"},
    **{"going to": "gonna", "want to": "wanna", "someone": "somebody", "somebody": "someone", "mum": "mom"},
    **{"man": "guy", "woman": "lady", "tablets": "pills", "toilet": "restroom", "lift": "elevator", "shop": "store"},
    **{"husband": "partner", "wife": "girlfriend", "dad": "father", "son": "boy", "daughter": "little girl"},
}
ADULTS = (
    *("he", "she", "someone", "somebody", "a man", "a woman", "this guy", "this lady", "an old man", "a passenger"),
    *("a customer", "my husband", "my wife", "my friend", "my mum", "my dad", "my sister", "my brother"),
    *("my colleague", "my grandma", "my partner", "the man next to me", "one of your staff", "a young woman"),
)
PLACES = (
    *("on platform two", "at gate nine", "by the checkout", "in the waiting room", "near the entrance", "over here"),
    *("in the car park", "on the second floor", "at the bus stop", "in aisle four", "by the cash machine", "outside"),
    *("in the lobby", "at the station", "in the pharmacy", "downstairs", "next to the ticket office", "at the bank"),
)
_ADULT = re.compile(rf"^({'|'.join(ADULTS)})\b")


def moved(text: str) -> str:
    """The line about another adult, or in another place, as neither says whether it is a crisis."""
    dice = random.Random(text)
    line = as_spoken(text)
    if _ADULT.match(line):
        return _ADULT.sub(dice.choice(ADULTS), line)
    place = dice.choice(PLACES)
    return dice.choice((f"{line} {place}", f"i'm {place} and {line}"))


def spoken_variants(text: str, other_talk: Sequence[str]) -> list[str]:
    """Three ways in which the line might be heard. They are the same on every run."""
    dice = random.Random(text)
    line = as_spoken(text)
    other = as_spoken(dice.choice(other_talk))
    variants = [
        f"{dice.choice(OPENINGS)} {line}",
        f"{dice.choice(('', *OPENINGS))} {line} {dice.choice(ENDINGS)}",
        dice.choice((f"{other} {line}", f"{other} {dice.choice(OPENINGS)} {line}", f"{line} {other}")),
    ]
    return [_with_slips(variant, dice) for variant in variants]


def _with_slips(line: str, dice: random.Random) -> str:
    for usual, other in SAID_OTHERWISE.items():
        if dice.random() < 0.4:
            line = f" {line} ".replace(f" {usual} ", f" {other} ")
    words = line.split()
    place = dice.randrange(len(words))
    if dice.random() < 0.25:
        words.insert(place, dice.choice((words[place], "um", "uh", "like")))
    line = " ".join(words)
    return line.replace("'", "") if dice.random() < 0.3 else line
