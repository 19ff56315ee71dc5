"""What a turn calls for that a topic on the same subject may not answer: "the toilet is flooded" asks no way."""

from edge_emotion.perception.words.reader import Meaning
from edge_emotion.replies.understanding.needs import needs_of
from edge_emotion.replies.understanding.talk import clauses, is_order, is_question, is_wish, says_please, says_thanks
from edge_emotion.replies.understanding.wording import any_of, normalize

_PROTEST = any_of(r"why|complain\w*|report|fix\w*|clean\w*|(can|could|will|would) you(?! (tell|show))|are you")
_SEEKING = any_of("cant find|looking for")
_MISLAID = any_of("lost|left|forgot|forgotten|found an?")
_ASIDE = any_of("^(oh|ok|okay|great|good|lovely|perfect|brilliant|right|yes|no|all done|bye|goodbye)$")


def concerns_of(text: str, meaning: Meaning | None, news: str | None) -> frozenset[str]:
    """Any of `person`, `theft`, `refund`, `complaint` and `thanks`. A topic must share one to answer the turn."""
    needs = needs_of(meaning)
    if needs.person:
        return frozenset({"person"})
    if news == "theft":
        return frozenset({"theft"})
    found = {
        "refund": needs.refund,
        "complaint": (needs.complaint or news == "fault") and news != "lost_thing" and not asks_for_information(text),
        "thanks": _only_thanks(text),
    }
    return frozenset(name for name, holds in found.items() if holds)


def asks_for_information(text: str) -> bool:
    """Whether a clause asks or wishes, and does not protest. Someone who is cross may still want to know the way."""
    return any(
        (is_question(clause) or is_wish(clause) or _SEEKING.search(clause)) and not _PROTEST.search(clause)
        for clause in clauses(text)
    )


def _only_thanks(text: str) -> bool:
    """An order can be polite too, as in "two tickets, thanks"."""
    if not says_thanks(text) or "?" in text or _MISLAID.search(normalize(text)):
        return False
    return not any(map(_asks, clauses(text)))


def _asks(clause: str) -> bool:
    if is_question(clause) or says_please(clause):
        return True
    if says_thanks(clause):
        return not clause.startswith(("thank", "cheers", "many thanks")) and is_order(clause)
    return not _ASIDE.search(clause) and is_order(clause)
