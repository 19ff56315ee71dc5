"""Puts each generated table in its place, between two marks on a page that is otherwise written by hand."""

from pathlib import Path

from tools.manual.commands import command_reference
from tools.manual.events import event_table
from tools.manual.settings import profile_table, setting_tables
from tools.schema.generate import SCHEMA_FILE, schema_text

DOCS = Path(__file__).parents[2] / "docs"
BLOCKS = {
    "commands.md": {"commands": command_reference},
    "events.md": {"events": event_table},
    "settings.md": {"settings": setting_tables, "profiles": profile_table},
}
END_MARK = "<!-- end -->"


def generated_files() -> dict[Path, str]:
    """What each file that is made from the code should hold."""
    files = {SCHEMA_FILE: schema_text()}
    for page, blocks in BLOCKS.items():
        text = (DOCS / page).read_text("utf-8")
        for name, write in blocks.items():
            text = with_block(text, name, write())
        files[DOCS / page] = text
    return files


def with_block(page: str, name: str, block: str) -> str:
    start_mark = f"<!-- {name}: written by `python -m tools.manual` -->"
    before, _, rest = page.partition(start_mark)
    _, found, after = rest.partition(END_MARK)
    if not found:
        raise ValueError(f"The page has no place for its {name}. Put in {start_mark} and then {END_MARK}")
    return f"{before}{start_mark}\n\n{block}\n\n{END_MARK}{after}"
