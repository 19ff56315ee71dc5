"""Tries operating points on `valid`. The gate runs once for each scene, and the voice model not at all."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from edge_emotion.events import LABELS
from edge_emotion.evidence import Evidence, Sighting, Speech
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.tracking.speakers import SpeakerTracker
from edge_emotion.tracking.tracker import Tracker
from edge_emotion.tracking.turns.delay import SoundDelay
from edge_emotion.tracking.turns.finder import Tuning, TurnFinder
from tools.common.workspace import Workspace
from tools.turns.clips import FRAME_RATE, clips_of
from tools.turns.fitting import Runs
from tools.turns.scenes import CASES, Scene, activities, alone, conversation
from tools.turns.scoring import UNSEEN, Found, right_turns, waits

SCENES = {"ravdess": 5, "grid": 3, "javanese": 6}
ANY_VOICE = Evidence(np.full(len(LABELS), 1 / len(LABELS)), 1.0)


def sweep(space: Workspace, changes: list[dict[str, float]], delay: float) -> Iterator[str]:
    """A line of figures for each set of changes to the shipped operating point."""
    talks, singles = space.cached("turns-valid", lambda: _valid_scenes(space))
    for change in changes:
        tuning = replace(Tuning(), **change)
        right: dict[str, list[bool]] = {}
        everything: list[Found] = []
        for number, (corpus, scene, runs) in enumerate(talks):
            for case in CASES:
                faces = scene.sightings(case, delay * (-1) ** number, np.random.default_rng(number))
                found, _ = _play(runs, faces, tuning)
                right.setdefault(f"{corpus} {case}", []).extend(right_turns(scene, case, found))
                everything += found
        random = np.random.default_rng(0)
        phantoms = sum(_play(runs, scene.sightings("still", 0.0, random), tuning)[1] > 1 for scene, runs in singles)
        shares = ", ".join(f"{name} {np.mean(hits):.0%}" for name, hits in right.items())
        yield (
            f"{change}: {shares}; {len(everything) / len(talks) / len(CASES):.1f} utterances a scene,"
            f" median wait {np.median(waits(everything)):.2f} s; a second person in {phantoms} of {len(singles)} clips"
        )


def _valid_scenes(space: Workspace) -> tuple[list[tuple[str, Scene, Runs]], list[tuple[Scene, Runs]]]:
    random = np.random.default_rng(space.seed)
    bundle = Bundle()
    talks = [
        (corpus, conversation(clips_of(space, corpus, "valid"), random))
        for corpus, count in SCENES.items()
        for _ in range(count)
    ]
    singles = [alone(clip) for corpus in ("grid", "javanese") for clip in clips_of(space, corpus, "valid")]
    return (
        [(corpus, scene, activities(scene.sound, bundle)) for corpus, scene in talks],
        [(scene, activities(scene.sound, bundle)) for scene in singles],
    )


def _play(runs: Runs, faces: list[list[Sighting]], tuning: Tuning) -> tuple[list[Found], int]:
    """The utterances, and how many people there seemed to be."""
    tracker = Tracker(Settings())
    finder = TurnFinder(SoundDelay(), tuning=tuning)
    speakers = SpeakerTracker(tracker, finder, lambda turn: Speech(1.0, turn.start, turn.end, ANY_VOICE))
    found = []
    seen = 0
    for time, activity in runs:
        while seen < len(faces) and seen / FRAME_RATE <= time:
            tracker.see(seen / FRAME_RATE, faces[seen])
            seen += 1
        turn = finder.current
        speech = Speech(1.0, turn.start, turn.end, ANY_VOICE) if turn and turn.voice.seconds > 0.2 else None
        for spoken in speakers.hear(time, activity, speech, last=time == runs[-1][0]):
            motion = spoken.speaker and spoken.speaker.motion
            found.append(
                Found(int(motion.box[0] > 0.5) if motion else UNSEEN, spoken.turn.start, spoken.turn.end, time)
            )
        tracker.update(time)
    return found, tracker.entered
