"""The voice teacher: a middle layer of Whisper's encoder, with a linear classifier on top."""

import logging
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch.nn import functional

from edge_emotion.events import LABELS
from edge_emotion.perception.voice.features import HOP, SAMPLE_RATE, STEP_FRAMES
from tools.common import metrics
from tools.common.workspace import Row, Workspace
from tools.voice.clips import label_indices, read_sound, speech_rows

log = logging.getLogger(__name__)
PRETRAINED = "openai/whisper-base"
LAYERS = 4
FEATURES = 96
CHUNK = 500


@dataclass
class Lessons:
    """What the teacher says of each training clip."""

    scores: np.ndarray
    features: list[np.ndarray]
    """(steps, FEATURES) for each clip, in step with the student's outputs."""


@torch.no_grad()
def _encode(rows: list[Row]) -> list[np.ndarray]:
    from transformers import WhisperFeatureExtractor, WhisperModel

    encoder = WhisperModel.from_pretrained(PRETRAINED).encoder.eval()
    extractor = WhisperFeatureExtractor.from_pretrained(PRETRAINED)
    encoded = []
    for row in rows:
        samples = read_sound(row["path"])[: 29 * SAMPLE_RATE]
        # Whisper pads to 30 s. Its middle layers do as well without, at a tenth of the cost.
        samples = np.pad(samples * 0.5 / np.abs(samples).max(), (0, -len(samples) % (HOP * STEP_FRAMES)))
        mel = extractor(samples, sampling_rate=SAMPLE_RATE, padding="longest", return_tensors="pt").input_features
        hidden = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(mel)))).transpose(1, 2)
        hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
        for layer in encoder.layers[:LAYERS]:
            hidden = layer(hidden, None)
        encoded.append(hidden[0].unflatten(0, (-1, STEP_FRAMES // 2)).mean(1).half().numpy())
    return encoded


def _encoded(space: Workspace, split: str) -> list[np.ndarray]:
    rows, encoded = speech_rows(space, split), []
    for start in range(0, len(rows), CHUNK):
        chunk = rows[start : start + CHUNK]
        encoded += space.cached(f"voice-teacher-{split}-{start}.features", lambda: _encode(chunk))  # noqa: B023
    return [clip.astype(np.float32) for clip in encoded]


def _pooled(clips: list[np.ndarray]) -> np.ndarray:
    return np.array([np.concatenate([clip.mean(0), clip.std(0)]) for clip in clips])


def _scores(space: Workspace, rows: list[Row], clips: list[np.ndarray]) -> np.ndarray:
    """Each clip is scored by a classifier that never heard its speaker, so the scores show real doubt."""
    labels, pooled = label_indices(rows), _pooled(clips)
    known, speakers = labels >= 0, np.array([row["speaker"] for row in rows])
    classifier = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, class_weight="balanced", max_iter=300))
    classifier.fit(pooled[known], labels[known])
    scores = classifier.predict_proba(pooled)
    scores[known] = cross_val_predict(
        classifier, pooled[known], labels[known], groups=speakers[known], cv=GroupKFold(5), method="predict_proba"
    )
    truth, predicted = label_indices(speech_rows(space, "valid")), classifier.predict(_pooled(_encoded(space, "valid")))
    log.info("voice-teacher valid: %s", metrics.describe(truth[truth >= 0], predicted[truth >= 0]))
    assert scores.shape[1] == len(LABELS), "the voice manifest must have clips of all seven labels"
    return scores.astype(np.float32)


def _features(space: Workspace, rows: list[Row], clips: list[np.ndarray]) -> list[np.ndarray]:
    """The teacher's features without what a student should not learn: who speaks, and the place in the clip."""
    speakers = np.array([row["speaker"] for row in rows])
    for speaker in np.unique(speakers):
        own = np.flatnonzero(speakers == speaker)
        mean = np.concatenate([clips[i] for i in own]).mean(0)
        for i in own:
            clips[i] -= mean
    for step in range(max(map(len, clips))):
        reaching = [clip for clip in clips if len(clip) > step]
        mean = np.sum([clip[step] for clip in reaching], 0) / (len(reaching) + 3)
        for clip in reaching:
            clip[step] -= mean
    # Half of the axes describe sounds, and half describe whole clips, which is where emotion shows.
    steps, means = np.concatenate(clips)[::5], np.array([clip.mean(0) for clip in clips])
    scale = steps.std(0)
    axes = [PCA(FEATURES // 2, random_state=space.seed).fit(each / scale).components_ for each in (steps, means)]
    projection = (np.concatenate(axes) / scale).T
    projection /= (steps @ projection).std(0)
    return [(clip @ projection).astype(np.float32) for clip in clips]


def lessons(space: Workspace) -> Lessons:
    def compute() -> Lessons:
        rows, clips = speech_rows(space, "train"), _encoded(space, "train")
        return Lessons(_scores(space, rows, clips), _features(space, rows, clips))

    return space.cached("voice-teacher.lessons", compute)
