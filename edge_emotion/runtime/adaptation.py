"""The file that `adapt` makes, and how it changes a model's scores. The format is described in docs/evaluation.md."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from edge_emotion.errors import ModelError
from edge_emotion.events import LABELS
from edge_emotion.evidence import softmax

FORMAT = 1
MAX_BYTES = 1_000_000
MAX_WEIGHT = 1e6
log = logging.getLogger("edge_emotion")


@dataclass(frozen=True)
class Head:
    """One linear layer. Its inputs are the seven calibrated logits less their mean, then any features."""

    weights: np.ndarray
    bias: np.ndarray

    @property
    def features(self) -> int:
        return len(self.weights) - len(LABELS)

    def __call__(self, logits: np.ndarray, features: np.ndarray) -> np.ndarray:
        inputs = np.concatenate([logits - logits.mean(-1, keepdims=True), features[..., : self.features]], -1)
        return softmax(inputs @ self.weights + self.bias)


@dataclass(frozen=True)
class Fit:
    """What was fitted for one model."""

    identity: str
    """Of the weights that it was fitted on. Only they give the features that `on_features` knows."""
    on_logits: Head
    on_features: Head | None


@dataclass(frozen=True)
class Adaptation:
    fits: Mapping[str, Fit]
    """By the model's name."""
    source: str = ""

    def head(self, name: str, identity: str, has_features: bool) -> Head | None:
        if not (fit := self.fits.get(name)):
            return None
        if fit.identity != identity or (fit.on_features and not has_features):
            log.warning(
                "The adaptation %r was made for other weights of the %s model, so only its part that needs no"
                " features is used. Run `edge-emotion adapt` again to get the whole gain.",
                self.source,
                name,
            )
            return fit.on_logits
        return fit.on_features or fit.on_logits

    def to_json(self) -> str:
        models = {
            name: {
                "identity": fit.identity,
                "on_logits": _stored(fit.on_logits),
                "on_features": _stored(fit.on_features),
            }
            for name, fit in self.fits.items()
        }
        stored = {"type": "adaptation", "version": FORMAT, "labels": LABELS, "models": models}
        return json.dumps(stored, allow_nan=False, separators=(",", ":")) + "\n"

    @classmethod
    def load(cls, path: str) -> "Adaptation":
        try:
            with open(path, "rb") as file:
                stored = json.loads(file.read(MAX_BYTES))
            if stored["type"] != "adaptation":
                raise ValueError
            if stored["version"] != FORMAT:
                raise ModelError(
                    f"The adaptation {path} has version {stored['version']!r:.20}, and this release reads {FORMAT}."
                    " Upgrade edge-emotion."
                )
            if stored["labels"] != list(LABELS) or not stored["models"]:
                raise ValueError
            return cls({name: _fit(entry) for name, entry in stored["models"].items()}, path)
        except OSError as error:
            raise ModelError(
                f"The adaptation {path} cannot be read: {error.strerror}. Check the path, or make one with"
                " `edge-emotion adapt`."
            ) from None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError):
            raise ModelError(
                f"{path} is damaged, or is not an adaptation. Copy it again, or make one with `edge-emotion adapt`."
            ) from None


def _stored(head: Head | None) -> dict[str, Any] | None:
    return {"weights": head.weights.round(5).tolist(), "bias": head.bias.round(5).tolist()} if head else None


def _fit(entry: Mapping[str, Any]) -> Fit:
    on_logits, on_features = _head(entry["on_logits"]), entry["on_features"] and _head(entry["on_features"])
    if on_logits.features:
        raise ValueError
    return Fit(entry["identity"], on_logits, on_features)


def _head(stored: Mapping[str, Any]) -> Head:
    weights, bias = np.array(stored["weights"], float), np.array(stored["bias"], float)
    shaped = bias.shape == weights.shape[1:] == (len(LABELS),) and len(weights) >= len(LABELS)
    if not shaped or not np.abs([*weights, bias]).max() < MAX_WEIGHT:
        raise ValueError
    return Head(weights, bias)
