"""Scenes for scoring the live stream: clips that are joined into longer recordings, in a quiet or a busy room.

The clips are real, and the joins are artificial. All the emotion is acted, and all the unacted talk is taken as calm.
"""

import heapq
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np

from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame, Sound
from edge_emotion.evaluation.degradation.sound import degraded, speech_power
from edge_emotion.events import LABELS
from edge_emotion.perception.voice.features import SAMPLE_RATE
from tools.common.workspace import Row, Workspace
from tools.voice.clips import read_sound, rows_with_held_out

BUSY = {"reverb": 0.6, "place": 10.0}
"""The busy room, as `evaluate --degrade` names it."""
SPEECH_LEVEL = 0.03
"""Every clip is brought to this level, so that the place is as far below a calm voice as below an angry one."""
BREATH_SECONDS = 0.3
NEW_TALKER_SECONDS = 3.0
"""After so long a pause, the next voice is a new person to the tracker."""
NEW_TALKER_SHARE = 0.4
TALK_CLIPS = 14
"""About a minute and a half."""
SPEAKERS_PER_CORPUS = 3
ANGRY_CLIPS = 4
EMPTY_SECONDS = 600


@dataclass(frozen=True)
class Clip:
    label: str
    sound: str
    video: str | None = None
    pause: float = BREATH_SECONDS
    """The silence that follows. A video has none."""


@dataclass(frozen=True)
class Scene:
    kind: str
    corpus: str
    clips: tuple[Clip, ...]


@dataclass(frozen=True)
class Stretch:
    """The part of a scene that has one true label."""

    label: str
    start: float
    end: float


class SoundRecording:
    """Samples, played as a recording."""

    has_audio = True
    has_video = False
    is_picture = False
    is_image = False
    damage = None

    def __init__(self, samples: np.ndarray) -> None:
        self._samples = samples
        self.duration = len(samples) / SAMPLE_RATE

    def __iter__(self) -> Iterator[Frame | Sound]:
        block = SAMPLE_RATE // 10
        for first in range(0, len(self._samples), block):
            yield Sound(self._samples[first : first + block, None], SAMPLE_RATE, first / SAMPLE_RATE)


class SceneRecording(SoundRecording):
    """A scene's clips, end to end. With a `place`, the room is busy."""

    def __init__(self, scene: Scene, place: np.ndarray | None) -> None:
        sounds = [_levelled(clip) for clip in scene.clips]
        times = (np.cumsum([0, *map(len, sounds)]) / SAMPLE_RATE).tolist()
        self._timed = list(zip(scene.clips, times, times[1:], strict=False))
        samples = np.concatenate(sounds)
        if place is not None:
            samples = degraded(samples, BUSY, {"place": place}, np.random.default_rng(len(samples)))
        super().__init__(samples)
        self.has_video = scene.clips[0].video is not None

    @property
    def stretches(self) -> list[Stretch]:
        stretches: list[Stretch] = []
        for clip, start, end in self._timed:
            goes_on = bool(stretches) and stretches[-1].label == clip.label
            stretches.append(Stretch(clip.label, stretches.pop().start if goes_on else start, end))
        return stretches

    def __iter__(self) -> Iterator[Frame | Sound]:
        return heapq.merge(super().__iter__(), self._frames(), key=lambda packet: packet.time)

    def _frames(self) -> Iterator[Frame]:
        for clip, start, end in self._timed:
            if clip.video:
                with MediaFile(clip.video, sound=False) as file:
                    frames = (replace(each, time=start + each.time) for each in file if isinstance(each, Frame))
                    yield from (frame for frame in frames if frame.time < end)


def _levelled(clip: Clip) -> np.ndarray:
    samples = read_sound(clip.sound).ravel()
    pause = 0 if clip.video else round(clip.pause * SAMPLE_RATE)
    return np.pad(samples * SPEECH_LEVEL / speech_power(samples) ** 0.5, (0, pause))


def place_of(space: Workspace, split: str) -> np.ndarray:
    """The sound of this split's busy places, end to end."""
    return np.concatenate([read_sound(row["path"]).ravel() for row in space.rows("everyday/places.csv", split)])


def empty_place(place: np.ndarray) -> SoundRecording:
    """Ten minutes with nobody at the device. The recording is shorter, and is repeated."""
    return SoundRecording(np.resize(place, EMPTY_SECONDS * SAMPLE_RATE))


def _grouped(rows: Iterable[Row], column: str) -> dict[str, list[Row]]:
    """The rows by a column, in a seeded order."""
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: zlib.crc32(row["path"].rpartition("/")[2].encode())):
        groups[row[column]].append(row)
    return groups


def _voices(rows: Iterable[Row], label: str) -> tuple[Clip, ...]:
    return tuple(Clip(label, row["path"]) for row in rows)


