"""Tune Whisper's layers on voices in rooms, from the labels and from the teacher's reading of the clean sound."""

from collections.abc import Callable

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from edge_emotion.events import LABELS
from edge_emotion.perception.voice.features import FFT_SIZE, HOP, STEP_FRAMES, log_mel, mel_power
from edge_emotion.perception.voice.sounds import KINDS
from edge_emotion.perception.words import spectrogram as whisper
from tools.common.scores import describe
from tools.common.training import fit, predict, quick_precision
from tools.common.workspace import Workspace
from tools.voice import augmentation, teacher
from tools.voice.clips import PLAIN, UNACTED
from tools.voice.network import POSITIONS, STATISTICS, WIDTH, Encoder, pretrained_encoder
from tools.voice.recordings import Recording, Recordings, load_recordings

STEPS = 6400
FURTHER_STEPS = 5200
"""With --tune, from an encoder that has been tuned before."""
BATCH = 24
VOICES = 23
"""The rest of a batch are sounds that are no voice."""
TEACHERS_SHARE = 0.35
"""Of the target for a clip's emotion. A clip with no label has only this part."""
IMITATION_WEIGHT = 4.0
VALIDATED = 600


def offered_labels(recordings: Recordings) -> np.ndarray:
    """For each clip, which labels its corpus has. The others are left out of its softmax.

    Otherwise a model gains by telling the corpora apart, which is of no use on a new one.
    """
    corpora = recordings.column("corpus")
    given = recordings.labels[:, None] == np.arange(len(LABELS))
    offered = np.ones_like(given)
    for corpus in set(corpora) - {PLAIN, UNACTED}:
        offered[corpora == corpus] = given[corpora == corpus].any(0)
    return offered


