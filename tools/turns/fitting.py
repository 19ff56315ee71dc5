"""Fits the three logistic models of `tracking/turns/` on the training split."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
from sklearn.linear_model import LogisticRegression

from edge_emotion.evidence import VoiceActivity
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.tracking.turns.delay import SoundDelay
from edge_emotion.tracking.turns.finder import END_STEPS, MIN_AFTER_STEPS, Talker, TurnFinder
from edge_emotion.tracking.turns.lips import DELAY_STEPS, Mouth, lip_features
from edge_emotion.tracking.turns.speech_log import STEP_SECONDS, SpeechLog
from edge_emotion.tracking.turns.voices import Voice, difference_features
from edge_emotion.tracking.turns.weights import TurnWeights
from tools.common.workspace import Workspace
from tools.turns.clips import clips_of
from tools.turns.meetings import meetings
from tools.turns.scenes import CASES, Scene, activities, conversation

SCENES = {"ravdess": 60, "grid": 14}
NO_DELAY = len(DELAY_STEPS) // 2
AT_CHANGE_SECONDS = 0.2
"""A cut is right if it is this near to where the next speaker begins."""

Runs = list[tuple[float, VoiceActivity | None]]
Span = tuple[object, float, float]
"""Who spoke, from when, and until when."""


def fit(space: Workspace) -> TurnWeights:
    random = np.random.default_rng(space.seed)
    scenes = space.cached("turns-train", lambda: _training_scenes(space))
    talks = space.cached("turns-train-meetings", lambda: _training_meetings(space))
    talks += [([(turn.person, turn.start, turn.end) for turn in scene.turns], runs) for scene, runs in scenes]
    lips = _balanced([example for scene, runs in scenes for example in _lip_examples(scene, runs, random)])
    voice = _balanced([example for spans, runs in talks for example in _voice_examples(spans, runs, random)])
    weights = TurnWeights((lips.coef_[1:] - lips.coef_[0]).T, voice.coef_[0], np.zeros(0))
    changes = [example for scene, runs in scenes for example in _change_examples(scene, runs, weights, random)]
    features, truths = zip(*changes, strict=True)
    return replace(weights, change=LogisticRegression(fit_intercept=False, max_iter=500).fit(features, truths).coef_[0])


def _training_scenes(space: Workspace) -> list[tuple[Scene, Runs]]:
    random = np.random.default_rng(space.seed)
    bundle = Bundle()
    scenes = []
    for corpus, count in SCENES.items():
        clips = clips_of(space, corpus, "train")
        scenes += [conversation(clips, random, varied=True) for _ in range(count)]
    return [(scene, activities(scene.sound, bundle)) for scene in scenes]


def _training_meetings(space: Workspace) -> list[tuple[list[Span], Runs]]:
    return [(list(meeting.alone), activities(meeting.sound, Bundle())) for meeting in meetings(space, "train")]


def _balanced(examples: list[tuple[np.ndarray, int]]) -> LogisticRegression:
    """Each class weighs the same, so the model's odds are those of the evidence alone."""
    features, truths = zip(*examples, strict=True)
    return LogisticRegression(fit_intercept=False, class_weight="balanced", max_iter=1000).fit(features, truths)


def _mouth(scene: Scene, person: int, mouthing: bool, random: np.random.Generator, delay: float = 0.0) -> Mouth:
    """Lips that move less than an actor's, and are measured with more or less noise. The whole scene is kept."""
    gaps = scene.lips(person, mouthing, delay, random) * np.exp(random.uniform(np.log(0.3), np.log(1.1)))
    gaps += random.normal(0, random.uniform(0, 0.002), len(gaps))
    gaps += np.interp(scene.frame_times, np.arange(30), random.normal(0, random.uniform(0, 0.004), 30))
    return Mouth(zip(scene.frame_times, gaps, strict=True))


