"""Decide what a turn calls for, from its words, the text model's reading, the turns before and the emotion seen."""

from collections.abc import Sequence
from dataclasses import dataclass

from edge_emotion.empathy import topics
from edge_emotion.empathy.crisis import crisis_in
from edge_emotion.empathy.talk import ABOUT_US, SMALL_TALK, first_of, is_question, says_fine
from edge_emotion.empathy.wording import plain, sentences
from edge_emotion.events import TextReading

BAD_SITUATIONS = {
    **dict.fromkeys(("afraid", "anxious", "apprehensive", "terrified"), "fear"),
    **dict.fromkeys(("angry", "annoyed", "furious", "jealous"), "angry"),
    **dict.fromkeys(("ashamed", "devastated", "disappointed", "embarrassed", "guilty", "lonely", "sad"), "sad"),
    "disgusted": "disgust",
}
GOOD_SITUATIONS = dict.fromkeys(
    (
        *("anticipating", "confident", "content", "excited", "faithful", "grateful", "hopeful", "impressed"),
        *("joyful", "prepared", "proud", "trusting"),
    ),
    "happy",
)
EITHER_SITUATIONS = {"caring": "neutral", "nostalgic": "neutral", "sentimental": "neutral", "surprised": "surprise"}
"""These can be good or bad. Each table gives the nearest of the seven labels."""
BAD_LABELS = ("sad", "angry", "fear", "disgust")
_LIVELY = ("anticipating", "excited", "impressed", "joyful", "proud")
_LABEL_OF_NEWS = {"theft": "angry", "delay": "angry", "fault": "angry", "sarcasm": "angry", "lost_thing": "fear"}

BAD_BELOW = -0.12
GOOD_ABOVE = 0.18
"""Good news needs the more evidence, as cheer at bad news is the worse mistake."""
PLAINNESS = 0.6
"""Every text is given a situation, even one that tells none, so it counts for less where the words are plain."""
SURE_SITUATION = 0.3
"""Below this, the phrases of the mood are safer than those of the situation."""


@dataclass(frozen=True)
class Appraisal:
    """What a turn calls for: the subjects to answer from, the tone, and the speaker's emotion."""

    subjects: tuple[str, ...]
    """The tables of phrases that suit, the best first."""
    tone: str
    emotion: str | None = None
    situation: str | None = None
    mood: str | None = None
    """bad, good or neutral for news. None for talk that has a set answer."""


