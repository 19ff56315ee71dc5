"""Set a line of news in a longer story, as people tell it with their feelings and with what came of it."""

import random

from edge_emotion.replies.understanding.news import GOOD_NEWS

WHEN = ("", "", "last week", "a few years ago", "yesterday", "so recently", "I just found out that", "the other day")
BAD_LEADS = (
    *("I was devastated when", "I felt so awful when", "I was really upset because", "I couldn't believe it when"),
    *("it's been a rough month because", "I was so angry when", "I'm really worried because", "I was shocked that"),
    *("things were going well until", "I remember how hard it was when", "I was at work when I heard that"),
)
GOOD_LEADS = (
    *("I was so happy when", "I'm really excited because", "I couldn't believe it when", "I felt so proud when"),
    *("it's been a great month because", "I was really looking forward to things when", "I'm so grateful that"),
)
BAD_TAILS = (
    *("and I don't know what to do with myself", "it is horrible and it has ruined all my plans", "I was so upset"),
    *("and I haven't been the same since", "I feel really bad whenever people ask me about it", "I was livid"),
    *("and now the house feels very quiet every night", "and my family has been arguing about everything"),
    *("it took me a long time to get over it", "not sure how this is going to turn out", "it's been really hard"),
    *("and I have been struggling with it for a while now", "I never thought that it would happen to us"),
)
GOOD_TAILS = (
    *("and I can't stop smiling", "I did not expect it at all", "it feels like good things are about to happen"),
    *("I'm so happy", "and the whole family is going out to celebrate", "it's all I can think about"),
    *("it was one of the best days of my life", "and I have been telling everyone I meet about it"),
)
SMILES = (
    "",
    "",
    "haha",
    "lol so",
    "great news",
    "good news",
    "guess what",
    "yay",
    "wonderful",
    "funny story",
    "ha well",
)
ASIDES = (
    *("", "", "", "haha", "isn't that great", "at the store yesterday", "and I go there all the time", "a year ago"),
    *("when I was trying to buy some things in town", "I can't believe it", "and now I have to call the company"),
)


def in_stories(text: str, kind: str) -> list[str]:
    """Three tellings, the same on every run. No news gets either mood, and bad news is once told with a smile."""
    dice = random.Random(text)
    good = kind in GOOD_NEWS or (kind == "none" and dice.random() < 0.4)
    leads, tails = (GOOD_LEADS, GOOD_TAILS) if good else (BAD_LEADS, BAD_TAILS)
    return [
        f"{dice.choice(WHEN)} {text} {' '.join(dice.sample(tails, dice.choice((1, 2))))}",
        f"{dice.choice(leads)} {text} {dice.choice(('', *tails))}",
        f"{dice.choice(SMILES)} {text} {dice.choice(ASIDES)}",
    ]
