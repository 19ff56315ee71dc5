import csv
import io

import pytest

from edge_emotion import LABELS, analyze
from edge_emotion.evaluation.corpora.corpus import Selection, read_corpus
from edge_emotion.evaluation.evaluating import evaluate_corpus
from edge_emotion.evaluation.score_table import score_table
from edge_emotion.settings import Settings
from tests.support.results import run

CORPUS = """path,label,room
clips/smile0.png,Happiness,=1+1
clips/calm0.png,ANG,hall
clips/wall.png,neu,hall
corpus.csv,sad,hall
clips/gone.png,sad,hall
"""


@pytest.mark.slow
def test_each_rows_scores_are_saved_with_the_truth_and_the_answer_in_one_spelling(manifest, tmp_path):
    (result,) = run("evaluate", manifest(CORPUS), "--scores", tmp_path / "scores.csv").events
    rows = list(csv.DictReader(io.StringIO((tmp_path / "scores.csv").read_text("utf-8-sig"))))
    assert [(row["truth"], row["answer"], row["correct"], row["reason"]) for row in rows] == [
        ("happy", "happy", "TRUE", ""),
        ("angry", "neutral", "FALSE", ""),
        ("neutral", "", "FALSE", "no_face"),
        ("sad", "", "", "unreadable"),
        ("sad", "", "", "missing"),
    ]
    assert result["war"] == pytest.approx(1 / 3)
    smile = analyze(tmp_path / "clips/smile0.png")
    assert {label: float(rows[0][f"score_{label}"]) for label in LABELS} == pytest.approx(smile.scores, abs=1e-6)
    assert float(rows[0]["face_score_happy"]) == pytest.approx(smile.face.scores["happy"], abs=1e-6)
    assert (rows[0]["corpus_label"], rows[0]["corpus_room"]) == ("Happiness", "'=1+1")


def test_a_corpus_with_its_own_labels_gets_a_score_for_each_of_them(manifest):
    file = manifest("text,label\nI love it so much,POS\nThis is awful,Negative\n")
    corpus = read_corpus([file], Selection(own_labels=True))
    _, outcomes = evaluate_corpus(corpus, Settings())
    glad, upset = csv.DictReader(io.StringIO(score_table(corpus, outcomes)))
    assert (glad["truth"], glad["answer"], upset["truth"], upset["answer"]) == ("positive",) * 2 + ("negative",) * 2
    assert glad["score_positive"] == glad["confidence"]
    assert float(glad["score_positive"]) + float(glad["score_negative"]) == pytest.approx(1, abs=1e-5)