def _to_whisper_bands(voices: list[Recording]) -> np.ndarray:
    """The ridge regression from our log-mel, and a constant, to Whisper's."""
    ours, theirs = [], []
    for voice in voices:
        samples = voice.samples.astype(np.float32)
        power = mel_power(samples)
        voiced = voice.voiced > 0
        ours.append(log_mel(power)[0].T[voiced])
        # Whisper's frames are centred on their time, and ours begin there.
        theirs.append(whisper.spectrogram(samples[FFT_SIZE // 2 - HOP :], len(power) + 1)[0, :, 1:].T[voiced])
    inputs = np.pad(np.concatenate(ours), ((0, 0), (0, 1)), constant_values=1).astype(float)
    penalty = 1e-3 * len(inputs) * np.eye(inputs.shape[1])
    return np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ np.concatenate(theirs)).astype(np.float32)


class _Student(nn.Module):
    """The encoder, with heads that only the tuning uses."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.norm = nn.Sequential(nn.BatchNorm1d(STATISTICS, affine=False), nn.Dropout(0.3))
        self.heads = nn.ModuleDict(
            {
                "emotion": nn.Linear(STATISTICS, len(LABELS)),
                "sound_emotion": nn.Linear(STATISTICS, len(LABELS)),
                "kind": nn.Linear(STATISTICS, len(KINDS)),
                "imitation": nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, teacher.FEATURES)),
            }
        )

    def forward(self, windows: torch.Tensor) -> dict[str, torch.Tensor]:
        statistics, steps = self.encoder(windows)
        # With so many inputs, a head at full scale would overshoot at the encoder's learning rate.
        pooled = 0.3 * self.norm(statistics.flatten(1))
        steps = steps.reshape(len(steps), -1, STEP_FRAMES // 2, WIDTH).mean(2)
        return {name: head(steps if name == "imitation" else pooled) for name, head in self.heads.items()}


class _Batches:
    def __init__(self, recordings: Recordings, taught: dict[int, teacher.Lesson]) -> None:
        self._recordings = recordings
        self._taught = taught
        self._labels = recordings.labels
        self._offered = offered_labels(recordings)
        self._chances = augmentation.sampling_chances(recordings)

    def draw(self, random: np.random.Generator) -> dict[str, torch.Tensor]:
        """Voices and then other sounds. A target that is all zeros does not count."""
        steps = 2 * POSITIONS // STEP_FRAMES
        batch: dict[str, np.ndarray] = {
            "emotion": np.zeros((BATCH, len(LABELS)), np.float32),
            "sound_emotion": np.zeros((BATCH, len(LABELS)), np.float32),
            "offered": np.ones((BATCH, len(LABELS)), bool),
            "kind": np.full(BATCH, KINDS.index("other")),
            "imitation": np.zeros((BATCH, steps, teacher.FEATURES), np.float32),
        }
        windows = []
        for row, index in enumerate(random.choice(len(self._chances), VOICES, p=self._chances)):
            window, frames = augmentation.augmented_utterance(self._recordings.voices[index], self._recordings, random)
            windows.append(window)
            kind = self._recordings.rows[index]["kind"]
            batch["kind"][row] = KINDS.index(kind)
            batch["offered"][row] = self._offered[index]
            emotion = (np.arange(len(LABELS)) == self._labels[index]).astype(np.float32)
            if lesson := self._taught.get(index):
                emotion = (1 - TEACHERS_SHARE) * emotion + TEACHERS_SHARE * lesson.scores * self._offered[index]
                places = (frames[STEP_FRAMES // 2 :: STEP_FRAMES] - lesson.first_frame) // STEP_FRAMES
                heard = (places >= 0) & (places < len(lesson.features))
                batch["imitation"][row, heard] = lesson.features[places[heard]]
            batch["emotion" if kind == "speech" else "sound_emotion"][row] = emotion
        for _ in range(BATCH - VOICES):
            windows.append(augmentation.false_utterance(self._recordings, random))
        batch["windows"] = np.stack(windows)
        return {name: torch.from_numpy(values) for name, values in batch.items()}


def _loss(model: _Student, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    outputs = model(batch["windows"])
    emotion = functional.cross_entropy(outputs["emotion"] - 30.0 * ~batch["offered"], batch["emotion"])
    sound_emotion = functional.cross_entropy(outputs["sound_emotion"], batch["sound_emotion"])
    kind = functional.cross_entropy(outputs["kind"], batch["kind"])
    taught = batch["imitation"].any(2)
    errors = (outputs["imitation"] - batch["imitation"]).square().mean(2)
    imitation = (errors * taught).sum() / taught.sum().clamp(min=1)
    return emotion + 0.5 * (sound_emotion + kind) + IMITATION_WEIGHT * imitation


def _validation(model: _Student, valid: Recordings, random: np.random.Generator) -> Callable[[], str]:
    acted = (valid.column("kind") == "speech") & (valid.column("corpus") != PLAIN) & (valid.labels >= 0)
    chosen = random.permutation(np.flatnonzero(acted))[:VALIDATED]
    voices = [valid.voices[index] for index in chosen]
    groups = {
        "clean": np.stack([augmentation.clean_utterance(voice) for voice in voices]),
        "in rooms": np.stack([augmentation.augmented_utterance(voice, valid, random)[0] for voice in voices]),
    }

    def score(windows: np.ndarray) -> str:
        with quick_precision(model):
            logits = predict(lambda each: model(each)["emotion"].float(), windows, batch=8)
        return describe(valid.labels[chosen], logits.argmax(1))

    return lambda: "; ".join(f"{name} {score(windows)}" for name, windows in groups.items())


def tuned_encoder(space: Workspace) -> Encoder:
    recordings = load_recordings(space, "train")
    batches = _Batches(recordings, teacher.lessons(space, recordings))
    torch.manual_seed(space.seed)
    bands = space.cached("voice.bands", lambda: _to_whisper_bands(recordings.voices[::40]))
    model = _Student(pretrained_encoder(bands))
    if space.start:  # Any layer that the earlier encoder lacks starts as Whisper's.
        earlier = load_file(space.start / "voice.safetensors")
        model.load_state_dict({name: earlier[name] for name in earlier if name.startswith("encoder.")}, strict=False)
    validate = _validation(model, load_recordings(space, "valid"), np.random.default_rng(space.seed))

    def loss(random: np.random.Generator) -> torch.Tensor:
        return _loss(model, batches.draw(random))

    steps = FURTHER_STEPS if space.start else STEPS
    fit(space, "voice", model, loss, validate, steps=steps, rate=2e-4, pretrained=True, new=model.heads, checkpoints=5)
    return model.encoder
