"""Fit a model's temperature and bias on `valid`, through the product, and write them into the manifest."""

import logging
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar

from edge_emotion.api.analysis import Analyzer
from edge_emotion.evidence import softmax
from edge_emotion.settings import Settings
from tools.common import export
from tools.common.scores import describe, headline
from tools.common.workspace import Workspace
from tools.scoring.corpora import Results

log = logging.getLogger(__name__)
MANIFESTS = {"expression": "faces/ferplus.csv"}
"""The voice model is calibrated by its own recipe, on corpora that are left out."""
RECALL_SHARE = 0.25
"""The weight of mean recall beside accuracy. More of it makes resting faces read as rare emotions."""


def fit_calibration(logits: np.ndarray, truth: np.ndarray) -> tuple[float, np.ndarray]:
    """Only two numbers are fitted, as rare labels have few examples: how far to favour them, and a temperature."""
    rarity = -np.log(np.bincount(truth, minlength=logits.shape[1]) + 1.0)

    def merit(bias: np.ndarray) -> float:
        figures = headline(truth, (logits + bias).argmax(1))
        return (1 - RECALL_SHARE) * figures["war"] + RECALL_SHARE * figures["uar"]

    bias = max((strength * (rarity - rarity.mean()) for strength in np.linspace(0, 0.5, 11)), key=merit)

    def log_loss(temperature: float) -> float:
        return -np.log(softmax((logits + bias) / temperature)[np.arange(len(truth)), truth]).mean()

    return float(minimize_scalar(log_loss, bounds=(0.4, 4), method="bounded").x), bias


def calibrate(space: Workspace, bundle: Path, name: str) -> None:
    """The model must have been exported just now, so that its scores are still raw."""
    results = Results.of(
        Analyzer(Settings(models=str(bundle), backend="onnxruntime")),
        space.rows(MANIFESTS[name], "valid"),
        cropped=True,
    )
    found = results.top >= 0
    logits, truth = np.log(results.scores[found] + 1e-4), results.truth[found]
    temperature, bias = fit_calibration(logits, truth)
    log.info("%s: temperature %.2f; valid: %s", name, temperature, describe(truth, (logits + bias).argmax(1)))
    for folder in (bundle, space.float_bundle):
        calibration = export.read_manifest(folder)["models"][name]["calibration"]
        calibration.update(temperature=round(temperature, 3), bias=bias.round(3).tolist())
        export.write_entry(folder, name, calibration=calibration)
