"""python -m tools.benchmark: speed, memory and start-up of the real command, on one core. Run it on an idle machine."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import av
import click

from edge_emotion.feeds.recording import DEMO


def _repeat(clip: Path, seconds: float, file: Path) -> None:
    """Write the clip again and again, without encoding it anew."""
    with av.open(str(file), "w") as output, av.open(str(clip)) as first:
        streams = [output.add_stream_from_template(stream) for stream in first.streams]
        length = (first.duration or 0) / av.time_base + 0.1
        for lap in range(round(seconds / length)):
            with av.open(str(clip)) as source:
                for packet in source.demux():
                    if packet.dts is not None and packet.pts is not None and packet.time_base:
                        shift = round(lap * length / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = streams[packet.stream.index]
                        output.mux(packet)


def _run(file: Path) -> dict[str, float]:
    started, first, latencies, played = time.perf_counter(), 0.0, [], 0.0
    command = [sys.executable, "-m", "edge_emotion", "stream", "--input", str(file)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    for line in process.stdout or ():
        event = json.loads(line)
        if event["type"] == "reading":
            first, played = first or time.perf_counter() - started, event["time"]
            latencies.append(event["latency_ms"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{' '.join(command)} failed; its message is above.")
    return {
        "seconds of input": played,
        "times real time, start-up included": played / (time.perf_counter() - started),
        "seconds to the first reading": first,
        "peak memory, MB": usage.ru_maxrss * 1024 / 1e6,
        "frame to reading, 99th percentile, ms": sorted(latencies)[len(latencies) * 99 // 100],
    }


@click.command()
@click.option("--clip", type=click.Path(exists=True, path_type=Path), default=DEMO, help="By default, the demo sample.")
@click.option("--seconds", default=60.0, show_default=True, help="Repeat the clip to this length.")
@click.option("--runs", default=3, show_default=True, help="Report the median of this many runs.")
def benchmark(clip: Path, seconds: float, runs: int) -> None:
    """Run `edge-emotion stream --input` on one core."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "repeated.mkv"
        _repeat(clip, seconds, file)
        results = [_run(file) for _ in range(runs)]
    for measure in results[0]:
        click.echo(f"{measure}: {median(result[measure] for result in results):.2f}")


if __name__ == "__main__":
    benchmark()
