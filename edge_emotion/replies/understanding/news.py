"""What news a turn tells, such as a bereavement or a new job."""

from edge_emotion.perception.words.reader import Meaning, WordsReader
from edge_emotion.replies.understanding.fitted import TurnClassifier, Verdict
from edge_emotion.replies.understanding.wording import any_of, sentences

BAD_NEWS = (
    *("miscarriage", "bereavement", "illness", "injury", "job_loss", "breakup", "theft", "lost_thing", "hardship"),
    *("setback", "delay", "flat_battery", "fault"),
)
"""The gravest first. No smile and no cheerful word makes one of these good."""
GOOD_NEWS = ("recovery", "new_job", "baby", "wedding", "success", "trip", "birthday")
"""Only where the text model finds the turn good too, but for a plain recovery."""
MAX_SENTENCES = 4
SURELY_NONE = 0.9
"""Below this chance of no news, each sentence is read alone too, as the rest of a story can drown one."""
TOLD_IN_A_PART = 0.9
"""Out of its context, a sentence must be plainer than a whole turn."""
_CATCH = any_of("but|though|although|yet|until|then|wish|hope|hoping|hoped|never|not|no|still|back|again")


class NewsReader:
    """For a wording that it misses, add lines to `tools/guard/lines/news`."""

    def __init__(self, reader: WordsReader) -> None:
        self._classifier = TurnClassifier(reader, "news")

    def news_in(self, text: str, meaning: Meaning | None = None) -> str | None:
        """One of `BAD_NEWS` or `GOOD_NEWS`, `sarcasm`, `averted` for something bad that did not happen, or None."""
        verdict = self._classifier.classify(text, meaning)
        parts = sentences(text)[:MAX_SENTENCES]
        if _told(verdict) or len(parts) < 2 or verdict.chances["none"] >= SURELY_NONE:
            return _told(verdict)
        told = {_told(self._classifier.classify(part), TOLD_IN_A_PART) for part in parts}
        return next((name for name in (*BAD_NEWS, *GOOD_NEWS) if name in told), None)


def _told(verdict: Verdict, at_least: float = 0.0) -> str | None:
    name = max(verdict.chances, key=verdict.chances.__getitem__)
    return name if name != "none" and verdict.chances[name] >= max(at_least, verdict.thresholds["told"]) else None


def has_a_catch(said: str) -> bool:
    return bool(_CATCH.search(said))
