"""How often a turn goes to the right person, through the whole pipeline.

The conversations are put together from clips, with each face's lips as the product measured them in its own clip.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from unittest.mock import patch

import numpy as np

from edge_emotion.api.analysis import Analyzer
from edge_emotion.events import Reading, Utterance
from edge_emotion.evidence import Sighting
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from tools.common.workspace import Workspace
from tools.scoring.figures import Figures, share
from tools.turns.clips import FRAME_RATE, clips_of, video_rows
from tools.turns.meetings import meetings
from tools.turns.scenes import CASES, conversation
from tools.turns.scoring import UNSEEN, Found, overlap, right_turns, waits

SCENES = {"ravdess": 6, "grid": 8, "javanese": 6}
DELAY_SECONDS = 0.2
ON_TIME_SECONDS = 0.6
NO_PICTURE = np.zeros((1, 1), np.uint8)


def speakers(space: Workspace, settings: Settings, split: str) -> Figures:
    settings = replace(settings, realtime=False)
    bundle = Bundle.of(settings)
    yield from _conversations(space, settings, bundle, split)
    yield from _alone(space, settings, split)
    yield from _meetings(space, settings, bundle, split)


def _conversations(space: Workspace, settings: Settings, bundle: Bundle, split: str) -> Figures:
    random = np.random.default_rng(0)
    right: dict[str, list[bool]] = {}
    found_in_step: list[Found] = []
    for corpus, count in SCENES.items():
        clips = clips_of(space, corpus, split)
        for number in range(count):
            scene = conversation(clips, random)
            for case in CASES:
                for delay in (0.0, DELAY_SECONDS * (-1) ** number):
                    faces = scene.sightings(case, delay, np.random.default_rng(number))
                    found = utterances_in(Pipeline(settings, bundle), scene.sound, faces)
                    found_in_step += [] if delay else found
                    for group in (corpus, "all"):
                        name = f"turns right, {case}, {'0.2 s off' if delay else 'in step'}, {group}"
                        right.setdefault(name, []).extend(right_turns(scene, case, found))
    for name in sorted(right):
        yield name, share(right[name])
    seconds = waits(found_in_step)
    yield "utterances within 0.6 s, in conversation", share(seconds <= ON_TIME_SECONDS + 1e-6)
    yield "their wait", f"median {np.median(seconds):.2f} s, nine in ten within {np.quantile(seconds, 0.9):.2f} s"


def _alone(space: Workspace, settings: Settings, split: str) -> Figures:
    analyzer = Analyzer(settings)
    for corpus in ("javanese", "grid"):
        summaries = [analyzer.analyze(row["path"]) for row in video_rows(space, corpus, split)]
        phantoms = [any(not each.seen_seconds for each in summary.participants or ()) for summary in summaries]
        yield f"one-person clips with a speaker who is not there, {corpus}", share(phantoms)


def _meetings(space: Workspace, settings: Settings, bundle: Bundle, split: str) -> Figures:
    """With no picture. An utterance is mixed if it holds half a second each of two people who speak alone."""
    mixed = []
    for meeting in meetings(space, split):
        for found in utterances_in(Pipeline(settings, bundle), meeting.sound, []):
            mixed.append(len({name for name, start, end in meeting.alone if overlap(found, start, end) >= 0.5}) > 1)
    if mixed:
        yield "utterances that mix two speakers, in real meetings with no camera", share(mixed)


def utterances_in(pipeline: Pipeline, sound: np.ndarray, faces: Sequence[list[Sighting]]) -> list[Found]:
    results = []
    edges = np.arange(0, len(sound) + 1, SAMPLE_RATE / FRAME_RATE).astype(int)
    with patch.object(pipeline.faces, "look", lambda picture, time: faces[round(time * FRAME_RATE)]):
        for frame, (first, stop) in enumerate(pairwise(edges)):
            results += pipeline.push_audio(sound[first:stop], SAMPLE_RATE, first / SAMPLE_RATE)
            if frame < len(faces):
                results += pipeline.push_frame(NO_PICTURE, frame / FRAME_RATE)
    results += pipeline.flush()
    people = [person for result in results if isinstance(result, Reading) for person in result.people]
    places = {person.id: int(person.box[0] > 0.5) for person in people if person.box}
    return [
        Found(places.get(each.id or "", UNSEEN), each.start, each.end, each.time)
        for each in results
        if isinstance(each, Utterance)
    ]
