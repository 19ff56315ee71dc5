"""The voice teacher: two middle layers of Whisper-small's encoder, with an ensemble of linear classifiers on top."""

import logging
from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn
from torch.nn import functional

from edge_emotion.events import LABELS
from edge_emotion.perception.voice.features import HOP, STEP_FRAMES
from edge_emotion.perception.words.spectrogram import spectrogram
from tools.common.pretrained import REVISIONS
from tools.common.scores import describe
from tools.common.workspace import Workspace
from tools.voice.augmentation import utterance_frames
from tools.voice.clips import BURSTS
from tools.voice.recordings import Recording, Recordings

log = logging.getLogger(__name__)
PRETRAINED = "openai/whisper-small"
LAYERS = (4, 6)
"""Counted from 1. These do best on corpora that are left out."""
FEATURES = 128
FRAMES = 304
"""The teacher hears this much of each clip, from where the voice begins."""
CLIPS_PER_CORPUS = 1600
CHUNK = 500


@dataclass
class Lesson:
    """What the teacher says of one clip."""

    scores: np.ndarray
    first_frame: int
    features: np.ndarray
    """(steps, FEATURES), with a step for each 80 ms from `first_frame` on."""


def _encoder() -> nn.Module:
    from transformers import WhisperModel

    encoder = WhisperModel.from_pretrained(PRETRAINED, revision=REVISIONS[PRETRAINED]).encoder.eval()
    in_8_bits = {nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    encoder.layers = torch.ao.quantization.quantize_dynamic(encoder.layers[: max(LAYERS)], in_8_bits)
    return encoder


@torch.no_grad()
def _encode(encoder: nn.Module, recording: Recording) -> np.ndarray:
    """(layers, steps, channels). Whisper pads to 30 s; its middle layers do as well without, at a tenth of the cost."""
    first, last = utterance_frames(recording)[[0, -1]]
    frames = min(last + 1 - first, FRAMES) // STEP_FRAMES * STEP_FRAMES
    samples = recording.samples[first * HOP : (first + frames + 2) * HOP].astype(np.float32)
    hidden = torch.from_numpy(spectrogram(samples * 0.5 / np.abs(samples).max(), frames))
    for name in ("conv1", "conv2"):
        hidden = functional.gelu(encoder.get_submodule(name)(hidden))
    hidden = hidden.transpose(1, 2) + encoder.get_parameter("embed_positions.weight")[: frames // 2]
    outputs = []
    for layer in encoder.get_submodule("layers").children():
        hidden = layer(hidden, None)
        outputs.append(hidden[0].unflatten(0, (-1, STEP_FRAMES // 2)).mean(1))
    return torch.stack([outputs[layer - 1] for layer in LAYERS]).half().numpy()


def _scores(clips: list[np.ndarray], labels: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """Each clip, labelled or not, is scored by classifiers that never heard its speaker, so they show real doubt."""
    pooled = np.array([np.concatenate([clip.mean(1), clip.std(1)], 1) for clip in clips])
    scores = np.zeros((len(clips), len(LABELS)), np.float32)
    for others, held_out in GroupKFold(4).split(pooled, groups=speakers):
        known = others[labels[others] >= 0]
        for layer in range(len(LAYERS)):
            regression = LogisticRegression(C=0.005, class_weight="balanced", max_iter=100)
            classifier = make_pipeline(StandardScaler(), regression).fit(pooled[known, layer], labels[known])
            scores[np.ix_(held_out, regression.classes_)] += classifier.predict_proba(pooled[held_out, layer])
    log.info("voice teacher, on unseen speakers: %s", describe(labels[labels >= 0], scores[labels >= 0].argmax(1)))
    return scores / len(LAYERS)


def _features(clips: list[np.ndarray], speakers: np.ndarray, seed: int) -> list[np.ndarray]:
    """The teacher's features without what a student should not learn: who speaks, and the place in the clip."""
    clips = [np.concatenate(list(clip), 1) for clip in clips]
    for step in range(max(map(len, clips))):
        reaching = [clip for clip in clips if len(clip) > step]
        mean = np.sum([clip[step] for clip in reaching], 0) / (len(reaching) + 3)
        for clip in reaching:
            clip[step] -= mean
    for speaker in np.unique(speakers):
        own = np.flatnonzero(speakers == speaker)
        mean = np.concatenate([clips[index] for index in own]).mean(0) * len(own) / (len(own) + 3)
        for index in own:
            clips[index] -= mean
    # Half of the axes describe sounds, and half describe whole clips, which is where emotion shows.
    steps = np.concatenate([clip[::5] for clip in clips])
    means = np.array([clip.mean(0) for clip in clips])
    scale = steps.std(0)
    axes = [PCA(FEATURES // 2, random_state=seed).fit(each / scale).components_ for each in (steps, means)]
    projection = (np.concatenate(axes) / scale).T
    projection /= (steps @ projection).std(0)
    return [(clip @ projection).astype(np.float32) for clip in clips]


def _teach(space: Workspace, recordings: Recordings) -> dict[int, Lesson]:
    offered = np.flatnonzero(recordings.column("corpus") != BURSTS)
    taken: Counter[str] = Counter()
    chosen = []
    for index in np.random.default_rng(space.seed).permutation(offered).tolist():
        taken[recordings.rows[index]["corpus"]] += 1
        if taken[recordings.rows[index]["corpus"]] <= CLIPS_PER_CORPUS:
            chosen.append(index)
    encoder = _encoder()

    def encoded(start: int) -> list[np.ndarray]:
        chunk = [recordings.voices[index] for index in chosen[start : start + CHUNK]]
        return space.cached(f"voice-teacher-{start}.features", lambda: [_encode(encoder, each) for each in chunk])

    clips = [clip.astype(np.float32) for start in range(0, len(chosen), CHUNK) for clip in encoded(start)]
    speakers = recordings.column("speaker")[chosen]
    scores = _scores(clips, recordings.labels[chosen], speakers)
    features = _features(clips, speakers, space.seed)
    return {
        index: Lesson(scores[place], int(utterance_frames(recordings.voices[index])[0]), features[place])
        for place, index in enumerate(chosen)
    }


def lessons(space: Workspace, recordings: Recordings) -> dict[int, Lesson]:
    """The teacher's reading of as many clean clips of speech as there is time for, by the clip's index."""
    return space.cached("voice-teacher.lessons", lambda: _teach(space, recordings))
