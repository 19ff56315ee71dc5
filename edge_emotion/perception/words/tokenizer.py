"""Text to the text model's input. Training and the product both call this."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

import numpy as np

SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")
PAD, UNKNOWN, START, END = range(len(SPECIAL))
MAX_TOKENS = 128
CONTEXT_TOKENS = 56
CONTEXT_TURNS = 4
LONGEST_PIECE = 18
# U+0092 is how a Windows apostrophe looks after a wrong decoding.
_ALIKE = dict.fromkeys("\u2018\u2019\u02bc\x92`", "'") | dict.fromkeys("\u201c\u201d\x93\x94", '"')
_FACES = {"\u2764": "heart love", "\u2639": "frowning face", "\U0001f621": "enraged face"}
"""Where Unicode's name misleads."""
_NEW_EMOJI = {
    "\U0001f979": "face holding back tears",
    "\U0001fae0": "melting face",
    "\U0001fae1": "saluting face",
    "\U0001fae2": "face with open eyes and hand over mouth",
    "\U0001fae3": "face with peeking eye",
    "\U0001fae4": "face with diagonal mouth",
    "\U0001fae5": "dotted line face",
    "\U0001fae8": "shaking face",
    "\U0001faf6": "heart hands",
    "\U0001fa75": "light blue heart",
    "\U0001fa76": "grey heart",
    "\U0001fa77": "pink heart",
}
"""Python 3.10 has no names for these, and would drop them."""
_DRAWN_OUT = re.compile(r"(.)\1{3,}")
_EMOTICON = re.compile(r"[:;=]['-]?[)(\]\[/\\|]|</?3|\^_?\^|-_-")


@lru_cache(maxsize=4096)
def _spelled(character: str) -> str:
    """An emoji becomes its name, which the model can read even if it never met that emoji."""
    kind = unicodedata.category(character)
    if kind == "So" or character in _NEW_EMOJI:
        name = _FACES.get(character) or _NEW_EMOJI.get(character) or unicodedata.name(character, "").lower()
        return f" [ {name} ] "
    if character in _ALIKE or (kind[0] in "PS" and kind != "Sk"):
        return f" {_ALIKE.get(character, character)} "
    if character.isspace():
        return " "
    return "" if kind[0] in "CS" or "\ufe00" <= character <= "\ufe0f" else character


def words_of(text: str) -> list[str]:
    """In lower case, with each mark of punctuation a word of its own."""
    return "".join(map(_spelled, _DRAWN_OUT.sub(r"\1\1\1", unicodedata.normalize("NFKC", text).lower()))).split()


def says_something(text: str) -> bool:
    """Whether there is a letter, an emoji or an emoticon."""
    return any(each.isalpha() for word in words_of(text) for each in word) or bool(_EMOTICON.search(text))


def swaps(word: str) -> Iterator[str]:
    """The word with each pair of inner letters swapped. Short words have none, as they are too alike."""
    if 5 <= len(word) <= LONGEST_PIECE and word.isalpha():
        for at in range(1, len(word) - 2):
            yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]


class Tokenizer:
    """WordPiece: the longest known piece first. A piece that goes on a word begins with ##.

    `real_words` look like a piece with two letters swapped, as `untied` does, and are left alone.
    """

    def __init__(self, vocabulary: Sequence[str], real_words: Collection[str] = ()) -> None:
        self._real_words = frozenset(real_words)
        self._ids = {piece: index for index, piece in enumerate(vocabulary)}

    def pieces(self, word: str) -> list[int]:
        if word in self._ids:
            return [self._ids[word]]
        if meant := self._unswapped(word):
            return [self._ids[meant]]
        if not word.isascii() and not all(f"##{each}" in self._ids for each in word):
            bare = "".join(each for each in unicodedata.normalize("NFD", word) if not unicodedata.combining(each))
            word = bare if bare.isascii() else word
        found: list[int] = []
        start = 0
        while start < len(word):
            prefix = "##" if start else ""
            ends = range(min(len(word), start + LONGEST_PIECE), start, -1)
            end = next((end for end in ends if prefix + word[start:end] in self._ids), None)
            if end or found[-1:] != [UNKNOWN]:
                found.append(self._ids[prefix + word[start:end]] if end else UNKNOWN)
            start = end or start + 1
        return found

    def _unswapped(self, word: str) -> str | None:
        """The known word that two swapped letters hide: `scraed` in pieces says nothing."""
        if word in self._real_words:
            return None
        return next((each for each in swaps(word) if each in self._ids), None)

    def tokens(self, text: str) -> list[int]:
        return [token for word in words_of(text) for token in self.pieces(word)]

    def windows(self, text: str, context: Sequence[str] = ()) -> list[np.ndarray]:
        """Each is (2, length): tokens, and 1 where they are context. A long text takes several, of even length."""
        before = [each for turn in context[: -CONTEXT_TURNS - 1 : -1] for each in (*self.tokens(turn), END)]
        tokens = self.tokens(text)
        windows = []
        size = -(-len(tokens) // -(-len(tokens) // (MAX_TOKENS - 2))) if tokens else 1
        for start in range(0, max(len(tokens), 1), size):
            own = [START, *tokens[start : start + size], END]
            rest = before[: min(CONTEXT_TOKENS, MAX_TOKENS - len(own))]
            windows.append(np.array([own + rest, [0] * len(own) + [1] * len(rest)], np.int32))
        return windows
