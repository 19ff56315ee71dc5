"""Our phrases, with an operator's over them or in their place."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from edge_emotion.errors import SettingsError
from edge_emotion.replies.understanding.guard import CRISES
from edge_emotion.replies.understanding.wording import sentences
from edge_emotion.replies.writing.checks import SLOT, check_name, checked_text
from edge_emotion.replies.writing.site_topics import Topic, read_topics, with_follow_ups
from edge_emotion.settings.loading import read_toml

OURS = Path(__file__).with_name("phrases.toml")
MOODS = ("bad", "good", "neutral")
INTENTS = ("suggesting", "questioning", "consoling", "encouraging", "wishing", "acknowledging")
MAX_INSTRUCTION_CHARACTERS = 8000
_CRISIS_PARTS = [*CRISES, *(f"check_{kind}" for kind in CRISES)]
_BAD_HEADING = re.compile(r".* at the end of a table declaration \(.*?\)\.")
_ALWAYS_KEPT = ("identity", "identity_at_bad_news", "health_advice", "after_crisis", "stop", "nothing_to_repeat")
"""A file that replaces ours must not lose these by leaving them out."""


@dataclass(frozen=True)
class Phrases:
    """All that a reply can be made of: the crisis messages and questions, and the goal and phrases of each subject."""

    crisis: Mapping[str, str]
    goals: Mapping[str, str]
    subjects: Mapping[str, Mapping[str, tuple[str, ...]]]
    """For each subject, its `opening` and its phrases of each intent."""
    topics: tuple[Topic, ...]
    instructions: str
    """The system prompt for a server that writes replies."""

    def could_say(self, turn: str) -> bool:
        """Whether each sentence of a turn is one of these phrases' own."""
        return all(sentence in self._sentences for sentence in sentences(turn))

    @cached_property
    def _sentences(self) -> frozenset[str]:
        texts = [*self.crisis.values()]
        texts += [phrase for table in self.subjects.values() for phrases in table.values() for phrase in phrases]
        texts += [answer for topic in with_follow_ups(self.topics) for answer in (topic.answer, topic.answer_if_upset)]
        return frozenset(sentence for text in texts for sentence in sentences(text))


def load_phrases(file: str | os.PathLike[str] | None = None, crisis_message: str | None = None) -> Phrases:
    tables = dict(_ours())
    instructions = tables.pop("writer")["instructions"]
    topics: tuple[Topic, ...] = ()
    goals = {name: table["goal"] for name, table in tables.items() if name != "crisis"}
    if file is not None:
        theirs = _theirs(Path(file))
        replacing = theirs.pop("replace", False)
        if not isinstance(replacing, bool):
            raise SettingsError(f"replace in {file} must be true or false, not {replacing!r:.80}.")
        topics = read_topics(theirs.pop("topics", {}), file)
        instructions = _instructions(theirs.pop("writer", {}), file) or instructions
        theirs = {name: _checked(name, table, file) for name, table in theirs.items()}
        if replacing:
            tables = {name: tables[name] for name in ("crisis", *_ALWAYS_KEPT)}
        tables |= {name: {**tables.get(name, {}), **table} for name, table in theirs.items()}
        for name in dict.fromkeys([*MOODS, *tables]):
            openings = tables.get(name, {}).get("opening", ())
            if name != "crisis" and all(map(SLOT.search, openings)):
                raise SettingsError(f'[{name}] in {file} needs an opening with no {{slot}}. Add opening = ["..."].')
    crisis = tables.pop("crisis")
    if crisis_message is not None:
        crisis = crisis | dict.fromkeys(CRISES, checked_text(crisis_message, "The crisis message"))
        tables["after_crisis"] = {"opening": [crisis["self_harm"]]}
    return Phrases(
        crisis,
        {name: table.get("goal", goals[name]) for name, table in tables.items()},
        {name: {part: tuple(table[part]) for part in table if part != "goal"} for name, table in tables.items()},
        topics,
        instructions,
    )


@cache
def _ours() -> dict[str, Any]:
    return read_toml(OURS)


def _theirs(file: Path) -> dict[str, Any]:
    try:
        return read_toml(file, "phrases file")
    except SettingsError as error:
        if not (fault := _BAD_HEADING.match(str(error))):
            raise
        raise SettingsError(
            f"{fault[0]} A table's name can have no space, and ends with ]. Write it like [topics.left_luggage]."
        ) from None


def _checked(name: str, table: Any, file: object) -> dict[str, Any]:
    check_name(name, [*_ours(), "topics"], f"table [{name}] in {file}")
    if not isinstance(table, dict):
        raise SettingsError(f'{name} in {file} must be a table. Write [{name}], and under it opening = ["..."].')
    checked: dict[str, Any] = {}
    for part, value in table.items():
        where = f"{part} under [{name}] in {file}"
        check_name(part, _CRISIS_PARTS if name == "crisis" else ["goal", "opening", *INTENTS], f"name {where}")
        if name == "crisis" or part == "goal":
            checked[part] = checked_text(value, where)
        else:
            checked[part] = [
                checked_text(each, where, slots=True) for each in (value if isinstance(value, list) else [value])
            ]
    return checked


def _instructions(table: Any, file: object) -> str | None:
    if not isinstance(table, dict):
        raise SettingsError(f'writer in {file} must be a table. Write [writer], and under it instructions = "...".')
    for part in table:
        check_name(part, ["instructions"], f"name {part} under [writer] in {file}")
    text = table.get("instructions", "")
    if not isinstance(text, str) or len(text) > MAX_INSTRUCTION_CHARACTERS:
        raise SettingsError(
            f"instructions under [writer] in {file} must be text of {MAX_INSTRUCTION_CHARACTERS:,} characters at most."
        )
    return text.strip()