def _stretches(
    spans: list[Span], runs: Runs, random: np.random.Generator
) -> Iterator[tuple[int, SpeechLog, np.ndarray]]:
    """A few stretches of each span's steps of speech, each with the span's index and the log as it was then."""
    log = SpeechLog()
    waiting = sorted(range(len(spans)), key=lambda index: spans[index][2])
    for time, activity in runs:
        if activity:
            log.write(activity)
        while waiting and time > spans[waiting[0]][2] + 0.3:
            index = waiting.pop(0)
            steps = log.speech_steps(round(spans[index][1] / STEP_SECONDS))
            steps = steps[steps < spans[index][2] / STEP_SECONDS]
            for _ in range(4 if len(steps) > MIN_AFTER_STEPS else 0):
                length = random.integers(MIN_AFTER_STEPS, min(len(steps), 100) + 1)
                first = random.choice(np.array([0, random.integers(len(steps) - length + 1), len(steps) - length]))
                yield index, log, steps[first : first + length]


def _lip_examples(scene: Scene, runs: Runs, random: np.random.Generator) -> Iterator[tuple[np.ndarray, int]]:
    """The classes are the speaker, a still listener and a mouthing one."""
    spans: list[Span] = [(turn.person, turn.start, turn.end) for turn in scene.turns]
    for index, log, steps in _stretches(spans, runs, random):
        person = scene.turns[index].person
        speaker = _mouth(scene, person, random.random() < 0.3, random, random.normal(0, 0.02))
        mouths = [speaker, _mouth(scene, 1 - person, False, random), _mouth(scene, 1 - person, True, random)]
        yield from zip(lip_features(log, mouths, [(steps[0], steps[-1])])[0, :, NO_DELAY], range(3), strict=True)


def _voice_examples(spans: list[Span], runs: Runs, random: np.random.Generator) -> Iterator[tuple[np.ndarray, int]]:
    """Pairs of stretches that are near in time and do not overlap."""
    voices: list[tuple[int, np.ndarray, Voice]] = [
        (index, steps, log.voice(steps)) for index, log, steps in _stretches(spans, runs, random)
    ]
    for (one, one_steps, one_voice), (other, other_steps, other_voice) in combinations(voices, 2):
        if abs(one - other) <= 2 and (one_steps[-1] < other_steps[0] or other_steps[-1] < one_steps[0]):
            yield difference_features(one_voice, other_voice), int(spans[one][0] != spans[other][0])


def _change_examples(
    scene: Scene, runs: Runs, weights: TurnWeights, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, bool]]:
    """Every cut that the finder would weigh, if it ended each turn about a second after the next began."""
    pairs = zip(scene.turns, scene.turns[1:], strict=False)
    changes = [(before.end + after.start) / 2 for before, after in pairs if before.person != after.person]
    people = {"still": 2, "mouthing": 2, "unseen": 1, "no camera": 0}
    for case in random.choice([*CASES, "no camera"], 2, replace=False):
        talkers = [Talker(_mouth(scene, person, case == "mouthing", random)) for person in range(people[case])]
        finder = TurnFinder(SoundDelay(0.0), weights)
        for time, activity in runs:
            finder.hear(time, activity)
            since = max((change for change in changes if change < time - 1.5), default=0.0)
            steps = finder.log.speech_steps(round(since / STEP_SECONDS))
            long_pauses = np.flatnonzero(np.diff(steps) > END_STEPS)
            steps = steps[long_pauses[-1] + 1 :] if len(long_pauses) else steps
            if len(steps) and (cuts := finder.possible_cuts(steps)):
                for cut, features in zip(cuts, finder.weigh(steps, cuts, talkers).change_features, strict=True):
                    earliest = steps[cut - 1] * STEP_SECONDS - AT_CHANGE_SECONDS / 2
                    latest = steps[cut] * STEP_SECONDS + AT_CHANGE_SECONDS / 2
                    yield features, any(earliest <= change <= latest for change in changes)
