import re

import pytest

from edge_emotion.evaluation import scoring
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.report.page import MAX_LISTED, page
from edge_emotion.evaluation.running import Outcome, Verdict
from edge_emotion.events import LABELS
from tests.support.dashboard import chromium


def outcome(name, truth, face, fused, confidence=0.9):
    def verdict(label):
        return Verdict((label,) if label else (), label or truth, confidence)

    verdicts = {"face": verdict(face), "voice": verdict(truth), "words": verdict(truth), "fused": verdict(fused)}
    return Outcome(Row(name, truth, columns={"room": name[:30]}, truth=(truth,)), verdicts)


def page_of(outcomes, by=()):
    accounts = {"left_out": {}, "missing": [], "unreadable": [], "inexpressible": {}, "label_map": {}}
    return page({**scoring.score(outcomes, by), **accounts, "notes": [], "manifests": ["m"], "options": {}}, outcomes)


def listed(html, channel):
    section = html.split(f"Confusion: {channel}")[1].split("</section>")[0]
    cells = re.findall(r"<summary>(.*?)</summary>(.*?)</details>", section, re.DOTALL)
    return {title: re.findall("<li>(.*?)</li>", rows) for title, rows in cells}


def test_each_wrong_cell_lists_its_files_as_text_with_the_surest_mistake_first():
    html = page_of(
        [
            outcome("right.mp4", "sad", "sad", "sad"),
            outcome("unsure.mp4", "sad", "fear", "fear", 0.4),
            outcome("<b>\x1b\udcff.mp4", "sad", "sad", "fear"),
            outcome("dark.mp4", "happy", None, "happy"),
        ]
    )
    assert listed(html, "fused") == {
        "sad, given fear (2)": [r"&lt;b&gt;\x1b\udcff.mp4 (score 0.90)", "unsure.mp4 (score 0.40)"]
    }
    assert listed(html, "face") == {
        "happy, given none (1)": ["dark.mp4"],
        "sad, given fear (1)": ["unsure.mp4 (score 0.40)"],
    }
    assert listed(html, "voice") == {}


def test_a_full_cell_says_how_many_more_it_holds():
    html = page_of([outcome(f"{index}.wav", "sad", "sad", "fear") for index in range(MAX_LISTED + 7)])
    assert listed(html, "fused")[f"sad, given fear ({MAX_LISTED + 7})"][-1].startswith("And 7 more")


@pytest.mark.slow
def test_nothing_on_the_page_scrolls_sideways_on_a_phone():
    outcomes = [outcome("long_name_" * 9 + given, truth, given, given) for truth in LABELS for given in LABELS] * 3
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 320, "height": 640})
        tab.set_content(page_of(outcomes, ["room"]).replace("<details>", "<details open>"))
        wide = "[...document.querySelectorAll('html, .table, .matrix')].filter(e => e.scrollWidth > e.clientWidth)"
        assert tab.evaluate(f"{wide}.map(e => e.className || e.tagName)") == []
