"""The emotion of a text, for a program that has no stream."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from edge_emotion.events import TextReading
from edge_emotion.perception.words.reader import WordsReader
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import load_settings


def read_text(
    text: str, context: Sequence[str] = (), *, config: str | os.PathLike[str] | None = None, **settings: Any
) -> TextReading:
    """Read a sentence. `context` is the turns before it, oldest first.

    The model is loaded once and kept. Raises `InputError` for a text past 5,000 characters.
    """
    return shared_reader(load_settings(config, **settings)).read(text, context)


@lru_cache(maxsize=2)
def shared_reader(settings: Settings) -> WordsReader:
    return WordsReader.of(settings, Bundle.of(settings))
