"""Scores for a classifier. A prediction of -1 is an abstention, and wrong."""

import numpy as np


def accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean(truth == predicted))


def mean_recall(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean([np.mean(predicted[truth == label] == label) for label in np.unique(truth)]))


def describe(truth: np.ndarray, predicted: np.ndarray) -> str:
    return f"accuracy {100 * accuracy(truth, predicted):.1f}, mean recall {100 * mean_recall(truth, predicted):.1f}"
