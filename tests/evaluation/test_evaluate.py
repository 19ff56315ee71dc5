import json
import os
import subprocess
from pathlib import Path

import pytest

import edge_emotion
from edge_emotion.evaluation.corpora.corpus import Selection, read_corpus
from edge_emotion.evaluation.evaluating import evaluate_corpus
from edge_emotion.outputs import kinds
from edge_emotion.outputs.saving import PendingFile
from edge_emotion.settings import Settings
from tests.support.results import COMMAND, run

HOSTILE = "<img src=x>\x1b[2J[bold]"
CORPUS = f"""path,label,room
clips/smile0.png,happy,{HOSTILE}
clips/calm0.png,neutral,{HOSTILE}
clips/smile.mp4,sad,hall
clips/wall.png,neutral,hall
clips/{HOSTILE}.png,sad,hall
corpus.csv,sad,hall
"""


def test_a_pipe_gets_one_object_that_accounts_for_every_row(manifest):
    done = run("evaluate", manifest(CORPUS), "--by", "room")
    (result,) = done.events
    assert (done.returncode, result["n"], result["war"], result["uar"], result["coverage"]) == (0, 4, 0.5, 0.5, 0.75)
    assert (result["abstentions"], result["groups"]["room"]["gap"]["war"]) == ({"no_face": 1}, 1)
    assert (result["missing"], result["unreadable"][0]["path"]) == ([f"clips/{HOSTILE}.png"], "corpus.csv")
    assert "1 row whose file or text is missing" in done.stderr


def test_users_text_stays_text_in_the_terminal_and_in_a_report_that_stands_alone(manifest, tmp_path):
    page = tmp_path / "report.html"
    done = run(
        "evaluate", manifest(CORPUS), "--by", "room", "--degrade", "dark", "--format", "pretty", "--report", page
    )
    assert all(words in done.stdout for words in ("mean recall", "Confusion", "widest gap", "loss", "[bold]"))
    assert "\x1b" not in done.stdout + done.stderr
    html = page.read_text()
    assert "&lt;img src=x&gt;" in html and html.count("<svg") == 3
    assert not any(each in html for each in ("<img", "<script", "<link", "href", "url(", "data:", "http:", "https:"))


def test_each_row_is_read_as_analyze_reads_it(manifest):
    corpus = read_corpus([manifest("path,label\nclips/smile.mp4,happy\nclips/talk.wav,sad\nclips/calm0.png,sad\n")])
    for cropped in (False, True):
        result, outcomes = evaluate_corpus(corpus, Settings(), cropped)
        for each in outcomes:
            analyzed = edge_emotion.analyze(each.row.path, cropped=cropped)
            # An evaluation scores one answer for each row, and does not list the people in it.
            assert {**vars(each.summary), "path": each.row.path} == {
                **vars(analyzed),
                "people": None,
                "participants": None,
            }
    assert {name: each["n"] for name, each in result["channels"].items()} == {"face": 2, "voice": 1}


def test_a_picture_is_fused_with_the_sound_in_its_audio_column(manifest):
    corpus = read_corpus([manifest("path,audio,label\nclips/smile0.png,clips/talk.wav,happy\n")])
    _, (clean,) = evaluate_corpus(corpus, Settings())
    result, (noisy,) = evaluate_corpus(corpus, Settings(), degrade={"noise": 5})
    assert clean.summary.voice.scores == edge_emotion.analyze(corpus.rows[0].audio).scores != noisy.summary.voice.scores
    assert clean.summary.face.scores == noisy.summary.face.scores != clean.summary.scores
    assert result["degradation"]["kinds"] == {"noise": 5}


def test_a_failed_run_leaves_the_old_report_and_makes_no_new_file(manifest, tmp_path):
    old, corpus = manifest("good", "old.html"), manifest("path,label\ngone.wav,sad\n")
    before = set(tmp_path.iterdir())
    done = run("evaluate", corpus, "--report", old, "--answers", tmp_path / "new.json", "--overwrite")
    assert (done.returncode, done.stdout, old.read_text(), set(tmp_path.iterdir())) == (1, "", "good", before)
    assert "gone.wav" in done.stderr and "--root" in done.stderr


def test_a_file_that_cannot_be_written_is_refused_at_once(manifest, tmp_path):
    corpus = manifest(CORPUS)
    for path, cause in ((corpus, "inputs"), (tmp_path, "folder"), (tmp_path / "no/page.html", "no folder")):
        with pytest.raises(edge_emotion.EdgeEmotionError, match=cause):
            PendingFile(str(path), kinds.SCORES, [corpus], overwrite=True)
    with pytest.raises(edge_emotion.EdgeEmotionError, match="No space"), PendingFile("/dev/full", kinds.SCORES) as full:
        full.save("text")


def test_saving_keeps_a_files_link_and_permissions(manifest, tmp_path):
    old = manifest("old", "old.json")
    old.chmod(0o640)
    (tmp_path / "link").symlink_to(old)
    with PendingFile(str(tmp_path / "link"), kinds.SCORES, overwrite=True) as file:
        file.save("néw")
    assert (old.read_text("utf-8"), old.stat().st_mode & 0o777) == ("néw", 0o640)


@pytest.mark.parametrize("command", ["evaluate --report", "adapt --output"])
def test_the_process_is_locked_down_before_it_reads_the_corpus(tmp_path, command):
    os.mkfifo(corpus := tmp_path / "corpus.csv")
    arguments = [*COMMAND, *command.split(), tmp_path / "out", corpus]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process, open(corpus, "w"):
        ours, theirs = (Path(f"/proc/{pid}/status").read_text() for pid in ("self", process.pid))
    filters = [int(status.partition("Seccomp_filters:")[2].split()[0]) for status in (ours, theirs)]
    assert filters[1] > filters[0]


@pytest.mark.parametrize(
    ("flags", "said"), [("--by sex", "It has: label, path, room"), ("--privacy aggregate", "local")]
)
def test_wrong_usage_exits_with_2(manifest, flags, said):
    done = run("evaluate", manifest(CORPUS), *flags.split())
    assert done.returncode == 2 and said in done.stderr


def test_texts_are_scored_as_the_text_model_reads_them(manifest):
    rows = [
        {"text": "I am so happy today!", "label": "joy"},
        {"text": "Oh, great.", "context": ["The train is cancelled again."], "label": "angry"},
        {"text": "12345", "label": "neutral"},
        {"text": "long " * 2000, "label": "sad"},
    ]
    corpus = read_corpus([manifest("\n".join(map(json.dumps, rows)), "texts.jsonl")])
    result, outcomes = evaluate_corpus(corpus, Settings())
    in_context, alone = (edge_emotion.read_text("Oh, great.", context) for context in (rows[1]["context"], ()))
    assert outcomes[1].verdicts["words"].confidence == max(in_context.scores.values()) != max(alone.scores.values())
    assert (result["n"], result["labels"]["happy"]["recall"], result["abstentions"]["no_words"]) == (3, 1, 1)
    assert result["unreadable"][0]["path"] == "texts.jsonl, line 4"


def test_a_corpus_of_sentiments_is_answered_in_its_own_labels(manifest):
    file = manifest("text,label\nThis is wonderful!,POS\nI hate this awful thing.,Negative\n")
    result, _ = evaluate_corpus(read_corpus([file], Selection(own_labels=True)), Settings())
    assert (result["n"], result["war"], list(result["labels"])) == (2, 1, ["negative", "positive"])
