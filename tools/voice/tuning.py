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
from tools.voice.clips import PLAIN
from tools.voice.excerpts import beginnings, sampling_chances
from tools.voice.network import STATISTICS, WIDTH, Encoder, pretrained_encoder
from tools.voice.recordings import Recording, Recordings, load_recordings
from tools.voice.regression import NOT_OFFERED, offered_labels
from tools.voice.tapes import Tapes
from tools.voice.whisper import STEPS as TAUGHT_STEPS

STEPS = 12_000
RATE = 2e-4
VOICES = 230
OTHER_SOUNDS = 10
"""A batch holds so many voices, and so many sounds that are no voice."""
TEACHERS_SHARE = 0.35
"""Of the target for a clip's emotion. A clip with no label has only this part."""
STEPS_WEIGHT = 2.0
SUMMARY_WEIGHT = 2.0
"""The weights of imitating the teacher's features, for each 80 ms and for the whole excerpt."""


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
                "summary": nn.Linear(STATISTICS, teacher.FEATURES),
                "steps": nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, teacher.FEATURES)),
            }
        )

    def forward(self, windows: torch.Tensor) -> dict[str, torch.Tensor]:
        statistics, steps = self.encoder(windows)
        # With so many inputs, a head at full scale would overshoot at the encoder's learning rate.
        pooled = 0.3 * self.norm(statistics.flatten(1).float())
        steps = steps.reshape(len(steps), TAUGHT_STEPS, -1, WIDTH).mean(2)
        return {name: head(steps if name == "steps" else pooled).float() for name, head in self.heads.items()}


class _Course:
    """Draws batches of the teacher's excerpts, each in a new room, and gives the student's loss on them."""

    def __init__(self, space: Workspace, recordings: Recordings, tapes: Tapes) -> None:
        self._tapes = tapes
        self._voices = space.sized(VOICES)
        self._others = space.sized(OTHER_SOUNDS)
        self._lessons = teacher.lessons(space, recordings, tapes)
        clips = self._lessons.excerpts.clips[:, 0]
        self._chances = torch.from_numpy(sampling_chances(recordings)).to(tapes.device)[clips] / clips.bincount()[clips]
        labels = (recordings.labels[:, None] == np.arange(len(LABELS))).astype(np.float32)
        self._labels = torch.from_numpy(labels).to(tapes.device)
        self._offered = torch.from_numpy(offered_labels(recordings)).to(tapes.device)
        self._kinds = torch.tensor([KINDS.index(kind) for kind in recordings.column("kind")], device=tapes.device)

    def loss(self, model: _Student) -> torch.Tensor:
        chosen = self._chances.multinomial(self._voices, replacement=True)
        excerpts = self._lessons.excerpts[chosen]
        windows, frames = augmentation.utterances_in_rooms(excerpts, self._tapes)
        outputs = model(torch.cat([windows, augmentation.false_utterances(self._tapes, self._others)]))
        kinds = functional.pad(self._kinds[excerpts.clips[:, 0]], (0, self._others), value=KINDS.index("other"))
        kind = functional.cross_entropy(outputs["kind"], kinds)
        of_voices = {name: values[: self._voices] for name, values in outputs.items()}
        return self._emotion_loss(of_voices, chosen) + 0.5 * kind + self._imitation_loss(of_voices, chosen, frames)

    def _emotion_loss(self, outputs: dict[str, torch.Tensor], chosen: torch.Tensor) -> torch.Tensor:
        clips = self._lessons.excerpts.clips[chosen, 0]
        offered = self._offered[clips]
        taught = functional.normalize(self._lessons.scores[chosen] * offered, p=1)
        is_speech = self._kinds[clips, None] == KINDS.index("speech")
        logits = torch.where(is_speech, outputs["emotion"], outputs["sound_emotion"]) + NOT_OFFERED * ~offered
        return functional.cross_entropy(logits, self._labels[clips].lerp(taught, TEACHERS_SHARE))

    def _imitation_loss(
        self, outputs: dict[str, torch.Tensor], chosen: torch.Tensor, frames: torch.Tensor
    ) -> torch.Tensor:
        places = frames[:, STEP_FRAMES // 2 :: STEP_FRAMES] // STEP_FRAMES
        steps = functional.mse_loss(outputs["steps"], self._lessons.steps[chosen[:, None], places].float())
        summary = functional.mse_loss(outputs["summary"], self._lessons.summary[chosen])
        return STEPS_WEIGHT * steps + SUMMARY_WEIGHT * summary


def _validation(space: Workspace, model: _Student) -> Callable[[], str]:
    valid = load_recordings(space, "valid")
    tapes = Tapes(valid, space.device)
    acted = np.flatnonzero((valid.column("kind") == "speech") & (valid.column("corpus") != PLAIN) & (valid.labels >= 0))
    excerpts = beginnings(tapes, acted)
    groups = {
        "clean": augmentation.clean_utterances(excerpts, tapes),
        "in rooms": augmentation.utterances_in_rooms(excerpts, tapes)[0],
    }

    def score(windows: torch.Tensor) -> str:
        with quick_precision(model):
            logits = predict(lambda each: model(each)["emotion"], windows, batch=space.sized(VOICES))
        return describe(valid.labels[acted], logits.argmax(1))

    return lambda: "; ".join(f"{name} {score(windows)}" for name, windows in groups.items())


def tuned_encoder(space: Workspace, recordings: Recordings, tapes: Tapes) -> Encoder:
    course = _Course(space, recordings, tapes)
    torch.manual_seed(space.seed)
    bands = space.cached("voice.bands", lambda: _to_whisper_bands(recordings.voices[::40]))
    model = _Student(pretrained_encoder(bands)).to(space.device)
    if space.start:
        earlier = load_file(space.start / "voice.safetensors")
        model.load_state_dict({name: earlier[name] for name in earlier if name.startswith("encoder.")}, strict=False)

    def loss(random: np.random.Generator) -> torch.Tensor:
        return course.loss(model)

    validate = _validation(space, model)
    fit(space, "voice", model, loss, validate, steps=STEPS, rate=RATE, pretrained=True, new=model.heads, checkpoints=5)
    return model.encoder
