import json

import pytest

from edge_emotion.evaluation.answers import answer, as_written, mapping
from edge_emotion.evaluation.corpora.corpus import read_corpus
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.events import LABELS, TextReading
from edge_emotion.perception.words.heads import FINE, INTENTS
from tests.support.results import run

SIDES = [f"{each}{side}" for side in ("negative", "positive") for each in ("very strong ", "strong ", "", "weak ")]
TASKS = {
    "ER_Lab": ("Excited", ["Anger", "Happiness", "Excited", "Frustration", "Neutral", "Other"]),
    "ER_Wild": ("joy", ["neutral", "joy", "anger", "sarcastic"]),
    "Noise_ER": ("happy", ["happy", "neutral", "sad", "worried"]),
    "FG_ER": ("Happiness;Doubt/Confusion", ["Peace", "Happiness", "Doubt/Confusion", "Fatigue"]),
    "ML_ER": ("happy,surprise", ["happy", "fear", "surprise"]),
    "SA": ("positive", ["neutral", "positive", "negative"]),
    "FG_SA": ("weak positive", [*SIDES, "neutral"]),
    "IR": ("wishing", ["neutral", "questioning", "wishing"]),
}


def scores(names=LABELS, **given):
    return {name: given.get(name, 0.0) for name in names}


def asked(task, shown=None, said=None, joiner=""):
    row = Row("", "", choices=tuple(TASKS[task][1]), joiner=joiner)
    return as_written(row, answer(row, shown, said)[0])


@pytest.mark.parametrize(
    ("task", "shown", "wanted"),
    [
        ("ER_Lab", {"disgust": 0.7, "angry": 0.3}, "Anger"),
        ("Noise_ER", {"fear": 0.9, "sad": 0.1}, "worried"),
        ("SA", {"happy": 0.4, "sad": 0.3, "angry": 0.3}, "negative"),
        ("FG_SA", {"happy": 0.3, "neutral": 0.7}, "weak positive"),
        ("FG_SA", {"angry": 0.85, "neutral": 0.15}, "strong negative"),
    ],
)
def test_the_seven_scores_answer_in_the_questions_own_words(task, shown, wanted):
    assert asked(task, scores(**shown)) == wanted


def test_only_strong_labels_join_the_top_one():
    assert asked("ML_ER", scores(happy=0.35, surprise=0.55, fear=0.1), joiner=",") == "surprise,happy"


def test_no_evidence_gets_no_answer():
    assert asked("SA", None, TextReading(reason="no_words")) == ""


def test_words_answer_what_a_face_cannot():
    said = TextReading(
        scores=scores(neutral=0.6, surprise=0.4),
        fine=scores(FINE, confusion=0.8),
        intent_scores=scores(INTENTS, sympathizing=0.5, questioning=0.3, neutral=0.2),
    )
    assert (asked("IR", None, said), asked("FG_ER", None, said)) == ("questioning", "Doubt/Confusion")
    without, with_words = (mapping(TASKS["FG_ER"][1], words) for words in (False, True))
    assert without == {"peace": "neutral", "happy": "happy", "doubt confusion": None, "fatigue": None}
    assert with_words == {**without, "doubt confusion": "fine: confusion"}


def test_all_eight_tasks_get_an_answer_from_their_own_label_set(manifest, tmp_path):
    for task, (label, choices) in TASKS.items():
        videos = ["clips/smile.mp4", *(["clips/gone.mp4"] if task == "SA" else [])]
        manifest(
            json.dumps([{"video_id": each, "label": label, "label_set": choices} for each in videos]), f"{task}.json"
        )
    done = run("evaluate", *(tmp_path / f"{task}.json" for task in TASKS), "--answers", tmp_path / "answers")
    (result,), answers = done.events, json.loads((tmp_path / "answers").read_text())
    given = dict(zip(TASKS, (each["model_response"] for each in answers), strict=False))
    assert all(given[task] in TASKS[task][1] for task in TASKS), given
    assert (given["ER_Lab"], given["ER_Wild"], given["SA"]) == ("Happiness", "joy", "positive")
    assert answers[-1] == {"video_id": "clips/gone.mp4", "ground_truth": "positive", "model_response": ""}
    assert (result["n"], result["tasks"]["ML-ER"]["recognition"], result["tasks"]["ER-Lab"]["recognition"]) == (
        8,
        0.5,
        0,
    )
    assert result["tasks"]["ER-Lab"]["inexpressible"] == ["excited", "frustration", "other"]
    assert "intent is read from words" in done.stderr


def test_the_published_questions_are_all_understood(data):
    corpus = read_corpus([data / "text/mme_emotion"])
    assert (len(corpus.rows), len(corpus.missing), corpus.unlabelled) == (700, 5800, 0)
    for row in {(row.choices, row.label): row for row in corpus.rows + corpus.missing}.values():
        assert answer(row, scores(sad=0.5, happy=0.3, neutral=0.2), None)[0], row.choices
        assert set(row.truth) <= mapping(row.choices, words=False).keys(), row
