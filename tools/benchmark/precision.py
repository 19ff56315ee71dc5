"""Each model alone: INT8 on each back end, beside floating point."""

import time

import click
import numpy as np

from edge_emotion.perception import specs
from edge_emotion.runtime.backends import open_backend
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.known import known_input

CASES = [
    ("onnxruntime", "gpu"),
    ("onnxruntime", "onnx"),
    ("openvino", "gpu"),
    ("openvino", "onnx"),
    ("litert", "tflite"),
]


@click.command()
@click.option("--runs", default=300, show_default=True)
def precision(runs: int) -> None:
    """Median milliseconds for one run. The GPU's file computes in float32 on a CPU, and stands for float."""
    bundle = Bundle()
    for spec in specs.of(bundle):
        entry = bundle.manifest["models"][spec.name]
        loaded = [
            open_backend(name).load(bundle.verified(entry["files"][kind]), list(spec.outputs), 1)
            for name, kind in CASES
        ]
        example, times = known_input(entry["input_shape"]), np.zeros((runs, len(CASES)))
        for turn, case in np.ndindex(times.shape):
            loaded[case](example)  # So that each is timed with its own weights in the cache.
            began = time.perf_counter()
            loaded[case](example)
            times[turn, case] = 1000 * (time.perf_counter() - began)
        names = [f"{name} {'float' if kind == 'gpu' else 'INT8'}" for name, kind in CASES]
        click.echo(f"{spec.name}: " + ", ".join(map("{} {:.3f}".format, names, np.median(times, 0))))
