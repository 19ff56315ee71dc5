"""Recordings from the manifests, read as the product reads them."""

import numpy as np

from edge_emotion.capture.conditioning import MonoResampler, to_float
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Sound
from edge_emotion.events import LABELS
from edge_emotion.perception.voice.features import SAMPLE_RATE
from tools.common.workspace import Row, Workspace

PLAIN = "plain"
BURSTS = "bursts"
UNACTED = "unacted"


def read_sound(path: str) -> np.ndarray:
    with MediaFile(path) as file:
        sounds = [packet for packet in file if isinstance(packet, Sound)]
    samples = to_float(np.concatenate([sound.samples for sound in sounds]))
    return MonoResampler(sounds[0].sample_rate, samples.shape[1], SAMPLE_RATE)(samples, last=True)


def rows_with_held_out(space: Workspace, manifest: str, split: str) -> list[Row]:
    """For a manifest with no `valid` split: one in seven of its training speakers, or files, stands in."""
    rows = space.rows(manifest, "test" if split == "test" else "train")
    if split == "test":
        return rows
    held_out = set(sorted({row.get("speaker", row["path"]) for row in rows})[3::7])
    return [row for row in rows if (row.get("speaker", row["path"]) in held_out) == (split == "valid")]


def voice_rows(space: Workspace, split: str) -> list[Row]:
    """Every clip of a voice, with its `kind`: acted emotion, plain reading, unacted talk, and sounds without words.

    Unacted talk gets no label here. All of it is calm and all the emotion is acted, so as `neutral` it would teach
    the encoder that whatever sounds unacted is neutral. Only the head takes it so, with little weight.
    """
    acted = space.rows("voices/emotion.csv", split) + space.rows("speech/emotion.csv", split)
    plain = rows_with_held_out(space, "voices/read.csv", split) + space.rows("speech/plain.csv", split)
    rows = [{**row, "kind": "speech"} for row in acted]
    rows += [{**row, "kind": "speech", "label": "neutral", "corpus": PLAIN} for row in plain]
    for row in space.rows("everyday/natural.csv", split):
        rows.append({**row, "kind": "speech", "label": "", "corpus": UNACTED})
    for row in space.rows("speech/bursts.csv", split):
        rows.append({**row, "kind": "laugh" if row["kind"] == "amusement" else "vocal", "corpus": BURSTS})
    return rows


def label_indices(rows: list[Row]) -> np.ndarray:
    """The index of each row's label, or -1 where none of the seven fits."""
    return np.array([LABELS.index(row["label"]) if row["label"] else -1 for row in rows])
