"""How corpora spell their labels. Only other words for the same thing are here; near ones are in answers.py."""

import re
import unicodedata
from collections.abc import Mapping

from edge_emotion.errors import SettingsError
from edge_emotion.events import LABELS

_SPELLINGS = {
    "neutral": ("neu", "neut", "neutrality", "no emotion"),
    "happy": ("hap", "happiness", "joy", "joyful"),
    "sad": ("sadness",),
    "angry": ("ang", "anger"),
    "fear": ("fea", "fearful", "afraid", "scared", "frightened"),
    "disgust": ("dis", "disgusted"),
    "surprise": ("sur", "surprised", "pleasant surprise"),
    "": ("na", "n a", "nan", "null"),
    "positive": ("pos",),
    "negative": ("neg",),
}
_MEANING = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings}
_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "val", "validation", "dev"), "valid"),
    **dict.fromkeys(("test", "testing"), "test"),
}
SPLITS = frozenset(_SPLITS)


def plain(text: str) -> str:
    """Without case, punctuation or odd spaces. A number keeps its sign and its point."""
    text = unicodedata.normalize("NFKC", text).casefold().strip()
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return re.sub(r"\.0+$", "", text)
    return " ".join(re.findall(r"[^\W_]+", text)) or text.strip("-?")


def meaning(written: str, mapped: Mapping[str, str] | None = None) -> str:
    """One of the seven if it is one; otherwise the label's plain form, which is empty for no label."""
    word = plain(written)
    return (mapped or {}).get(word) or _MEANING.get(word, word)


def split_name(written: str) -> str:
    return _SPLITS.get(plain(written), plain(written))


def label_map(pairs: Mapping[str, str]) -> dict[str, str]:
    """The user's own mapping, checked."""
    for theirs, ours in pairs.items():
        if meaning(ours) not in LABELS:
            raise SettingsError(f"--map {theirs}={ours}: after the = must come one of {', '.join(LABELS)}.")
    return {plain(theirs): meaning(ours) for theirs, ours in pairs.items()}
