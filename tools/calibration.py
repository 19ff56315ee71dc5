"""Fit a model's operating point on `valid`, through the product, and write it into the manifest."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from edge_emotion.api.analysis import Analyzer
from edge_emotion.evaluation.degradation.sound import degraded
from edge_emotion.evaluation.live import NEGATIVE_LABELS
from edge_emotion.events import LABELS
from edge_emotion.evidence import softmax
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.settings import Settings
from tools.common import export
from tools.common.scores import describe, headline
from tools.common.workspace import Workspace
from tools.scoring.corpora import Results
from tools.scoring.scenes import BUSY, calm_talk, place_of
from tools.voice.clips import read_sound

log = logging.getLogger(__name__)
RECALL_SHARE = 0.25
"""The weight of mean recall beside accuracy. More of it makes resting faces read as rare emotions."""
NEGATIVE_TALK = 0.12
"""Of single clips of unacted talk, this share may have a negative label on top. A stream adds up more evidence."""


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


def calm_bias(logits: np.ndarray) -> np.ndarray:
    """The least bias towards `neutral` at which no more than `NEGATIVE_TALK` of these calm clips read as negative."""
    is_negative = np.isin(LABELS, NEGATIVE_LABELS)
    neutral = np.array(LABELS) == "neutral"
    leads = np.where(is_negative[logits.argmax(1)], logits.max(1) - logits[:, neutral].ravel(), 0.0)
    return np.quantile(leads, 1 - NEGATIVE_TALK) * neutral


def _expression(space: Workspace, analyzer: Analyzer) -> dict[str, Any]:
    results = Results.of(analyzer, space.rows("faces/ferplus.csv", "valid"), cropped=True)
    found = results.top >= 0
    logits, truth = np.log(results.scores[found] + 1e-4), results.truth[found]
    temperature, bias = fit_calibration(logits, truth)
    log.info("expression: temperature %.2f; valid: %s", temperature, describe(truth, (logits + bias).argmax(1)))
    return {"temperature": round(temperature, 3), "bias": bias.round(3).tolist()}


def _voice(space: Workspace, analyzer: Analyzer) -> dict[str, Any]:
    """Each clip of unacted talk is heard as recorded, and in a busy room."""
    place = {"place": place_of(space, "valid")}
    random = np.random.default_rng(space.seed)
    heard = []
    for row in calm_talk(space, "valid"):
        samples = read_sound(row["path"]).ravel()
        for sound in (samples, degraded(samples, BUSY, place, random)):
            if scores := analyzer.analyze(sound, sample_rate=SAMPLE_RATE).scores:
                heard.append(list(scores.values()))
    if not heard:
        log.warning("voice: no speech was found in the unacted talk, so the operating point is not set")
        return {}
    logits = np.log(np.array(heard) + 1e-4)
    ordinary = np.median(logits - logits.mean(1, keepdims=True), 0)
    return {"bias": calm_bias(logits).round(2).tolist(), "ordinary": ordinary.round(2).tolist()}


CALIBRATIONS = {"expression": _expression, "voice": _voice}


def calibrate(space: Workspace, bundle: Path, name: str) -> None:
    """The model must have been exported just now, so that its scores are still raw."""
    fitted = CALIBRATIONS[name](space, Analyzer(Settings(models=str(bundle), backend="onnxruntime")))
    for folder in (bundle, space.float_bundle):
        calibration = export.read_manifest(folder)["models"][name]["calibration"]
        export.write_entry(folder, name, calibration=calibration | fitted)
