"""python -m tools.scoring.attention: how well facing, nods, shakes and mood are found."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from edge_emotion.api.recognizer import Recognizer
from edge_emotion.api.streaming import Stream
from edge_emotion.events import Attention, Event, Gesture, Mood, Reading
from edge_emotion.evidence import Sighting
from edge_emotion.pipeline.loop import Loop
from edge_emotion.settings import Settings
from edge_emotion.tracking.tracker import Tracker
from tools.common.workspace import Row, Workspace, read_grey
from tools.scoring import head_motion
from tools.scoring.command import scoring_command
from tools.scoring.figures import Figures, share
from tools.scoring.runs import Run, by_speaker, play_in_a_row

SYNTHETIC_GESTURES = 200
RUN_CLIPS = 6
"""One person's angry clips are played in a row, up to this many."""
ANGRY_SPEAKERS = 24
PORTRAITS = 40
PORTRAIT_SECONDS = 10
TEXT_RUNS = 100
TEXT_SECONDS = 8.0
"""The time from one of a person's messages to the next."""


def gestures_in(
    poses: np.ndarray, settings: Settings, rate: float = head_motion.FRAME_RATE, talking: bool = False
) -> list[Gesture]:
    """Play one face's poses to the tracker, with its ten readings a second."""
    tracker = Tracker(settings)
    events: list[Event] = []
    tick = 0
    for index, pose in enumerate(poses.tolist()):
        mouth = 0.08 * abs(np.sin(4 * np.pi * index / rate)) if talking else 0.0
        tracker.see(index / rate, [Sighting((0.4, 0.3, 0.2, 0.3), mouth, None, head=tuple(pose))])
        while tick / 10 < (index + 1) / rate:
            events += tracker.update(tick / 10)[0]
            tick += 1
    return [event for event in events if isinstance(event, Gesture)]


def synthetic(space: Workspace, settings: Settings, split: str) -> Figures:
    """A gesture is found if it gives one event, of the right name, within a second of its start."""
    kinds = {"single nods": ("nod", 1, 1), "repeated nods": ("nod", 2, 4), "shakes": ("shake", 2, 4)}
    for (kind, (name, fewest, most)), (rate, talking) in product(kinds.items(), ((15, False), (10, False), (15, True))):
        random = np.random.default_rng(["valid", "test"].index(split))
        delays = []
        for _ in range(SYNTHETIC_GESTURES):
            poses = head_motion.synthetic_gesture(name, int(random.integers(fewest, most + 1)), random, rate)
            found = gestures_in(head_motion.with_jitter(poses, random), settings, rate, talking)
            right = [event.name for event in found] == [name]
            delays.append(found[0].time - head_motion.LEAD_IN_SECONDS if right else np.inf)
        in_time = share(np.array(delays) <= 1.001)
        how = "while talking" if talking else f"at {rate} poses a second"
        yield f"synthetic {kind} {how}", f"{in_time}; median {np.median(delays):.1f} s"


def talkers(space: Workspace, settings: Settings, split: str) -> Figures:
    """Every event counts as false, though some actors do nod or shake. The mouth is kept still, the harder case."""
    random = np.random.default_rng(0)
    clips = head_motion.talkers(space, split)
    found = [event for poses in clips for event in gestures_in(head_motion.with_jitter(poses, random), settings)]
    minutes = sum(map(len, clips)) / head_motion.FRAME_RATE / 60
    yield "gestures of RAVDESS's talkers", _gesture_rate(found, minutes)


def _streamed(settings: Settings, paths: Iterable[str]) -> list[Run]:
    runs = []
    for path in paths:
        with Stream(Loop(replace(settings, input=path, mic=False))) as stream:
            runs.append(list(stream))
    return runs


def filmed(space: Workspace, settings: Settings, split: str) -> Figures:
    """False gestures from real video, with the key-point model's own noise. The webcam clips have no split."""
    webcam = sorted((space.data / "clips/webcam").glob("*.mp4"))
    talking = [row["path"] for row in space.rows("talking/emotion.csv", split) if row["corpus"] != "ravdess"]
    for name, paths in {"people who turn their heads or walk": map(str, webcam), "filmed talkers": talking}.items():
        runs = _streamed(settings, paths)
        found = [event for run in runs for event in run if isinstance(event, Gesture)]
        yield f"gestures of {name}", _gesture_rate(found, _minutes(runs))
        people = [person for run in runs for event in run if isinstance(event, Reading) for person in event.people]
        turns = sum(isinstance(event, Attention) and not event.facing for run in runs for event in run)
        yield f"facing, {name}", f"{share([bool(person.facing) for person in people])}; turned away {turns} times"


