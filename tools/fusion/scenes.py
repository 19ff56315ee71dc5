"""Short scenes of one person who is seen and heard, as the fusion model meets them.

Only RAVDESS has a face with its own voice. The other pairs are artificial, and how evidence grows and fades over
time is simulated. No channel's scores come from a model that was fitted on that actor, or they would be far too right.
"""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge_emotion.events import LABELS
from edge_emotion.evidence import Evidence, ramp, softmax
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.tracking.learned_fusion import STEP_SECONDS, STEPS, history_step
from tools.common.workspace import Workspace
from tools.expression import talking
from tools.expression.data import voted_crops
from tools.expression.student import still_model
from tools.voice.heads import held_out_scores

NEUTRAL = LABELS.index("neutral")
SHARES = {
    "own voice": 0.36,
    "same label": 0.22,
    "resting face": 0.14,
    "plain voice": 0.08,
    "both calm": 0.17,
    "disagreement": 0.03,
}
"""How often each kind of scene is drawn."""
FRAMES_PER_SECOND = 3
NEW_PLACE_SHARE = 0.5
"""How often a channel's scores are those of a model that does not know the corpus at all."""


@dataclass
class Scene:
    history: np.ndarray
    """The model's input."""
    scores: np.ndarray
    """The face's and the voice's scores at its end."""
    label: int


def _recalibrated(scores: np.ndarray, bundle: Path) -> np.ndarray:
    calibration = Bundle(str(bundle)).manifest["models"]["expression"]["calibration"]
    return softmax((np.log(scores + 1e-9) + calibration["bias"]) / calibration["temperature"])


def _face_scores(space: Workspace) -> tuple[np.ndarray, ...]:
    """The talking frames by their fold's model and by the still-face model; still faces' scores, and their labels."""
    start = still_model(space)
    still = voted_crops(space, "valid").labelled()
    frames = talking.talking_clips(space, "train").frames
    on_still = talking.scores_of(talking.fold_models(space, start)[0], still)
    return talking.held_out_scores(space, start), talking.scores_of(start, frames), on_still, still.labels


class Scenes:
    """Draws scenes from the channels' held-out scores."""

    def __init__(self, space: Workspace, bundle: Path) -> None:
        *raw, still_labels = space.cached("fusion-faces.scores", lambda: _face_scores(space))
        held_out, unadapted, still = (_recalibrated(each, bundle) for each in raw)
        clips = talking.talking_clips(space, "train")
        self._voices = held_out_scores(space)
        takes = defaultdict(list)
        for index, path in enumerate(self._voices.paths):
            takes[Path(path).name].append(index)
        self._clips = defaultdict(list)
        """For each label: a clip's frames by either model, and the indices of its own voice."""
        for index, row in enumerate(clips.rows):
            own = clips.owners == index
            if own.any():
                clip = (held_out[own], unadapted[own], takes[Path(row["audio"]).name])
                self._clips[LABELS.index(row["label"])].append(clip)
        self._still = [still[still_labels == label] for label in range(len(LABELS))]
        self._voices_of = [np.flatnonzero(self._voices.labels == label) for label in range(len(LABELS))]

    def draw(self, random: np.random.Generator) -> Scene:
        kind = random.choice(list(SHARES), p=list(SHARES.values()))
        label = int(random.integers(len(LABELS)))
        emotion, other = random.choice(np.arange(1, len(LABELS)), 2, replace=False).tolist()
        shown, heard, label = {
            "resting face": (NEUTRAL, emotion, emotion),
            "plain voice": (emotion, NEUTRAL, emotion),
            "both calm": (NEUTRAL, NEUTRAL, NEUTRAL),
            "disagreement": (emotion, other, emotion if random.random() < 0.5 else other),
        }.get(kind, (label, label, label))
        *readings, own_voices = self._clips[shown][random.integers(len(self._clips[shown]))]
        frames = readings[random.random() < NEW_PLACE_SHARE / 2]
        if kind != "own voice" and random.random() < (0.6 if shown != heard else 0.25):
            frames = self._still[shown][[random.integers(len(self._still[shown]))]]
        index = random.choice(own_voices if kind == "own voice" and own_voices else self._voices_of[heard])
        voice = (self._voices.new_corpus if random.random() < NEW_PLACE_SHARE else self._voices.new_speaker)[index]
        # With the emotions renamed, only how sure each channel is can be learned, and not these actors' habits.
        order = np.arange(len(LABELS))
        if random.random() < 0.5:
            random.shuffle(order[NEUTRAL + 1 :])
        history, scores = _over_time(frames[:, order], voice[order], random)
        return Scene(history, scores, int(np.argmax(order == label)))


def _blurred(scores: np.ndarray, quality: float, error: np.ndarray) -> Evidence:
    """Poorer evidence knows less, and is not always less sure for it."""
    return Evidence(softmax((0.4 + 0.6 * quality) * np.log(scores + 1e-4) + 1.5 * (1 - quality) * error), quality)


def _quality(random: np.random.Generator) -> float:
    return random.uniform(0.15, 0.9) if random.random() < 0.3 else random.uniform(0.85, 1)


def _over_time(frames: np.ndarray, voice: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A history of windowed evidence, and the scores at its end. Two in five are steady, as a file's summary is."""
    face_quality = _quality(random)
    voice_quality = _quality(random)
    face_error, voice_error = random.normal(size=(2, len(LABELS)))
    steps: list[tuple[Evidence | None, Evidence | None, bool]] = []
    if random.random() < 0.4:
        face = _blurred(frames.mean(0), face_quality, face_error)
        steps = [(face, _blurred(voice, voice_quality, voice_error), True)] * STEPS
    else:
        now = random.uniform(0.45, 1) * len(frames) / FRAMES_PER_SECOND
        spoken_for = random.uniform(0.3, 4)
        silent_for = max(random.uniform(-2, 0.7), 0)
        seen_for = random.uniform(0, 12)
        for ago in STEP_SECONDS * np.arange(STEPS)[::-1]:
            last = max(round((now - ago) * FRAMES_PER_SECOND), 1)
            face = _blurred(frames[max(last - FRAMES_PER_SECOND, 0) : last].mean(0), face_quality, face_error)
            spoken = spoken_for + silent_for - ago
            heard = _blurred(voice, voice_quality * ramp(spoken, -0.3, 1.0), voice_error)
            faded = Evidence(heard.scores, heard.quality * (1 - max(silent_for - ago, 0)))
            speaking = spoken > 0 and ago >= silent_for
            steps.append((face if ago <= seen_for else None, faded if spoken > 0 else None, speaking))
    history = np.stack([history_step(*step) for step in steps], 1)
    return history[None], np.array([each.scores for each in steps[-1][:2] if each])
