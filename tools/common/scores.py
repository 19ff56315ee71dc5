"""`evaluate`'s own metrics, for a recipe that has label indices in place of rows. A prediction of -1 is no label."""

import numpy as np

from edge_emotion.evaluation import metrics
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.running import Verdict
from edge_emotion.events import LABELS


def headline(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Among others `war`, the accuracy, and `uar`, the mean recall."""
    rows = [Row(label, label, truth=(label,)) for label in LABELS]
    verdicts = [*(Verdict((label,)) for label in LABELS), Verdict()]
    return metrics.headline([(rows[true], verdicts[given]) for true, given in zip(truth, predicted, strict=True)])


def describe(truth: np.ndarray, predicted: np.ndarray) -> str:
    figures = headline(truth, predicted)
    return f"accuracy {100 * figures['war']:.1f}, mean recall {100 * figures['uar']:.1f}"
