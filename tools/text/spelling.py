"""Which words only look like typos."""

from collections.abc import Collection
from functools import cache

from edge_emotion.perception.words.tokenizer import swaps


@cache
def _dictionary() -> frozenset[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker().word_frequency.keys())


def real_words(vocabulary: Collection[str]) -> list[str]:
    """The English words that the tokenizer would otherwise take for a piece with two letters swapped."""
    swapped = {word for piece in vocabulary for word in swaps(piece)}
    return sorted((swapped & _dictionary()).difference(vocabulary))
