"""The text model's meaning of each line, kept on disk, as reading the lines takes far longer than fitting."""

import pickle
from collections.abc import Iterable
from pathlib import Path

from edge_emotion.perception.words.reader import Meaning, WordsReader
from edge_emotion.replies.understanding.wording import as_spoken


class Meanings:
    def __init__(self, reader: WordsReader, work: Path) -> None:
        self._reader = reader
        self._file = work / f"meanings-{reader.checksum[:16]}.pickle"
        self._known: dict[str, Meaning | None] = pickle.loads(self._file.read_bytes()) if self._file.exists() else {}

    def of(self, texts: Iterable[str]) -> list[Meaning | None]:
        """Of each text as it would be spoken. None for one that is not English."""
        spoken = [as_spoken(text) for text in texts]
        self._known |= {text: self._reader.meaning(text) for text in set(spoken) if text not in self._known}
        return [self._known[text] for text in spoken]

    def save(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        draft = self._file.with_suffix(".part")
        draft.write_bytes(pickle.dumps(self._known))
        draft.replace(self._file)
