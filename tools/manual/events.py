"""The table of docs/events.md, from the classes of the events."""

import re
from dataclasses import fields
from typing import get_args

from edge_emotion.events import Event, Reply
from tools.manual.markdown import code_list, first_paragraph, table


def event_table() -> str:
    rows = []
    for kind in dict.fromkeys([*get_args(Event), Reply]):
        names = [field.name for field in fields(kind) if field.name != "time"]
        meaning = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", first_paragraph(kind.__doc__))
        rows.append((f"`{kind.type}`", meaning, code_list(names)))
    return table(("`type`", "meaning", "fields beside `time`"), rows)
