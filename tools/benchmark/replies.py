"""python -m tools.benchmark.replies: how soon a reply comes. Needs the pulled models, pytest and PulseAudio."""

import json
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import click
import numpy as np

from edge_emotion.api.conversation import Conversation
from edge_emotion.replies.speaking.media import wav_file
from edge_emotion.replies.speaking.speech import SAMPLE_RATE, Voice, find_voice
from edge_emotion.runtime.pulled.store import pulled

TURNS = (
    "My dog died last night.",
    "I finally got the job that I wanted.",
    "I have been waiting here for an hour and nobody has come.",
    "I am really nervous about my driving test tomorrow.",
    "My sister is coming to visit next week, and I have not seen her in years.",
)
RATE, LISTEN_SECONDS, AUDIBLE = 16_000, 9.0, 0.01


def _written() -> str:
    conversation, times = Conversation(), []
    for turn in TURNS * 40:
        start = time.perf_counter()
        conversation.reply(turn)
        times.append(1000 * (time.perf_counter() - start))
    return f"a written reply: median {np.median(times):.1f} ms, the first {times[0]:.1f}, at most {max(times):.1f}"


def _span(samples: np.ndarray) -> int:
    loud = np.flatnonzero(np.abs(samples) > AUDIBLE)
    return int(loud[-1] - loud[0])


def _silence_after(utterance: Path, seconds: float, env: dict[str, str]) -> float:
    """From a recording of the room, so the sound system's own delays count. The utterance lasts `seconds`."""
    record = [
        "parec",
        "-d",
        "room.monitor",
        "--format=float32le",
        f"--rate={RATE}",
        "--channels=1",
        "--latency-msec=50",
    ]
    with tempfile.TemporaryFile() as tape:
        with subprocess.Popen(record, env=env, stdout=tape) as recorder:
            time.sleep(0.5)
            subprocess.run(["paplay", "-d", "room", utterance], env=env, check=True)
            time.sleep(LISTEN_SECONDS)
            recorder.terminate()
        tape.seek(0)
        loud = np.flatnonzero(np.abs(np.fromfile(tape, np.float32)) > AUDIBLE) / RATE
    after = loud[loud > loud[0] + seconds + 0.2]
    return float(after[0] - loud[0] - seconds) if len(after) else np.inf


def _spoken(threads: int) -> str:
    voice, waits = Voice(find_voice(None, None)), []
    command = [sys.executable, "-m", "edge_emotion", "stream", "--no-camera", "--respond", "--threads", str(threads)]
    command += ["--store", str(pulled("speech").parent)]  # The sound server's environment has another home.
    with (
        tempfile.TemporaryDirectory() as folder,
        import_module("tests.support.devices").virtual_microphone() as server,
        subprocess.Popen(command, env=server.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process,
    ):
        next(event for event in map(json.loads, process.stdout or ()) if event["type"] == "reading")
        with subprocess.Popen(["cat"], stdin=process.stdout, stdout=subprocess.DEVNULL):
            try:
                for turn in TURNS * 2:
                    samples = np.concatenate(list(voice.synthesize(turn, "calm")))
                    (file := Path(folder) / "turn.wav").write_bytes(wav_file(samples))
                    waits.append(_silence_after(file, _span(samples) / SAMPLE_RATE, server.env))
            finally:
                process.terminate()
    return f"speech starts after {len(waits)} utterances: median {np.median(waits):.2f} s, at most {max(waits):.2f}"


@click.command()
@click.option("--threads", default=1, show_default=True)
def replies(threads: int) -> None:
    """The time to write a reply, and from the end of an utterance to the first sound of its reply."""
    click.echo(_written())
    click.echo(_spoken(threads))


if __name__ == "__main__":
    replies()
