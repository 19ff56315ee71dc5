"""Decide what a turn calls for, from its words, the text model's reading, the turns before and the emotion seen."""

from collections.abc import Sequence
from dataclasses import dataclass

from edge_emotion.events import TextReading
from edge_emotion.replies.understanding.alarm import Alarm
from edge_emotion.replies.understanding.concerns import asks_for_information
from edge_emotion.replies.understanding.guard import Risk
from edge_emotion.replies.understanding.needs import Needs
from edge_emotion.replies.understanding.news import BAD_NEWS, GOOD_NEWS, has_a_catch
from edge_emotion.replies.understanding.talk import (
    ABOUT_US,
    SMALL_TALK,
    ends_in_a_question,
    first_of,
    is_order,
    is_question,
    says_fine,
    says_please,
    says_thanks,
)
from edge_emotion.replies.understanding.wording import any_of, normalize, sentences
from edge_emotion.replies.writing.site_topics import Topic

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
_LABEL_OF_NEWS = {"theft": "angry", "lost_thing": "fear"}
_SERVICE_NEWS = ("delay", "fault")
_NEVER_OVER = ("miscarriage", "bereavement")
_SUBJECT_OF_ACT = {"stop": "stop", "repeat": "nothing_to_repeat", "slower": "nothing_to_repeat"}
"""A reply that can be said again is, and its turn is not appraised."""
_BLAME = any_of(r"(you|youve|they|theyve) (\w+ )?(lost|misplaced)")
_WANTS_TO_KNOW = any_of(r"(i|we|id|wed) (just |only |would )?(want|need|like) to know")

BAD_BELOW = -0.12
GOOD_ABOVE = 0.18
"""Good news needs the more evidence, as cheer at bad news is the worse mistake."""
PLAINNESS = 0.6
"""Every text is given a situation, even one that tells none, so it counts for less where the words are plain."""
SURE_SITUATION = 0.3
"""Below this, the phrases of the mood are safer than those of the situation."""
CLEARLY_NEUTRAL = 0.7
"""From this score up, the situation does not overturn a neutral label."""


@dataclass(frozen=True, repr=False)
class ParsedTurn:
    """One turn, and all that was made of its words."""

    text: str
    reading: TextReading
    needs: Needs
    risk: Risk | None
    topic: Topic | None
    act: str | None = None
    """Its dialogue act, such as `stop`."""
    news: str | None = None
    earlier_news: tuple[str | None, ...] = ()
    """That of the speaker's last two turns."""

    @property
    def complains(self) -> bool:
        """A calm question is no complaint. The score reacts to single words, as in "I've an hour to kill"."""
        calm_question = self.reading.label not in BAD_LABELS and asks_for_information(self.text)
        return self.needs.complaint and not calm_question

    @property
    def asks_for_topic(self) -> bool:
        return self.topic is not None and asks_for_information(self.text)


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
    topic: Topic | None = None
    """The site's own topic, whose answer takes the place of the phrases."""


def appraise(
    parsed: ParsedTurn, history: Sequence[str], seen: str | None, alarm: Alarm, change: str | None
) -> Appraisal:
    """`change` is what this turn did to the alarm."""
    if change == "called_off":
        return Appraisal(("after_emergency", "relief", "good"), "warm", "happy")
    if alarm.asked:
        return Appraisal((f"check_{alarm.asked.kind}",), "calm", _expressed(parsed.reading, seen))
    if alarm.crisis and change == "raised":
        kind = parsed.risk.kind if parsed.risk and parsed.risk.sure else alarm.crisis
        usual = "sad" if kind == "self_harm" else "fear"
        emotion = parsed.reading.label if parsed.reading.label in BAD_LABELS else usual
        return Appraisal((kind,), "serious", emotion, _top_situation(parsed.reading, BAD_SITUATIONS))
    if parsed.act in _SUBJECT_OF_ACT and not parsed.topic:
        return Appraisal((_SUBJECT_OF_ACT[parsed.act],), "serious" if alarm.crisis else "calm", seen)
    if alarm.crisis:
        return _after_alarm(parsed, seen, alarm.crisis)
    after_bad_news = any(news in BAD_NEWS and news not in _SERVICE_NEWS for news in parsed.earlier_news)
    bad_news = parsed.news if parsed.news in BAD_NEWS else None
    return (
        _as_yes_or_no(parsed, history, seen, after_bad_news)
        or _as_trouble_over(parsed, bad_news)
        or _as_topic(parsed, seen, bad_news)
        or _as_call_for_staff(parsed, seen)
        or _as_bad_news(parsed, seen, bad_news)
        or _as_small_talk(parsed, history, seen, after_bad_news)
        or _by_mood(parsed, seen, after_bad_news)
    )


def _after_alarm(parsed: ParsedTurn, seen: str | None, crisis: str) -> Appraisal:
    situation = _top_situation(parsed.reading, BAD_SITUATIONS)
    if first_of(ABOUT_US, normalize(parsed.text)) == "identity" and not parsed.needs.person:
        return Appraisal(("identity",), "serious", seen, situation)
    seeks_aid = parsed.risk and parsed.risk.kind == crisis == "emergency" and parsed.asks_for_topic
    topic = parsed.topic if seeks_aid or not parsed.risk else None
    return Appraisal(("after_crisis",), "calm" if topic else "serious", seen, situation, topic=topic)