def _videos(space: Workspace, rows: Iterable[Row], label: str) -> tuple[Clip, ...]:
    own_sound = space.data / "talking"
    return tuple(Clip(label, str(own_sound / (row.get("audio") or row["path"])), row["path"]) for row in rows)


def calm_talk(space: Workspace, split: str) -> list[Row]:
    """Unacted talk, less what CORAA's listeners marked as not neutral, such as laughs and tears."""
    return [row for row in space.rows("everyday/natural.csv", split) if row["label"] or row["corpus"] != "coraa"]


def _everyday_talk(space: Workspace, split: str) -> Iterator[Scene]:
    """AVSpeech has one clip of each person. CORAA's scenes are each of one conversation."""
    corpora = _grouped(calm_talk(space, split), "corpus")
    random = np.random.default_rng(0)
    clips = [
        Clip("neutral", row["path"], pause=NEW_TALKER_SECONDS if random.random() < NEW_TALKER_SHARE else BREATH_SECONDS)
        for row in corpora["avspeech"]
    ]
    for first in range(0, len(clips), TALK_CLIPS):
        yield Scene("talk", "avspeech", tuple(clips[first : first + TALK_CLIPS]))
    for rows in _grouped(corpora["coraa"], "speaker").values():
        yield Scene("talk", "coraa", _voices(rows, "neutral"))
    # The meetings have no `valid` split, and no model was trained on those of `train`.
    for path in _grouped(space.rows("everyday/turns.csv", "test" if split == "test" else "train"), "path"):
        yield Scene("talk", "meetings", (Clip("neutral", path),))


def _readers(space: Workspace, split: str) -> Iterator[Scene]:
    """One calm voice that goes on, so that a voice which is misread is misread throughout."""
    for rows in _grouped(rows_with_held_out(space, "voices/read.csv", split), "speaker").values():
        yield Scene("reading", "librispeech", _voices(rows, "neutral"))


def _in_turn(calm: Sequence[Clip], emotions: Iterable[tuple[Clip, ...]], calm_clips: int) -> tuple[Clip, ...]:
    """Each emotion, with a calm stretch before it."""
    calm_in_turn = cycle(calm)
    return tuple(clip for emotion in emotions for clip in (*islice(calm_in_turn, calm_clips), *emotion))


def _acted_voices(space: Workspace, split: str) -> Iterator[Scene]:
    rows = space.rows("voices/emotion.csv", split) + space.rows("speech/emotion.csv", split)
    # YSED holds a shortcut, and EmoSpeech's speakers have too few clips.
    for corpus, own in _grouped((row for row in rows if row["corpus"] not in ("ysed", "emospeech")), "corpus").items():
        for number, speaker in enumerate(_grouped(own, "speaker").values()):
            labelled = _grouped(speaker, "label")
            calm = _voices(labelled["neutral"], "neutral")
            angry = _voices(labelled["angry"], "angry")
            # AESDD is the corpus that the model never met, so it gets more scenes of anger.
            for first in range(0, ANGRY_CLIPS * (3 if corpus == "aesdd" else 1), ANGRY_CLIPS):
                yield Scene("anger", corpus, calm[:2] + angry[first : first + ANGRY_CLIPS])
            if number < SPEAKERS_PER_CORPUS and calm:
                emotions = [_voices(labelled[label][:2], label) for label in LABELS[1:] if labelled[label]]
                yield Scene("voice", corpus, _in_turn(calm, emotions, 3))


def _acted_videos(space: Workspace, split: str) -> Iterator[Scene]:
    corpora = _grouped(space.rows("talking/emotion.csv", split), "corpus")
    for corpus, takes in (("javanese", 4), ("ravdess", 2)):
        for speaker in _grouped(corpora[corpus], "speaker").values():
            labelled = {label: _videos(space, rows, label) for label, rows in _grouped(speaker, "label").items()}
            calm = labelled["neutral"]
            for take in range(takes):
                order = np.random.default_rng(take).permutation([label for label in LABELS[1:] if label in labelled])
                emotions = [(labelled[label][take],) for label in order]
                yield Scene("video", corpus, _in_turn(calm[take:] + calm[:take], emotions, 2))
            if corpus == "javanese":
                yield Scene("anger", corpus, calm[:1] + labelled["angry"])


def _calm_videos(space: Workspace, split: str) -> Iterator[Scene]:
    """GRID has one or two short clips of each reader, so they are played three times. No model was trained on it."""
    rows = [row for row in space.rows("everyday/grid.csv") if (row["split"] == "test") == (split == "test")]
    rows += [row for row in space.rows("talking/emotion.csv", split) if row["corpus"] == "grid"]
    for row in rows:
        yield Scene("calm video", "grid", 3 * _videos(space, [row], "neutral"))


def scenes_of(space: Workspace, split: str) -> list[Scene]:
    makers = (_everyday_talk, _readers, _acted_voices, _acted_videos, _calm_videos)
    return [scene for make in makers for scene in make(space, split)]
