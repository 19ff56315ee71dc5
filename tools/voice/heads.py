"""The voice model's recipe: linear heads, fitted on the tuned encoder's statistics."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from torch import nn

from edge_emotion.events import LABELS
from edge_emotion.perception.voice.features import log_mel, looped, mel_power
from edge_emotion.perception.voice.sounds import KINDS
from tools.common.scores import describe
from tools.common.workspace import Workspace
from tools.voice.clips import PLAIN, UNACTED, read_sound, voice_rows
from tools.voice.network import Encoder, Voice
from tools.voice.recordings import load_recordings
from tools.voice.regression import Head, corpus_directions, even_weights, regression
from tools.voice.statistics import Examples, encoded
from tools.voice.tapes import Tapes
from tools.voice.tuning import tuned_encoder

log = logging.getLogger(__name__)
L2_PENALTY = 0.02
KIND_L2_PENALTY = 0.002
PLAIN_WEIGHT = 3.0
"""Plain reading weighs as much as this many labels of one acted corpus."""
UNACTED_WEIGHT = 2.0
"""The same for unacted talk, which is `neutral` to this layer alone. It teaches that a lively voice is no angry one.

Much more weight, or such a label for the encoder, would teach that whatever sounds unacted is neutral.
"""
SHARPNESS = 0.85
"""A factor on the logits, so that the scores are about as sure as they are right on a corpus that is left out."""


def _speech(examples: Examples) -> Examples:
    return examples.where((examples.kinds == KINDS.index("speech")) & (examples.labels >= 0))


def emotion_head(examples: Examples) -> Head:
    labels = np.where(examples.corpora == UNACTED, LABELS.index("neutral"), examples.labels)
    speech = _speech(replace(examples, labels=labels))
    calm_weights = np.select([speech.corpora == PLAIN, speech.corpora == UNACTED], [PLAIN_WEIGHT, UNACTED_WEIGHT], 1.0)
    weights = even_weights(speech.corpora, speech.labels) * calm_weights
    nuisances = corpus_directions(speech.statistics, speech.labels, speech.corpora)
    head = regression(speech.statistics, speech.labels, weights, speech.offered, L2_PENALTY, nuisances)
    return Head(SHARPNESS * head.weights, SHARPNESS * head.bias)


def _sound_emotion_head(examples: Examples) -> Head:
    sounds = examples.where((examples.kinds != KINDS.index("speech")) & (examples.labels >= 0))
    return regression(sounds.statistics, sounds.labels, even_weights(sounds.labels), sounds.offered, L2_PENALTY)


def _kind_head(examples: Examples) -> Head:
    weights = even_weights(examples.kinds) ** 0.5
    every_kind = np.ones((len(weights), len(KINDS)), bool)
    return regression(examples.statistics, examples.kinds, weights, every_kind, KIND_L2_PENALTY)


def _encoded(space: Workspace) -> tuple[Encoder, Examples, Examples]:
    recordings = load_recordings(space, "train")
    tapes = Tapes(recordings, space.device)
    encoder = tuned_encoder(space, recordings, tapes)
    valid = load_recordings(space, "valid")
    of_train = encoded(space, encoder, recordings, tapes)
    return encoder, of_train, encoded(space, encoder, valid, Tapes(valid, space.device))


def standardized(space: Workspace) -> tuple[Voice, Examples, Examples]:
    """The model without its heads, and its features for `train` and `valid`."""
    model = Voice().eval()
    model.encoder, train, valid = space.cached("voice.statistics", lambda: _encoded(space))
    model.centre = train.statistics.mean(0)
    scale = train.statistics.std(0)
    # A channel that hardly moves would otherwise give its rounding errors a voice.
    model.scale = scale + 0.05 * scale.median()
    for examples in (train, valid):
        examples.statistics = (examples.statistics - model.centre) / model.scale
    return model, train, valid


def _set(layer: nn.Linear, head: Head) -> None:
    layer.load_state_dict({"weight": head.weights.T, "bias": head.bias})


def train(space: Workspace) -> Voice:
    model, examples, valid = standardized(space)
    emotion = emotion_head(examples)
    _set(model.emotion, emotion)
    _set(model.sound_emotion, _sound_emotion_head(examples))
    _set(model.kind, _kind_head(examples))
    speech = _speech(valid)
    log.info("voice, valid: %s", describe(speech.labels, emotion.logits(speech.statistics).argmax(1).cpu().numpy()))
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
        new_speaker = emotion_head(examples).logits(valid.statistics).softmax(1).cpu().numpy()
        new_corpus = new_speaker.copy()
        for corpus in np.setdiff1d(valid.corpora, [PLAIN]):
            own = valid.corpora == corpus
            head = emotion_head(examples.where(examples.corpora != corpus))
            new_corpus[own] = head.logits(valid.statistics[own]).softmax(1).cpu().numpy()
        paths = np.array([Path(row["path"]).name for row in voice_rows(space, "valid")])[valid.clips]
        return HeldOut(paths, valid.labels, new_speaker, new_corpus)

    return space.cached("voice-held-out.scores", compute)


def examples(space: Workspace, random: np.random.Generator) -> np.ndarray:
    """One input, for its shape. This model needs no ranges measured."""
    return looped(log_mel(mel_power(read_sound(voice_rows(space, "valid")[0]["path"]))))[None]