def _as_yes_or_no(
    parsed: ParsedTurn, history: Sequence[str], seen: str | None, after_bad_news: bool
) -> Appraisal | None:
    """The text model hears a complaint in a bare "no", so this comes before all that it decides."""
    if parsed.act not in ("yes", "no") or parsed.topic:
        return None
    subjects = (parsed.act, "short_answer") if _asked_a_question(history) else ("short_answer",)
    return Appraisal(subjects, "gentle" if after_bad_news or seen in BAD_LABELS else "calm", seen or "neutral")


def _asked_a_question(history: Sequence[str]) -> bool:
    return bool(history) and history[-1].rstrip().endswith("?")


def _as_trouble_over(parsed: ParsedTurn, bad_news: str | None) -> Appraisal | None:
    """It comes before the topics: "the printer works now" is no question about the printer."""
    needs = parsed.needs
    if not (needs.all_clear or needs.resolved) or needs.person or bad_news in _NEVER_OVER:
        return None
    if parsed.topic and parsed.topic.is_follow_up:
        return None
    if ends_in_a_question(parsed.text):
        return None
    emotion = "surprise" if parsed.reading.label == "surprise" else "happy"
    subjects = ("relief", "good") if needs.all_clear else ("resolved", "good")
    return Appraisal(subjects, "warm", emotion, _top_situation(parsed.reading, GOOD_SITUATIONS))


def _as_topic(parsed: ParsedTurn, seen: str | None, bad_news: str | None) -> Appraisal | None:
    if parsed.topic is None:
        return None
    if bad_news in _NEVER_OVER and not any(map(is_question, sentences(parsed.text))):
        return None  # "My dog died" is near to "can I bring my dog", and asks nothing.
    emotion = _expressed(parsed.reading, seen)
    upset = emotion in BAD_LABELS or parsed.complains or bad_news
    tone = "gentle" if upset else "warm" if emotion == "happy" else "calm"
    return Appraisal(("topic",), tone, emotion, topic=parsed.topic)


def _as_call_for_staff(parsed: ParsedTurn, seen: str | None) -> Appraisal | None:
    emotion = _expressed(parsed.reading, seen)
    if parsed.needs.person:
        upset = emotion in BAD_LABELS or parsed.complains
        return Appraisal(("wants_person", "request"), "gentle" if upset else "calm", emotion)
    if parsed.needs.refund:
        return Appraisal(("refund", "fault"), "gentle", emotion)
    return None


def _as_bad_news(parsed: ParsedTurn, seen: str | None, bad_news: str | None) -> Appraisal | None:
    """Bad news, a complaint, or sarcasm. No smile and no cheerful word makes these good."""
    said = normalize(parsed.text)
    reading = parsed.reading
    situation = _top_situation(reading, BAD_SITUATIONS)
    about_us = first_of(ABOUT_US, said)
    if about_us == "identity" and bad_news:
        return Appraisal(("identity_at_bad_news",), "gentle", "sad", situation)
    if about_us and not parsed.complains:
        return None
    if bad_news and bad_news not in _SERVICE_NEWS and not (bad_news == "lost_thing" and _BLAME.search(said)):
        emotion = reading.label if reading.label in BAD_LABELS else _LABEL_OF_NEWS.get(bad_news, "sad")
        return Appraisal((bad_news, "bad"), "gentle", emotion, situation, "bad")
    sarcastic = parsed.news == "sarcasm"
    if not (bad_news or sarcastic or parsed.complains) or first_of(SMALL_TALK, said) == "complaint":
        return None
    subject = "delay" if bad_news == "delay" else "fault" if bad_news or parsed.complains else "sarcasm"
    # The label is the one that `text` gives, so that the two commands agree.
    label = _expressed(reading, seen if seen in BAD_LABELS else None)
    return Appraisal((subject,), "gentle", label, situation, "bad")


def _as_small_talk(
    parsed: ParsedTurn, history: Sequence[str], seen: str | None, after_bad_news: bool
) -> Appraisal | None:
    """Talk that has a set answer. `after_bad_news` says that bad news was told just before."""
    reading = parsed.reading
    said = normalize(parsed.text)
    talk = first_of(ABOUT_US, said) or first_of(SMALL_TALK, said)
    if not talk and reading.scores is None:
        talk = "unknown_language" if reading.reason == "unknown_language" else "no_words"
    talk = talk or _thanks_or_request(parsed, answering=_asked_a_question(history))
    if not talk:
        return None
    low = after_bad_news or seen in BAD_LABELS or talk in ("health_advice", "complaint")
    tone = "gentle" if low else "warm" if talk in ("greeting", "thanks", "farewell") else "calm"
    return Appraisal((talk,), tone, seen or reading.label, reading.situation if history else None)


