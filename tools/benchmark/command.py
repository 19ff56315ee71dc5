"""Speed, memory and start-up of the real command, on one core."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import click

from tools.benchmark.clip import repeat, write_clip
from tools.common.options import data_option


def peak_megabytes(pid: int) -> float:
    """Not from getrusage, which starts a child at its parent's peak. 0 once the process has ended."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith("VmHWM"))


def _run(file: Path, backend: str) -> dict[str, float]:
    started, first, played, memory = time.perf_counter(), 0.0, 0.0, 0.0
    command = [sys.executable, "-m", "edge_emotion", "stream", "--input", str(file), "--backend", backend]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for event in map(json.loads, process.stdout or ()):
            if event["type"] == "reading":
                first, played = first or time.perf_counter() - started, event["time"]
                memory = max(memory, peak_megabytes(process.pid) if played % 1 == 0 else 0)
    if process.returncode:
        raise click.ClickException(f"{' '.join(command)} failed; its message is above.")
    return {
        "times real time, start-up included": played / (time.perf_counter() - started),
        "s to the first reading": first,
        "MB at the peak": memory,
    }


@click.command()
@data_option
@click.option("--backend", "backends", multiple=True, default=["onnxruntime", "litert", "openvino"])
@click.option("--seconds", default=60.0, show_default=True, help="Repeat the clip to this length.")
@click.option("--runs", default=3, show_default=True, help="Report the median of this many runs.")
def command(data: Path, backends: list[str], seconds: float, runs: int) -> None:
    """Run `edge-emotion stream --input` on one core."""
    with tempfile.TemporaryDirectory() as name:
        file = repeat(write_clip(data, Path(name) / "clip.mp4"), seconds, Path(name) / "repeated.mkv")
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        rounds = [{backend: _run(file, backend) for backend in backends} for _ in range(runs)]
    for backend, measures in rounds[0].items():
        figures = [f"{median(each[backend][measure] for each in rounds):.2f} {measure}" for measure in measures]
        click.echo(f"{backend}: {'; '.join(figures)}")
