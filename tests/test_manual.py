"""The manual and the code must not drift apart."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from edge_emotion.cli.group import COMMANDS
from edge_emotion.events import Event
from edge_emotion.settings import SETTINGS
from tools.manual.pages import generated_files

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    """The anchor of each heading, as GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_one_place(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchors(target).count(anchor) != 1):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme = prose(ROOT / "README.md")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name}" not in readme] == []


def test_the_generated_tables_follow_the_code():
    stale = [file.name for file, text in generated_files().items() if file.read_text("utf-8") != text]
    assert stale == [], "Run `python -m tools.manual`."


def test_the_manual_lists_every_setting_command_and_kind_of_event():
    rows = {
        "settings.md": [f"| `{name}` |" for name in SETTINGS],
        "commands.md": [f"`{name}" for name in COMMANDS],
        "events.md": [f"| `{kind.type}` |" for kind in get_args(Event)],
    }
    assert [row for page in rows for row in rows[page] if row not in prose(ROOT / "docs" / page)] == []


def test_the_code_names_only_pages_that_exist():
    files = [file for folder in ("edge_emotion", "tools") for file in (ROOT / folder).rglob("*.py")]
    named = {name for file in files for name in re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8"))}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def walk_through(title, folder):
    """Run the page's opening commands and then one walk-through's, in one shell. Returns what they print."""
    opening, *sections = (ROOT / "docs/walkthroughs.md").read_text("utf-8").split("\n## ")
    (section,) = (each for each in sections if each.startswith(f"{title}\n"))
    script = "".join(re.findall(r"(?s)```sh\n(.*?)```", opening + section))
    script = script.replace("edge-emotion dashboard", "edge-emotion dashboard --port 0")  # The usual one may be taken.
    done = subprocess.run(
        ["bash", "-ec", "trap 'jobs -p | xargs -r kill' EXIT\n" + script],
        cwd=folder,
        env={**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_the_robot_walk_through_greets_smiles_and_says_goodbye(tmp_path):
    actions = [line.partition(": ")[2] for line in walk_through("A robot", tmp_path).splitlines()]
    assert actions == ["greet p1", "smile back", "say goodbye to p1"]


@pytest.mark.slow
@pytest.mark.realtime
def test_the_kiosk_walk_through_reports_one_visit(tmp_path):
    report = json.loads(walk_through("A kiosk", tmp_path).splitlines()[-1])
    assert report["visits"] == 1
    assert (tmp_path / "visits.html").exists()


@pytest.mark.slow
def test_the_study_walk_through_writes_its_files_and_scores_its_clip(tmp_path):
    printed = walk_through("A study of recordings", tmp_path)
    assert re.search(r"(?m)^happy: \d+%$", printed)
    assert json.loads(printed.splitlines()[-1])["n"] == 1
    for name in ("speech.csv", "marked/demo.mp4", "timeline.png", "scores.csv", "scores.html"):
        assert (tmp_path / name).stat().st_size
