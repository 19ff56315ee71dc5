"""Make what a language model writes fit to be shown and spoken."""

import re
import unicodedata

from edge_emotion.replies.writing.checks import MAX_CHARACTERS

_THINKING = re.compile(r"^.*</think>|<think>.*", re.DOTALL)
"""Some chat templates open the tag themselves, so all that comes before a closing one is thinking."""
_MARKDOWN = (
    (re.compile(r"!?\[([^\]]*)\]\([^)]*\)"), r"\1"),  # A link keeps its text.
    (re.compile(r"^[ \t]*(#+|>|[-+*\u2022]|\d+[.)])[ \t]+(.*?)[ \t]*$", re.MULTILINE), r"\2"),  # Headings and lists.
    (re.compile(r"[*`~]+|(?<!\w)_+|_+(?!\w)"), ""),
)
_EMOJI = re.compile("[\U0001f000-\U0001faff\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\ufe0f\u20e3\u200d]")
_UNPUNCTUATED_LINE = re.compile(r"(?<=\w)[ \t]*\n\s*(?=[A-Z])")
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)[.!?]+[\"\u201d)]?(?= [^a-z]|$)")


def speakable(written: str) -> str:
    """One line with no thinking, Markdown, emoji or control characters, and no longer than a phrase may be."""
    text = _EMOJI.sub("", _THINKING.sub("", written))
    for pattern, replacement in _MARKDOWN:
        text = pattern.sub(replacement, text)
    text = _UNPUNCTUATED_LINE.sub(". ", text)
    text = " ".join("".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in text).split())
    text = re.sub(r" (?=[.,!?](\s|$))", "", text)
    if len(text) > MAX_CHARACTERS:
        return whole_sentences(text[:MAX_CHARACTERS]) or text[:MAX_CHARACTERS].rsplit(" ", 1)[0]
    return text


def whole_sentences(text: str, more_to_come: bool = False) -> str:
    """A speakable text up to the end of its last sentence. With `more_to_come`, "It is 4." may go on with "50"."""
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    if more_to_come and re.search(r"(\d|\b\w)\.$", text) and ends[-1:] == [len(text)]:
        ends.pop()
    return text[: ends[-1]] if ends else ""


def closes_unopened_thinking(written: str) -> bool:
    return "</think>" in written and "<think>" not in written
