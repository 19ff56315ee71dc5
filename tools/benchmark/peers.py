"""Ours beside the peers: the same frames, one core, one run, with decoding and detection included."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from tools.benchmark.clip import write_clip
from tools.common.environments import FACE_TEACHERS, python_with
from tools.common.options import data_option, work_option

# fer asks for more than its default path uses, torch among it, so it is installed without.
ENVIRONMENTS = {
    "fer": [
        ["tensorflow-cpu", "opencv-contrib-python-headless<4.12", "pillow", "requests", "setuptools<80", "tqdm"],
        ["--no-deps", "fer==25.10.3"],
    ],
    "light": [FACE_TEACHERS],
}
PEERS = {"fer": "fer", "mediapipe": "light", "yunet": "light", "yunet-320": "light"}
OPENCV_PEERS = ("opencv-yunet", "opencv-yunet-320")
"""These run on the OpenCV that we run on."""
OURS = ("default", "every-frame", "every-frame-tracking")


def _run(python: Path, *arguments: object) -> list[float]:
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"), "1")
    command = [python, "-m", "tools.benchmark.contender", *map(str, arguments)]
    done = subprocess.run(command, env={**os.environ, **one_thread}, capture_output=True, text=True)  # type: ignore[arg-type]
    if done.returncode:
        raise click.ClickException(f"{arguments[0]} failed:\n{done.stderr[-2000:]}")
    return list(map(float, done.stdout.split()[-2:]))


@click.command()
@data_option
@work_option
@click.option("--backend", "backends", multiple=True, default=["onnxruntime", "litert", "openvino"])
@click.option(
    "--runs", default=3, show_default=True, help="Report each one's best round; other work only ever adds time."
)
@click.option(
    "--clip",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A video with 30 frames a second, in place of the webcam clip.",
)
def peers(data: Path, work: Path, backends: list[str], runs: int, clip: Path | None) -> None:
    """Processor time for a frame, beside fer, MediaPipe's face mesh and YuNet. It installs them under --work."""
    from tools.benchmark.yunet import write_yunet  # It needs the `train` extra, which the other benchmarks do not.

    entries = [
        (python_with(work / "peers" / environment, *ENVIRONMENTS[environment]), name, "")
        for name, environment in PEERS.items()
    ]
    yunet = write_yunet(work / "peers/light", work / "peers/yunet.onnx")
    entries += [(Path(sys.executable), name, str(yunet)) for name in OPENCV_PEERS]
    entries += [(Path(sys.executable), name, backend) for name in OURS for backend in backends]
    entries.append((Path(sys.executable), "decoding", ""))
    with tempfile.TemporaryDirectory() as folder:
        clip = clip or write_clip(data, Path(folder) / "clip.mp4")
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        rounds = [[_run(python, name, clip, backend) for python, name, backend in entries] for _ in range(runs)]
    times = [min(each[index][0] for each in rounds) for index in range(len(entries))]
    fer, mediapipe = (times[list(PEERS).index(name)] for name in ("fer", "mediapipe"))
    for (_, name, backend), time, (_, found) in zip(entries, times, rounds[0], strict=True):
        click.echo(
            f"{name:<22}{backend if name in OURS else '':<12}{time:7.2f} ms{fer / time:6.1f}x less than fer;"
            f"{time / mediapipe:6.2f} of MediaPipe's time; a face in {found:.0%}"
        )
