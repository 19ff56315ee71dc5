"""A site's own topics and their follow-ups, as its phrases file gives them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from edge_emotion.errors import SettingsError
from edge_emotion.replies.understanding.wording import normalize
from edge_emotion.replies.writing.checks import check_name, checked_text

MAX_EXAMPLES = 2000
"""Of all topics together. Each takes a run of the text model at the start."""
MAX_DEPTH = 8
_PARTS = ["examples", "answer", "answer_if_upset", "then"]
_NEED_NO_EXAMPLES = ("yes", "no")


@dataclass(frozen=True)
class Topic:
    """One of a site's own topics: how people ask about it, and what they are told."""

    name: str
    """A follow-up's name begins with its topic's, as in `tickets.single`."""
    examples: tuple[str, ...]
    answer: str
    answer_if_upset: str
    follow_ups: tuple["Topic", ...] = ()
    """If the answer is a question: one for each thing that the person may say to it."""
    is_follow_up: bool = False


def with_follow_ups(topics: Iterable[Topic]) -> Iterator[Topic]:
    for topic in topics:
        yield topic
        yield from with_follow_ups(topic.follow_ups)


def read_topics(tables: Any, file: object) -> tuple[Topic, ...]:
    """From the file's table `topics`."""
    topics = _topics(tables, (), file)
    if (count := sum(len(topic.examples) for topic in with_follow_ups(topics))) > MAX_EXAMPLES:
        raise SettingsError(f"{file} has {count:,} examples, past the limit of {MAX_EXAMPLES:,}. Five a topic will do.")
    return topics


def _topics(tables: Any, parents: tuple[str, ...], file: object) -> tuple[Topic, ...]:
    if not (isinstance(tables, dict) and all(isinstance(table, dict) for table in tables.values())):
        heading = _heading((*parents, "NAME"))
        raise SettingsError(f"Each topic in {file} needs a table. Write {heading}, then its examples and answer.")
    if tables and len(parents) > MAX_DEPTH:
        raise SettingsError(f"[topics.{parents[0]}] in {file} asks over {MAX_DEPTH} questions in a row. Shorten it.")
    topics = tuple(_topic((*parents, name), table, file) for name, table in tables.items())
    owners: dict[str, str] = {}
    for topic in topics:
        for example in topic.examples:
            if (owner := owners.setdefault(normalize(example), topic.name)) != topic.name:
                raise SettingsError(
                    f"{example!r:.80} in {file} is an example of both {owner} and {topic.name}. Keep it in one."
                )
    return topics


def _topic(path: tuple[str, ...], table: dict[str, Any], file: object) -> Topic:
    where = f"under {_heading(path)} in {file}"
    for part in table:
        if isinstance(table[part], dict) and "answer" in table[part] and part != "then":
            raise SettingsError(f"{part} {where} looks like a follow-up. Write {_heading((*path, part))}.")
        check_name(part, _PARTS, f"name {part} {where}")
    if not table.get("examples") and not (len(path) > 1 and path[-1] in _NEED_NO_EXAMPLES):
        raise SettingsError(f'There is no examples {where}. Add examples = ["...", "..."].')
    if not table.get("answer"):
        raise SettingsError(f'There is no answer {where}. Add answer = "...".')
    given = table.get("examples", [])
    listed = given if isinstance(given, list) else [given]
    examples = tuple(checked_text(each, f"examples {where}") for each in listed)
    answer = checked_text(table["answer"], f"answer {where}")
    if_upset = checked_text(table.get("answer_if_upset", answer), f"answer_if_upset {where}")
    follow_ups = _topics(table.get("then", {}), path, file)
    return Topic(".".join(path), examples, answer, if_upset, follow_ups, len(path) > 1)


def _heading(path: tuple[str, ...]) -> str:
    return f"[topics.{'.then.'.join(path)}]"
