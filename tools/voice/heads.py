"""The voice model's recipe: linear heads, fitted on the tuned encoder's statistics."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.events import LABELS
from edge_emotion.evidence import softmax
from edge_emotion.perception.voice.sounds import KINDS
from tools.common.scores import describe
from tools.common.workspace import Workspace
from tools.voice import augmentation
from tools.voice.clips import PLAIN, UNACTED
from tools.voice.network import Voice
from tools.voice.recordings import load_recordings
from tools.voice.statistics import Examples, encoded
from tools.voice.tuning import tuned_encoder

log = logging.getLogger(__name__)
L2_PENALTY = 0.02
CORPUS_PENALTY = 0.03
"""On how far a corpus's own sound, whatever its emotion, moves the logits."""
PLAIN_WEIGHT = 3.0
"""Plain reading weighs as much as this many labels of one acted corpus."""
UNACTED_WEIGHT = 2.0
"""The same for unacted talk, which is `neutral` to this layer alone. It teaches that a lively voice is no angry one.

Much more weight, or such a label for the encoder, would teach that whatever sounds unacted is neutral.
"""
SHARPNESS = 0.85
"""A factor on the logits, so that the scores are about as sure as they are right on a corpus that is left out."""


@dataclass(frozen=True)
class Head:
    """One linear layer on standardized statistics."""

    weights: np.ndarray
    bias: np.ndarray

    def logits(self, examples: Examples) -> np.ndarray:
        return examples.statistics @ self.weights + self.bias


def _regression(
    inputs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    offered: np.ndarray,
    l2_penalty: float,
    nuisances: np.ndarray | None = None,
) -> Head:
    """Logistic regression with each example's softmax over its `offered` classes, blind along the `nuisances`."""
    features = torch.from_numpy(inputs)
    shares = torch.from_numpy(weights / weights.sum()).float()
    masks = torch.from_numpy(-30.0 * ~offered).float()
    matrix = torch.zeros(inputs.shape[1], offered.shape[1], requires_grad=True)
    bias = torch.zeros(offered.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([matrix, bias], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = (matrix.T.contiguous() @ features.T).T + bias  # This way round, the product is five times as quick.
        losses = functional.cross_entropy(logits + masks, torch.from_numpy(targets), reduction="none")
        value = losses @ shares + l2_penalty * matrix.square().sum()
        if nuisances is not None:
            value = value + (torch.from_numpy(nuisances).float() @ matrix).square().mean(0).sum()
        value.backward()
        return value

    optimizer.step(loss)
    return Head(matrix.detach().numpy(), bias.detach().numpy())


def _even_weights(*columns: np.ndarray) -> np.ndarray:
    """Each combination of the columns' values weighs 1 in all."""
    codes = np.stack([np.unique(column, return_inverse=True)[1] for column in columns], 1)
    _, groups, sizes = np.unique(codes, axis=0, return_inverse=True, return_counts=True)
    return 1 / sizes[groups.ravel()]


def _speech(examples: Examples) -> Examples:
    return examples.where((examples.kinds == KINDS.index("speech")) & (examples.labels >= 0))


def emotion_head(examples: Examples) -> Head:
    labels = np.where(examples.corpora == UNACTED, LABELS.index("neutral"), examples.labels)
    speech = _speech(replace(examples, labels=labels))
    calm_weights = np.select([speech.corpora == PLAIN, speech.corpora == UNACTED], [PLAIN_WEIGHT, UNACTED_WEIGHT], 1.0)
    weights = _even_weights(speech.corpora, speech.labels) * calm_weights
    design = np.column_stack([np.eye(len(LABELS))[speech.labels], speech.corpora[:, None] == np.unique(speech.corpora)])
    offsets = (np.linalg.pinv(design).astype(np.float32) @ speech.statistics)[len(LABELS) :]
    nuisances = CORPUS_PENALTY**0.5 * (offsets - offsets.mean(0))
    head = _regression(speech.statistics, speech.labels, weights, speech.offered, L2_PENALTY, nuisances)
    return Head(SHARPNESS * head.weights, SHARPNESS * head.bias)


def _sound_emotion_head(examples: Examples) -> Head:
    sounds = examples.where((examples.kinds != KINDS.index("speech")) & (examples.labels >= 0))
    return _regression(sounds.statistics, sounds.labels, _even_weights(sounds.labels), sounds.offered, L2_PENALTY)


def _kind_head(examples: Examples) -> Head:
    weights = _even_weights(examples.kinds) ** 0.5
    every_kind = np.ones((len(weights), len(KINDS)), bool)
    return _regression(examples.statistics, examples.kinds, weights, every_kind, 0.002)


def standardized(space: Workspace) -> tuple[Voice, Examples, Examples]:
    """The model without its heads, and its features for `train` and `valid`."""
    model = Voice().eval()
    model.encoder = tuned_encoder(space)
    train, valid = (encoded(space, model.encoder, split) for split in ("train", "valid"))
    centre = train.statistics.mean(0)
    scale = train.statistics.std(0)
    scale += 0.05 * np.median(scale)  # A channel that hardly moves would otherwise give its rounding errors a voice.
    for examples in (train, valid):
        examples.statistics = (examples.statistics - centre) / scale
    model.centre = torch.from_numpy(centre)
    model.scale = torch.from_numpy(scale)
    return model, train, valid


def _set(layer: nn.Linear, head: Head) -> None:
    layer.load_state_dict({"weight": torch.from_numpy(head.weights.T), "bias": torch.from_numpy(head.bias)})


def train(space: Workspace) -> Voice:
    model, examples, valid = standardized(space)
    emotion = emotion_head(examples)
    _set(model.emotion, emotion)
    _set(model.sound_emotion, _sound_emotion_head(examples))
    _set(model.kind, _kind_head(examples))
    speech = _speech(valid)
    log.info("voice, valid: %s", describe(speech.labels, emotion.logits(speech).argmax(1)))
    return model


@dataclass
class HeldOut:
    """The scores of the `valid` speakers, from a head that knew their corpus and from one that did not."""

    paths: np.ndarray
    labels: np.ndarray
    new_speaker: np.ndarray
    new_corpus: np.ndarray


def held_out_scores(space: Workspace) -> HeldOut:
    def compute() -> HeldOut:
        _, examples, valid = standardized(space)
        valid = _speech(valid)
        new_speaker = emotion_head(examples).logits(valid)
        new_corpus = new_speaker.copy()
        for corpus in np.setdiff1d(valid.corpora, [PLAIN]):
            own = valid.corpora == corpus
            new_corpus[own] = emotion_head(examples.where(examples.corpora != corpus)).logits(valid)[own]
        paths = load_recordings(space, "valid").column("path")[valid.clips]
        return HeldOut(paths, valid.labels, softmax(new_speaker), softmax(new_corpus))

    return space.cached("voice-held-out.scores", compute)


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """One input, for its shape. This model needs no ranges measured."""
    return augmentation.clean_utterance(load_recordings(space, "valid").voices[0])[None]
