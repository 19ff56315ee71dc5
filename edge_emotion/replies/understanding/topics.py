"""Find which of a site's own topics a turn is about."""

import math
import re
from collections.abc import Sequence

from edge_emotion.perception.words.reader import Meaning, WordsReader
from edge_emotion.replies.understanding.concerns import concerns_of
from edge_emotion.replies.understanding.dialogue_acts import yes_or_no
from edge_emotion.replies.understanding.examples import closeness, embedded, meanings
from edge_emotion.replies.understanding.news import NewsReader
from edge_emotion.replies.understanding.talk import clauses, is_question
from edge_emotion.replies.understanding.wording import any_of, normalize
from edge_emotion.replies.writing.site_topics import Topic

MIN_CLOSENESS = 0.52
"""Chosen on `valid` with `python -m tools.scoring.answers topics`."""
MIN_OVERLAP = 0.6
_FILLERS = any_of(
    "a|about|am|an|and|any|are|at|be|can|could|did|do|does|excuse|find|for|from|get|give|go|have|hello|hey|hi|how|i|id",
    "if|im|in|is|it|its|know|let|like|me|much|my|need|of|on|or|please|show|some|tell|thanks|that|the|there|theres",
    "this|to|want|was|we|what|whats|when|where|wheres|which|will|with|would|you|your",
)
_REFUSED = re.compile(r"\b(not|dont|doesnt|without|instead of|rather than)\b[^,]*")


class TopicMatcher:
    """Matches by meaning. Where there is no embedding, as in another language, it matches by shared words."""

    def __init__(self, topics: Sequence[Topic], reader: WordsReader) -> None:
        self._reader = reader
        self._news = NewsReader(reader)
        self._concerns: dict[str, frozenset[str]] = {}
        self._verbatim = {normalize(example): topic for topic in topics for example in topic.examples}
        self._words = [(topic, _content_words(example)) for topic in topics for example in topic.examples]
        self._embeddings = [(topic, rows) for topic in topics if (rows := embedded(reader, topic.examples)) is not None]

    def match(self, text: str, meaning: Meaning | None) -> Topic | None:
        """The topic of the whole turn, or else of the question at its end: what leads up to one can drown it."""
        topic = self._near_enough(text, meaning)
        if topic or not self._words or len(parts := clauses(text)) < 2 or not is_question(parts[-1]):
            return topic
        if self._concerns_in(text, meaning):
            return None
        return self._near_enough(parts[-1], self._reader.meaning(parts[-1]))

    def verbatim(self, text: str) -> Topic | None:
        """The topic that has this very text among its examples."""
        return self._verbatim.get(normalize(text))

    def _near_enough(self, text: str, meaning: Meaning | None) -> Topic | None:
        topic, score = self.nearest(text, meaning)
        return topic if score >= (MIN_CLOSENESS if meaning and meaning.embedding.size else MIN_OVERLAP) else None

    def nearest(self, text: str, meaning: Meaning | None) -> tuple[Topic | None, float]:
        """The likeliest topic that shares the turn's concern if it has one, however unlikely, and its score."""
        if topic := self.verbatim(text):
            return topic, 1.0
        if meaning and meaning.embedding.size:
            scores = [(topic, closeness(meaning.embedding, rows)) for topic, rows in self._embeddings]
        else:
            said = _content_words(text)
            scores = [(topic, _overlap(said, words)) for topic, words in self._words]
        if scores and (concerns := self._concerns_in(text, meaning)):
            scores = [(topic, score) for topic, score in scores if concerns & self._concerns_of(topic)]
        return max(scores, key=lambda pair: pair[1]) if scores else (None, 0.0)

    def _concerns_in(self, text: str, meaning: Meaning | None) -> frozenset[str]:
        return concerns_of(text, meaning, self._news.news_in(text, meaning))

    def _concerns_of(self, topic: Topic) -> frozenset[str]:
        if topic.name not in self._concerns:
            each = map(self._concerns_in, topic.examples, meanings(self._reader, topic.examples))
            self._concerns[topic.name] = frozenset().union(*each)
        return self._concerns[topic.name]


def follow_up_for(asked: Topic, text: str, meaning: Meaning | None, reader: WordsReader) -> Topic | None:
    """Which of a topic's follow-ups a turn chooses: by an example that it holds, by yes or no, or by its meaning."""
    wanted = _REFUSED.sub("", " , ".join(clauses(text)))
    named = {
        example: topic
        for topic in asked.follow_ups
        for example in map(normalize, topic.examples)
        if f" {example} " in f" {wanted} "
    }
    # "A day return" holds "return" too, and the longer example says more.
    longest = {topic for example, topic in named.items() if sum(example in other for other in named) == 1}
    if longest:
        return longest.pop() if len(longest) == 1 else None
    by_name = {topic.name: topic for topic in asked.follow_ups}
    if answer := by_name.get(f"{asked.name}.{yes_or_no(text)}"):
        return answer
    matcher = TopicMatcher(asked.follow_ups, reader)
    if topic := matcher.verbatim(text):
        return topic
    # An embedding puts "not a single" next to "a single".
    return None if _REFUSED.search(normalize(text)) else matcher.match(text, meaning)


def _content_words(text: str) -> frozenset[str]:
    words = _FILLERS.sub("", normalize(text)).split()
    return frozenset(re.sub(r"(?<=\w{3})(ing|ed|s)$", "", word) for word in words)


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """The cosine of two sets."""
    return len(first & second) / math.sqrt(len(first) * len(second)) if first and second else 0.0
