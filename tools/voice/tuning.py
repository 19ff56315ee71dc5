"""Tune Whisper's layers on augmented speech, from the labels and from the teacher.

The first phase keeps four corpora back, to show how the encoder reads a corpus that it never heard. The second, which
gives the encoder that ships, goes on with all of them.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge_emotion.events import LABELS
from edge_emotion.perception.voice.features import FFT_SIZE, HOP, STEP_FRAMES, log_mel, mel_power
from edge_emotion.perception.voice.sounds import KINDS
from edge_emotion.perception.words import spectrogram as whisper
from tools.common.scores import describe
from tools.common.training import fit, predict
from tools.common.workspace import Workspace
from tools.voice import augmentation, teacher
from tools.voice.clips import BURSTS, PLAIN, read_sound
from tools.voice.network import POSITIONS, STATISTICS, WIDTH, Encoder, pretrained_encoder
from tools.voice.recordings import Recordings, load_recordings, voiced_frames

HEADS_ONLY = ("ravdess", "emodb", "nemo", "ased")
"""The first phase never hears these corpora. So leaving one out, or one of its speakers, takes only a new head."""
CATCHING_UP = 1.5
"""In the second phase, they are drawn this much more often."""
BATCH = 24
VOICES = 23
TEACHERS_SHARE = 0.35


def offered_labels(recordings: Recordings) -> np.ndarray:
    """For each clip, which labels its corpus has. The others are left out of its softmax.

    Otherwise a model gains by telling the corpora apart, which is of no use on a new one.
    """
    corpora = recordings.column("corpus")
    given = recordings.labels[:, None] == np.arange(len(LABELS))
    offered = np.ones_like(given)
    for corpus in set(corpora) - {PLAIN}:
        offered[corpora == corpus] = given[corpora == corpus].any(0)
    return offered


def _to_whisper_bands(paths: list[str]) -> np.ndarray:
    """The ridge regression from our log-mel, and a constant, to Whisper's."""
    ours, theirs = [], []
    for path in paths:
        samples = read_sound(path)
        samples = samples * 0.5 / np.abs(samples).max()
        power = mel_power(samples)
        voiced = voiced_frames(power) > 0
        ours.append(log_mel(power)[0].T[voiced])
        # Whisper's frames are centred on their time, and ours begin there.
        theirs.append(whisper.spectrogram(samples[FFT_SIZE // 2 - HOP :], len(power) + 1)[0, :, 1:].T[voiced])
    inputs = np.pad(np.concatenate(ours), ((0, 0), (0, 1)), constant_values=1).astype(float)
    penalty = 1e-3 * len(inputs) * np.eye(inputs.shape[1])
    return np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ np.concatenate(theirs)).astype(np.float32)


def _tuning_clips(recordings: Recordings) -> np.ndarray:
    return np.flatnonzero(~np.isin(recordings.column("corpus"), HEADS_ONLY))


def starting_encoder(space: Workspace, recordings: Recordings) -> Encoder:
    paths = recordings.column("path")[_tuning_clips(recordings)][::25].tolist()
    return pretrained_encoder(space.cached("voice.bands", lambda: _to_whisper_bands(paths)))


def lessons(space: Workspace, recordings: Recordings) -> dict[int, teacher.Lesson]:
    clips = _tuning_clips(recordings)
    return teacher.lessons(space, recordings, clips[recordings.column("corpus")[clips] != BURSTS])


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
    def __init__(self, recordings: Recordings, taught: dict[int, teacher.Lesson], kept_back_factor: float) -> None:
        self._recordings = recordings
        self._taught = taught
        self._labels = recordings.labels
        self._offered = offered_labels(recordings)
        chances = augmentation.sampling_chances(recordings)
        chances[np.isin(recordings.column("corpus"), HEADS_ONLY)] *= kept_back_factor
        self._chances = chances / chances.sum()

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
            other = augmentation.other_sound(self._recordings, random)
            windows.append(augmentation.augmented_utterance(other, self._recordings, random)[0])
        batch["windows"] = np.stack(windows)
        return {name: torch.from_numpy(values) for name, values in batch.items()}


def _loss(model: _Student, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    outputs = model(batch["windows"])
    emotion = functional.cross_entropy(outputs["emotion"] - 30.0 * ~batch["offered"], batch["emotion"])
    sound_emotion = functional.cross_entropy(outputs["sound_emotion"], batch["sound_emotion"])
    kind = functional.cross_entropy(outputs["kind"], batch["kind"])
    taught = batch["imitation"].any(2)
    errors = (outputs["imitation"] - batch["imitation"]).square().mean(2)
    return emotion + 0.5 * (sound_emotion + kind) + 4 * (errors * taught).sum() / taught.sum().clamp(min=1)


def tuned_encoder(space: Workspace, on_all: bool) -> Encoder:
    """After the first phase, or with `on_all` after the second."""
    recordings = load_recordings(space, "train")
    taught = lessons(space, recordings)
    torch.manual_seed(space.seed)
    model = _Student(starting_encoder(space, recordings))
    valid = load_recordings(space, "valid")
    unseen = np.flatnonzero(np.isin(valid.column("corpus"), HEADS_ONLY) & (valid.labels >= 0))
    windows = np.stack([augmentation.clean_utterance(valid.voices[index]) for index in unseen])

    def validate() -> str:
        predicted = predict(lambda each: model(each)["emotion"], windows).argmax(1)
        return f"the corpora kept back: {describe(valid.labels[unseen], predicted)}"

    def tune(space: Workspace, name: str, batches: _Batches, steps: int) -> None:
        def loss(random: np.random.Generator) -> torch.Tensor:
            return _loss(model, batches.draw(random))

        fit(
            space,
            name,
            model,
            loss,
            validate,
            steps=steps,
            rate=1.5e-4,
            pretrained=True,
            new=model.heads,
            checkpoints=5,
        )

    tune(space, "voice", _Batches(recordings, taught, kept_back_factor=0.0), steps=1200)
    if on_all:
        tune(replace(space, seed=space.seed + 1), "voice-all", _Batches(recordings, taught, CATCHING_UP), steps=1000)
    return model.encoder