def _gesture_rate(found: Sequence[Gesture], minutes: float) -> str:
    names = Counter(event.name for event in found)
    return f"{len(found) / minutes:.2f} a minute ({names['nod']} nods, {names['shake']} shakes in {minutes:.1f} min)"


def _held_portraits(space: Workspace, settings: Settings, split: str, label: str) -> list[Run]:
    """Each is a still picture, shown twice a second, which stands for an expression that is held."""
    runs = []
    for row in [row for row in space.rows("faces/portraits.csv", split) if row["label"] == label][:PORTRAITS]:
        recognizer = Recognizer(models=settings.models, backend=settings.backend, max_people=1)
        picture = read_grey(row["path"])
        for half_second in range(2 * PORTRAIT_SECONDS + 1):
            recognizer.push_frame(picture, half_second / 2)
        runs.append(recognizer.poll())
    return runs


def _mood_runs(space: Workspace, settings: Settings, split: str) -> dict[tuple[str, bool], list[Run]]:
    """For each kind of face, and whether it is angry, a run for each person. The live scenes score the voice."""
    faces = space.rows("talking/emotion.csv", split)

    def runs(label: str) -> list[Run]:
        groups = by_speaker((row for row in faces if row["label"] == label), RUN_CLIPS)
        whole = (group for group in groups if label != "angry" or len(group) >= RUN_CLIPS // 2)
        return [play_in_a_row(settings, group) for group in islice(whole, ANGRY_SPEAKERS)]

    return {
        ("angry faces", True): runs("angry"),
        ("angry portraits", True): _held_portraits(space, settings, split, "angry"),
        ("neutral portraits", False): _held_portraits(space, settings, split, "neutral"),
        ("neutral faces that talk", False): runs("neutral"),
    }


def _minutes(runs: Iterable[Run]) -> float:
    """The time in which someone was present."""
    return sum(isinstance(event, Reading) and bool(event.people) for run in runs for event in run) / 600


def _upsets(run: Run) -> list[float]:
    return [event.time for event in run if isinstance(event, Mood) and event.state == "upset"]


def _upset_rate(runs: Sequence[Run]) -> str:
    count = sum(len(_upsets(run)) for run in runs)
    return f"{10 * count / _minutes(runs):.1f} in ten minutes ({count} in {_minutes(runs):.1f} min)"


def _upset_delay(runs: Sequence[Run]) -> str:
    delays = [times[0] for run in runs if (times := _upsets(run))]
    median = f"median {np.median(delays):.1f} s" if delays else "never"
    return f"{len(delays)} of {len(runs)} people, {median}"


def mood(space: Workspace, settings: Settings, split: str) -> Figures:
    """The delay counts from the start of the first clip, with its silence. All the anger is acted."""
    for (name, angry), runs in _mood_runs(space, settings, split).items():
        yield f"upset, {name}", _upset_delay(runs) if angry else _upset_rate(runs)


def _texts(space: Workspace, manifest: str, split: str) -> list[Row]:
    with (space.data / manifest).open(newline="", encoding="utf-8") as lines:
        return [row for row in csv.DictReader(lines) if row["split"] == split]


def mood_words(space: Workspace, settings: Settings, split: str) -> Figures:
    """Three unrelated messages in a row stand for one visitor."""
    airline = _texts(space, "service/airline.csv", split)
    kinds = {
        "negative messages to airlines": [row for row in airline if row["sentiment"] == "negative"],
        "other messages to airlines": [row for row in airline if row["sentiment"] != "negative"],
        "plain requests": _texts(space, "service/requests.csv", split),
    }
    recognizer = Recognizer(models=settings.models, backend=settings.backend)
    time = 0.0
    for name, rows in kinds.items():
        upset = []
        for visitor in np.random.default_rng(0).permutation(len(rows))[: 3 * TEXT_RUNS].reshape(-1, 3):
            for index in visitor:
                time += TEXT_SECONDS
                recognizer.push_text(rows[index]["text"], time)
            upset.append(bool(_upsets(recognizer.poll())))
            recognizer.wipe()
        yield f"upset after three {name}", share(upset)


if __name__ == "__main__":
    scoring_command(synthetic, talkers, filmed, mood, mood_words)()
