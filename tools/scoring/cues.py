"""python -m tools.scoring.cues: the action units against the mesh, and pitch against Praat."""

from dataclasses import replace

import numpy as np

from edge_emotion.api.analysis import Analyzer, Wanted
from edge_emotion.events import Reading
from edge_emotion.evidence import UNITS, Contour
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.perception.voice.prosody import contour
from edge_emotion.results import FrameResult
from edge_emotion.settings import Settings
from edge_emotion.tracking.movement import SHOWN, RestingFace
from tools.common.workspace import Workspace
from tools.scoring.command import scoring_command
from tools.scoring.figures import Figures, share
from tools.scoring.runs import by_speaker, play_in_a_row
from tools.units.data import meshed_faces
from tools.units.label import CROPS, MARGINS
from tools.voice.clips import read_sound

MERR = {
    **{"happy": (6, 12, 14), "sad": (1, 4, 14, 15), "surprise": (1, 2, 5, 26)},
    **{"fear": (1, 2, 4, 5, 7, 20, 26), "angry": (4, 5, 7, 10, 17, 23), "disgust": (9, 15)},
}
PITCH_CLIPS = 300
RESTING_CLIP_SECONDS = 4.0


def _strengths(analyzer: Analyzer, path: str, cropped: bool) -> np.ndarray | None:
    """The action units of a picture's largest face, as its cues have them."""
    frames = [each for each in analyzer.read(path, Wanted(), cropped) if isinstance(each, FrameResult)]
    sightings = [face.sighting for frame in frames for face in frame.faces or ()]
    largest = max(sightings, key=lambda sighting: sighting.box[3], default=None)
    if largest is None or largest.units is None:
        return None
    return RestingFace().relative(largest.units, largest.expression)


def teacher(space: Workspace, settings: Settings, split: str) -> Figures:
    """Whether the mesh sees a unit at all: it must show more often in some emotion that MERR lists it for."""
    faces = meshed_faces(space, split)
    labels = np.array([row["label"] for row in faces.rows])
    for unit, strengths in faces.units.items():
        listed = [label for label, numbers in MERR.items() if int(unit[2:]) in numbers]
        shares = [f"{each} {np.mean(strengths[labels == each] >= SHOWN):.0%}" for each in ("neutral", *listed)]
        yield f"{unit} by the mesh", ", ".join(shares)


def units(space: Workspace, settings: Settings, split: str) -> Figures:
    """The portraits go through the detector. A face that is too poor to be measured is left out."""
    faces, analyzer = meshed_faces(space, split), Analyzer(replace(settings, explain=True))
    for manifest in MARGINS:
        measured, chosen = {}, [index for index, row in enumerate(faces.rows) if row["manifest"] == manifest]
        for index in chosen:
            strengths = _strengths(analyzer, faces.rows[index]["path"], manifest == CROPS)
            if strengths is not None:
                measured[index] = strengths
        yield f"{manifest} measured", share([index in measured for index in chosen])
        for unit, ours in zip(UNITS, np.array(list(measured.values())).T, strict=True):
            mesh = faces.units[unit][list(measured)]
            both, named, shown = np.sum(np.minimum(ours, mesh) >= SHOWN), np.sum(ours >= SHOWN), np.sum(mesh >= SHOWN)
            agreement = f"precision {both / max(named, 1):.2f}, recall {both / max(shown, 1):.2f} of {shown}"
            yield f"{unit}, {manifest}", f"r {np.corrcoef(ours, mesh)[0, 1]:.2f}, {agreement}"


def after_rest(space: Workspace, settings: Settings, split: str) -> Figures:
    """The cues in RAVDESS's acted clips, each actor's played after one neutral clip that shows their resting face."""
    rows = [row for row in space.rows("talking/emotion.csv", split) if row["corpus"] == "ravdess"]
    resting = {clips[0]["speaker"]: clips[0] for clips in by_speaker((r for r in rows if r["label"] == "neutral"), 1)}
    for label in ("neutral", "angry", "happy"):
        shown = []
        for clips in by_speaker((row for row in rows if row["label"] == label and row not in resting.values()), 6):
            played = [resting[clips[0]["speaker"]], *clips]
            run = play_in_a_row(replace(settings, explain=True), played)
            readings = [event for event in run if isinstance(event, Reading) and event.time > RESTING_CLIP_SECONDS]
            shown += [{cue.name for cue in person.cues} for each in readings for person in each.people if person.cues]
        for unit in ("AU04", "AU12"):
            yield f"{unit} in {label} clips", share([unit in names for names in shown])


def praat_pitch(samples: np.ndarray, beside: Contour) -> np.ndarray:
    """Hertz at the contour's times, or NaN, with Praat's default settings."""
    import parselmouth  # type: ignore[import-not-found,import-untyped,unused-ignore]

    pitch = parselmouth.Sound(samples.astype(float), SAMPLE_RATE).to_pitch(time_step=0.01)
    return np.array([pitch.get_value_at_time(time) for time in beside.times])


def pitch(space: Workspace, settings: Settings, split: str) -> Figures:
    rows, analyzer = space.rows("voices/emotion.csv", split), Analyzer(replace(settings, explain=True))
    frames, voicing, medians = [], [], []
    for index in np.random.default_rng(0).permutation(len(rows))[:PITCH_CLIPS]:
        samples = read_sound(rows[index]["path"])
        ours = contour(samples)
        praat = praat_pitch(samples, ours)
        apart = np.abs(12 * np.log2(ours.pitch / praat))
        frames += list(apart[np.isfinite(apart)] < 1)
        voicing += list((ours.pitch > 0) == (praat > 0))
        for cue in analyzer.analyze(rows[index]["path"]).cues or ():
            if cue.name == "pitch_hz" and cue.value and np.any(praat > 0):
                medians.append(abs(12 * np.log2(cue.value / np.nanmedian(praat))))
    yield "frames that both call voiced, within a semitone", share(frames)
    yield "frames with the same verdict on voicing", share(voicing)
    yield "clips whose pitch_hz is within a semitone of Praat's median", share(np.array(medians) < 1)
    yield "its median error", f"{np.median(medians):.2f} semitones"


if __name__ == "__main__":
    scoring_command(teacher, units, after_rest, pitch)()
