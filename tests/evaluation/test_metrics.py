import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.evaluation import metrics, scoring
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.running import Outcome, Verdict
from edge_emotion.events import LABELS


def one(true, said, confidence=0.9, top=None, **columns):
    return Row("", true, columns=columns, truth=(true,)), Verdict((said,) if said else (), top or said, confidence)


def test_an_abstention_is_wrong_in_every_headline_figure():
    judged = [one("happy", "happy"), one("happy", "happy"), one("happy", None, 0.3, "happy"), one("sad", "happy")]
    figures = metrics.all_figures(judged)
    wanted = {"n": 4, "war": 1 / 2, "uar": 1 / 3, "macro_f1": 1 / 3, "weighted_f1": 1 / 2, "coverage": 3 / 4}
    assert {name: figures[name] for name in wanted} == pytest.approx(wanted)
    assert figures["war_when_labelled"] == pytest.approx(2 / 3)
    assert figures["confusion"] == {
        "happy": {"happy": 2, "sad": 0, "none": 1},
        "sad": {"happy": 1, "sad": 0, "none": 0},
    }
    assert figures["calibration_error"] == pytest.approx((3 * (0.9 - 2 / 3) + 0.7) / 4)
    curve = {each["min_confidence"]: (each["coverage"], each["accuracy"]) for each in figures["coverage_curve"]}
    assert (curve[0], curve[0.5]) == ((1, 3 / 4), (3 / 4, 2 / 3))


@given(st.lists(st.tuples(st.sampled_from(LABELS), st.sampled_from((*LABELS, None))), min_size=1, max_size=30))
def test_the_figures_agree_with_their_definitions_and_lie_in_their_intervals(pairs):
    judged = [one(*pair, speaker=str(index % 3)) for index, pair in enumerate(pairs)]
    true, said = (np.array(side, object) for side in zip(*pairs, strict=True))
    labels = sorted(set(true))
    f1 = [2 * np.sum((true == x) & (said == x)) / (np.sum(true == x) + np.sum(said == x)) for x in labels]
    figures, spans = metrics.headline(judged), metrics.intervals(judged)
    assert figures["war"] == pytest.approx(np.mean(true == said))
    assert figures["uar"] == pytest.approx(np.mean([np.mean(said[true == x] == x) for x in labels]))
    assert figures["macro_f1"] == pytest.approx(np.mean(f1))
    assert figures["weighted_f1"] == pytest.approx(np.average(f1, weights=[np.sum(true == x) for x in labels]))
    assert all(0 <= spans[name][0] <= figures[name] <= spans[name][1] <= 1 for name in metrics.HEADLINE)
    assert metrics.intervals(judged[::-1]) == spans


def test_speakers_who_differ_widen_the_interval():
    def width(name):
        judged = [one("sad", "sad" if speaker % 2 else "fear", speaker=name(speaker)) for speaker in range(6)] * 50
        return np.ptp(metrics.intervals(judged)["war"])

    assert width(str) > 0.6 > 0.15 > width(lambda _: "")


@pytest.mark.parametrize("rows", [1, 3])
@pytest.mark.parametrize("said", ["sad", "fear", None])
def test_a_few_answers_prove_little_in_any_figure(rows, said):
    spans = metrics.intervals([one("sad", said)] * rows)
    assert all(np.ptp(spans[name]) > 0.5 for name in metrics.HEADLINE)


def test_a_gap_between_groups_is_also_given_over_the_labels_that_they_share():
    judged = [one("sad", "sad", sex="female"), one("fear", "sad", sex="Female"), one("sad", "sad", sex="male")]
    judged += [one("sad", "sad", sex="female"), one("sad", "fear", sex="")]
    groups = scoring.score([Outcome(row, {"fused": verdict}) for row, verdict in judged], ["Sex"])["groups"]["Sex"]
    assert {name: each["n"] for name, each in groups["values"].items()} == {"": 1, "female": 3, "male": 1}
    assert (groups["gap"]["uar"], groups["gap"]["shared_labels"], groups["gap"]["uar_shared"]) == (0.5, ["sad"], 0)


def test_naming_every_label_wins_recognition_and_loses_f1():
    figures = metrics.per_question([(Row("", "", truth=("sad", "fear")), Verdict(LABELS))])
    assert figures == pytest.approx({"recognition": 1, "question_f1": 4 / 9})
