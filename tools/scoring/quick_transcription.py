"""python -m tools.scoring.quick_transcription: the transcriber that replies use, beside the full one."""

import random

from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.perception.words.transcriber import Transcriber
from edge_emotion.settings import Settings
from edge_emotion.tracking.turns.finder import MAX_TURN_SECONDS
from tools.common.workspace import Row, Workspace
from tools.scoring.command import scoring_command
from tools.scoring.figures import Figures, share
from tools.scoring.transcription import edits, spoken_words
from tools.voice.clips import read_sound, rows_with_held_out

SPOKEN = 40
UNSPOKEN = 15


def _transcribers() -> dict[str, Transcriber]:
    return {"full": Transcriber(), "quick": Transcriber(quick=True)}


def word_error(space: Workspace, settings: Settings, split: str) -> Figures:
    """On the shortest of the read sentences, as a turn at a kiosk is short."""
    rows = sorted(rows_with_held_out(space, "voices/read.csv", split), key=lambda row: len(row["text"]))[:SPOKEN]
    pairs = [(read_sound(row["path"]), spoken_words(row["text"])) for row in rows]
    pairs = [(sound, words) for sound, words in pairs if len(sound) <= MAX_TURN_SECONDS * SAMPLE_RATE]
    count = sum(len(words) for _, words in pairs)
    for name, transcriber in _transcribers().items():
        errors = sum(edits(words, spoken_words(transcriber.transcribe(sound) or "")) for sound, words in pairs)
        yield f"word error, {name}", f"{errors / count:.1%} of {count} words, in {len(pairs)} files"


def invented(space: Workspace, settings: Settings, split: str) -> Figures:
    """With no speech gate before them, so each file reaches the transcriber."""
    sets: dict[str, list[Row]] = {
        "noise": rows_with_held_out(space, "voices/noise.csv", split),
        "other languages": [row for row in space.rows("voices/emotion.csv", split) if row["language"] != "en"],
    }
    for name, transcriber in _transcribers().items():
        for kind, rows in sets.items():
            sounds = (read_sound(row["path"]) for row in random.Random(0).sample(rows, UNSPOKEN))
            yield f"words in {kind}, {name}", share([bool(transcriber.transcribe(sound)) for sound in sounds])


if __name__ == "__main__":
    scoring_command(word_error, invented)()
