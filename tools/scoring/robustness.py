"""Face and voice when they are degraded, and fused. All goes through `evaluate`'s own reader and runner."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edge_emotion.evaluation.corpora.corpus import Selection, read_corpus
from edge_emotion.evaluation.degradation.kinds import parse_degradation
from edge_emotion.evaluation.running import Runner
from edge_emotion.evaluation.scoring import score
from edge_emotion.events import LABELS
from edge_emotion.evidence import Evidence
from edge_emotion.perception import specs
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.tracking.fusion import fuse, top_label
from edge_emotion.tracking.learned_fusion import steady_weights
from edge_emotion.tracking.summary import FileSummary
from tools.common.scores import headline
from tools.common.workspace import Workspace
from tools.scoring.figures import Figures

MANIFESTS = {"face": "faces/ferplus.csv", "voice": "voices/emotion.csv"}
DEGRADED = {"face": ("dark", "lowres", "blur", "occlusion", "face"), "voice": ("noise", "reverb", "noise=0")}
PAIRS = 400
"""For each label."""


@dataclass(frozen=True)
class Channel:
    figures: Mapping
    truth: np.ndarray
    evidence: list[Evidence | None]


def read_channel(space: Workspace, settings: Settings, split: str, name: str, degrade: str = "") -> Channel:
    rows = read_corpus([space.data / MANIFESTS[name]], Selection(split=split)).rows
    runner, folds = (
        Runner(settings, True, parse_degradation([degrade] if degrade else [])),
        [FileSummary() for _ in rows],
    )
    outcomes = [runner.read(row, fold) for row, fold in zip(rows, folds, strict=True)]
    truth = np.array([LABELS.index(row.truth[0]) for row in rows])
    return Channel(score(outcomes, ["sex"] * (name == "voice")), truth, [x.main.means[name].result() for x in folds])


def paired(face: Channel, voice: Channel, settings: Settings) -> list[float]:
    """Accuracy of the face, the voice and both, on as many artificial pairs of each label."""
    random, truth = np.random.default_rng(0), np.repeat(np.arange(len(LABELS)), PAIRS)
    faces, voices = (
        [each.evidence[random.choice(np.flatnonzero(each.truth == label))] for label in truth] for each in (face, voice)
    )

    model = specs.fusion_model(Bundle.of(settings))

    def accuracy(faces: list, voices: list) -> float:
        fused = [fuse(*pair, learned=steady_weights(model, *pair)) for pair in zip(faces, voices, strict=True)]
        labels = [each and top_label(each.scores, each.quality, settings.min_confidence) for each in fused]
        return 100 * headline(truth, np.array([LABELS.index(each) if each else -1 for each in labels]))["war"]

    nothing = [None] * len(truth)
    return [accuracy(faces, nothing), accuracy(nothing, voices), accuracy(faces, voices)]


def robustness(space: Workspace, settings: Settings, split: str) -> Figures:
    clean = {name: read_channel(space, settings, split, name) for name in MANIFESTS}
    sexes = clean["voice"].figures["groups"]["sex"]["values"]
    yield "voice, mean recall by sex", ", ".join(f"{sex} {100 * each['uar']:.1f}" for sex, each in sexes.items())
    for name, kinds in DEGRADED.items():
        for kind in ("", *kinds):
            channel = read_channel(space, settings, split, name, kind) if kind else clean[name]
            war, uar, error = (channel.figures[figure] for figure in ("war", "uar", "calibration_error"))
            face, voice, both = paired(**{**clean, name: channel}, settings=settings)
            yield (
                f"{name}, {kind or 'clean'}",
                f"accuracy {100 * war:.1f}, mean recall {100 * uar:.1f}, calibration error {error:.3f};"
                f" paired: face {face:.1f}, voice {voice:.1f}, fused {both:.1f}",
            )