def appraise(
    text: str, reading: TextReading, earlier: Sequence[str] = (), seen: str | None = None, alarmed: bool = False
) -> Appraisal:
    """`earlier` are the speaker's own turns, the latest last. `alarmed` says that any turn so far told of a crisis."""
    said = plain(text)
    if crisis := crisis_in(text):
        emotion = reading.label if reading.label in BAD_LABELS else "sad" if crisis == "self_harm" else "fear"
        return Appraisal((crisis,), "serious", emotion, _likeliest(reading, BAD_SITUATIONS))
    talk = first_of(ABOUT_US, said)
    news = topics.news_in(topics.BAD_NEWS, said) or ("sarcasm" if topics.is_sarcastic(said) else None)
    if alarmed and talk != "identity":
        return Appraisal(("after_crisis",), "serious", seen, _likeliest(reading, BAD_SITUATIONS))
    if news and talk == "identity":
        return Appraisal(("identity_at_bad_news",), "gentle", "sad", _likeliest(reading, BAD_SITUATIONS))
    if news and not talk:
        emotion = reading.label if reading.label in BAD_LABELS else _LABEL_OF_NEWS.get(news, "sad")
        return Appraisal((news, "bad"), "gentle", emotion, _likeliest(reading, BAD_SITUATIONS), "bad")
    grave = any(topics.news_in(topics.BAD_NEWS, plain(turn)) for turn in earlier[-2:])
    lean = _lean(reading)
    talk = talk or first_of(SMALL_TALK, said)
    if not talk and reading.scores is None:
        talk = "unknown_language" if reading.reason == "unknown_language" else "no_words"
    elif not talk and len(parts := sentences(text)) == 1 and is_question(parts[0]) and not _heartfelt(reading):
        talk = "question"
    if talk:
        low = grave or seen in BAD_LABELS or talk in ("health_advice", "complaint")
        tone = "gentle" if low else "warm" if talk in ("greeting", "thanks", "farewell") else "calm"
        return Appraisal((talk,), tone, seen or reading.label, reading.situation if earlier else None)
    good_news = topics.news_in(topics.GOOD_NEWS, said)
    if good_news == "recovery" and not topics.has_a_catch(said) and seen not in BAD_LABELS:
        # The text model hears the illness, and not that it is over.
        return Appraisal((good_news, "good"), "warm", "happy", _likeliest(reading, GOOD_SITUATIONS), "good")
    if lean < BAD_BELOW and topics.averted(said):
        return Appraisal(("neutral",), "calm", seen or "neutral", None, "neutral")
    if lean < BAD_BELOW:
        return _by_situation("bad", reading, BAD_SITUATIONS, seen)
    if seen in BAD_LABELS:
        if lean > GOOD_ABOVE or says_fine(said):
            return Appraisal(("mixed",), "gentle", seen, reading.situation)
        return Appraisal(("bad",), "gentle", seen, _likeliest(reading, BAD_SITUATIONS), "bad")
    if grave and not good_news:
        return Appraisal(("after_bad_news",), "gentle", reading.label, reading.situation)
    if lean > GOOD_ABOVE or (lean > 0 and (good_news or seen == "happy")):
        if good_news:
            return Appraisal((good_news, "good"), "bright", "happy", _likeliest(reading, GOOD_SITUATIONS), "good")
        return _by_situation("good", reading, {**GOOD_SITUATIONS, **EITHER_SITUATIONS}, seen)
    return _by_situation("neutral", reading, EITHER_SITUATIONS, seen)


def mood_of(reading: TextReading) -> str:
    lean = _lean(reading)
    return "bad" if lean < BAD_BELOW else "good" if lean > GOOD_ABOVE else "neutral"


def _lean(reading: TextReading) -> float:
    """From -1 for bad to 1 for good. The sentiment knows the words used, and the situation knows the story."""
    if not (reading.sentiment_scores and reading.situation_scores):
        return 0.0
    story = sum(map(reading.situation_scores.__getitem__, GOOD_SITUATIONS))
    story -= sum(map(reading.situation_scores.__getitem__, BAD_SITUATIONS))
    story *= 1 - PLAINNESS * reading.sentiment_scores["neutral"]
    return (story + reading.sentiment_scores["positive"] - reading.sentiment_scores["negative"]) / 2


def _heartfelt(reading: TextReading) -> bool:
    """A cry such as "why does this always happen to me?" asks for no answer."""
    return reading.label in ("happy", *BAD_LABELS) or reading.sentiment == "negative"


def _likeliest(reading: TextReading, among: dict[str, str]) -> str | None:
    return max(among, key=reading.situation_scores.__getitem__) if reading.situation_scores else None


def _by_situation(mood: str, reading: TextReading, among: dict[str, str], seen: str | None) -> Appraisal:
    situation = _likeliest(reading, among) or ""
    sure = (reading.situation_scores or {}).get(situation, 0.0) >= SURE_SITUATION
    subjects = (situation, mood) if sure else (mood,)
    if mood == "bad":
        emotion = next(each for each in (reading.label, seen, among[situation]) if each in BAD_LABELS)
        return Appraisal(subjects, "gentle", emotion, situation, mood)
    if mood == "good":
        emotion = "surprise" if "surprise" in (reading.label, among[situation]) else "happy"
        return Appraisal(subjects, "bright" if sure and situation in _LIVELY else "warm", emotion, situation, mood)
    return Appraisal(subjects, "calm", seen or reading.label, reading.situation, mood)
