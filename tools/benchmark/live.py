"""The command on an MJPEG camera and a PulseAudio microphone, in real time. Needs the `dev` extra and two cores."""

import json
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np

from tools.benchmark.clip import reading_aloud, webcam_frames
from tools.benchmark.command import peak_megabytes
from tools.common.options import data_option
from tools.common.workspace import Workspace

WARM_UP_SECONDS = 3


def _processor_seconds(pid: int) -> float:
    return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def _measure(url: str, env: dict[str, str], backend: str, seconds: float, core: int) -> str:
    command = [sys.executable, "-m", "edge_emotion", "stream", "--camera", url, "--allow-network", "--backend", backend]
    readings: list[dict[str, Any]] = []
    with subprocess.Popen(
        ["taskset", "-c", str(core), *command], env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        for event in map(json.loads, process.stdout or ()):
            if event["type"] == "reading" and event["time"] >= WARM_UP_SECONDS:
                if not readings:
                    before = _processor_seconds(process.pid)
                readings.append(event)
                if event["time"] >= WARM_UP_SECONDS + seconds:
                    share, memory = (_processor_seconds(process.pid) - before) / seconds, peak_megabytes(process.pid)
                    break
        process.terminate()
    if not readings:
        raise click.ClickException(f"This gave no readings: {' '.join(command)}")
    latency = np.percentile([each["latency_ms"] for each in readings], 99)
    face, voice = (np.mean([any(p[name] for p in each["people"]) for each in readings]) for name in ("face", "voice"))
    return (
        f"{share:.1%} of a core, {latency:.0f} ms at the 99th percentile, {memory:.0f} MB;"
        f" {readings[-1]['frame_rate']} fps, {readings[-1]['dropped']} dropped,"
        f" a face in {face:.0%}, a voice in {voice:.0%}"
    )


@click.command()
@data_option
@click.option("--backend", "backends", multiple=True, default=["onnxruntime", "litert"])
@click.option("--seconds", default=30.0, show_default=True)
def live(data: Path, backends: list[str], seconds: float) -> None:
    """Share of a core and latency, with a face and speech, and in an empty room with a faint hiss."""
    stand_ins, media = import_module("tests.support.devices"), import_module("tests.support.media")
    ours, *theirs = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, theirs)
    room = next(row for row in Workspace(data).rows("scenes/images.csv") if row["truth"] == "no_faces")
    speech = reading_aloud(data, seconds + 15)
    scenes = {
        "a face and speech": (webcam_frames(data), speech),
        "an empty room": (
            [cv2.resize(np.asarray(cv2.imread(room["path"])), (640, 480))],
            np.random.default_rng(0).normal(0, 3e-4, len(speech)),
        ),
    }
    for name, (frames, sound) in scenes.items():
        with (
            tempfile.TemporaryDirectory() as folder,
            stand_ins.mjpeg_camera(*frames) as camera,
            stand_ins.virtual_microphone() as server,
        ):
            for backend in backends:
                play = ["paplay", "-d", "room", media.write_sound(Path(folder) / "sound.wav", sound)]
                with subprocess.Popen(play, env=server.env) as player:
                    click.echo(f"{name}, {backend}: {_measure(camera.url, server.env, backend, seconds, ours)}")
                    player.terminate()