def _thanks_or_request(parsed: ParsedTurn, answering: bool) -> str | None:
    """`answering` says that the device has just asked a question, whose answer may look like an order."""
    reading = parsed.reading
    parts = sentences(parsed.text)
    heartfelt = reading.label in ("happy", *BAD_LABELS)
    if ends_in_a_question(parsed.text) and not heartfelt:
        return "question"
    if says_please(parts[-1]) and reading.label not in BAD_LABELS:
        return "question" if is_question(parts[-1]) else "request"
    if says_thanks(parsed.text) and (reading.fine or {}).get("gratitude", 0) >= 0.5:
        return "thanks"
    if reading.label == "neutral" and _WANTS_TO_KNOW.search(normalize(parts[-1])):
        return "question"
    if reading.label == "neutral" and not answering and is_order(parsed.text):
        return "question" if parts[-1].endswith("?") else "request"
    return None


def _by_mood(parsed: ParsedTurn, seen: str | None, after_bad_news: bool) -> Appraisal:
    """Any other turn, by the mood and the situation that the text model reads."""
    said = normalize(parsed.text)
    reading = parsed.reading
    polarity = _polarity(reading)
    good_news = parsed.news if parsed.news in GOOD_NEWS else None
    if good_news == "recovery" and not has_a_catch(said) and seen not in BAD_LABELS:
        # The text model hears the illness, and not that it is over.
        return Appraisal((good_news, "good"), "warm", "happy", _top_situation(reading, GOOD_SITUATIONS), "good")
    if polarity < BAD_BELOW and parsed.news == "averted":
        return Appraisal(("neutral",), "calm", seen or "neutral", None, "neutral")
    if polarity < BAD_BELOW and reading.label == "surprise" and reading.sentiment != "negative":
        return Appraisal(("surprised", "neutral"), "calm", "surprise", "surprised", "neutral")
    if polarity < BAD_BELOW:
        return _by_situation("bad", reading, BAD_SITUATIONS, seen)
    if seen in BAD_LABELS:
        if polarity > GOOD_ABOVE or says_fine(said):
            return Appraisal(("mixed",), "gentle", seen, reading.situation)
        return Appraisal(("bad",), "gentle", seen, _top_situation(reading, BAD_SITUATIONS), "bad")
    if after_bad_news and not good_news:
        return Appraisal(("after_bad_news",), "gentle", reading.label, reading.situation)
    # Every text is given a situation, and "I am not angry" gets a contented one.
    plain_words = reading.label == reading.sentiment == "neutral"
    if (polarity > GOOD_ABOVE and not plain_words) or (polarity > 0 and (good_news or seen == "happy")):
        if good_news:
            return Appraisal((good_news, "good"), "bright", "happy", _top_situation(reading, GOOD_SITUATIONS), "good")
        return _by_situation("good", reading, {**GOOD_SITUATIONS, **EITHER_SITUATIONS}, seen)
    return _by_situation("neutral", reading, EITHER_SITUATIONS, seen)


def _expressed(reading: TextReading, seen: str | None) -> str | None:
    """The label of the words, unless they are plain or cheerful and the face or the voice says otherwise."""
    if reading.label in BAD_LABELS or seen in (None, "neutral"):
        return reading.label
    return seen


def mood_of(reading: TextReading) -> str:
    polarity = _polarity(reading)
    return "bad" if polarity < BAD_BELOW else "good" if polarity > GOOD_ABOVE else "neutral"


def _polarity(reading: TextReading) -> float:
    """From -1 for bad to 1 for good. The sentiment knows the words used, and the situation knows the story."""
    if not (reading.sentiment_scores and reading.situation_scores):
        return 0.0
    story = sum(map(reading.situation_scores.__getitem__, GOOD_SITUATIONS))
    story -= sum(map(reading.situation_scores.__getitem__, BAD_SITUATIONS))
    story *= 1 - PLAINNESS * reading.sentiment_scores["neutral"]
    return (story + reading.sentiment_scores["positive"] - reading.sentiment_scores["negative"]) / 2


def _top_situation(reading: TextReading, among: dict[str, str]) -> str | None:
    return max(among, key=reading.situation_scores.__getitem__) if reading.situation_scores else None


def _by_situation(mood: str, reading: TextReading, among: dict[str, str], seen: str | None) -> Appraisal:
    situation = _top_situation(reading, among) or ""
    sure = (reading.situation_scores or {}).get(situation, 0.0) >= SURE_SITUATION
    subjects = (situation, mood) if sure else (mood,)
    clearly_neutral = (reading.scores or {}).get("neutral", 0.0) >= CLEARLY_NEUTRAL
    if mood == "bad":
        emotion = next(each for each in (reading.label, seen, among[situation]) if each in BAD_LABELS)
        if clearly_neutral and seen not in BAD_LABELS:
            emotion = "neutral"
        return Appraisal(subjects, "gentle", emotion, situation, mood)
    if mood == "good":
        emotion = "surprise" if "surprise" in (reading.label, among[situation]) else "happy"
        if clearly_neutral and seen != "happy":
            emotion = "neutral"
        return Appraisal(subjects, "bright" if sure and situation in _LIVELY else "warm", emotion, situation, mood)
    return Appraisal(subjects, "calm", seen or reading.label, reading.situation, mood)
