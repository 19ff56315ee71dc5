"""LiteRT, or tflite-runtime before it."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any

import cv2
import numpy as np

from edge_emotion.runtime.backends import Run, cannot_run, not_installed
from edge_emotion.runtime.memory import discard
from edge_emotion.settings.environment import QUIET_VARIABLE

LARGE_MODEL_BYTES = 2_000_000
"""The weights of a file of this size are worth keeping in memory only once."""
_REDIRECTING = threading.Lock()


class LiteRt:
    """Runs `.tflite` files on the CPU."""

    name = "litert"
    file_kind = "tflite"

    def __init__(self) -> None:
        package = "ai_edge_litert"
        try:
            try:
                self._interpreter = import_module(f"{package}.interpreter").Interpreter
            except ImportError:
                if not np.__version__.startswith("1."):
                    raise  # Under numpy 2, tflite-runtime imports and then fails on every model.
                package = "tflite_runtime"
                self._interpreter = import_module(f"{package}.interpreter").Interpreter
        except ImportError as error:
            raise not_installed(self.name, error, "ai-edge-litert") from None
        self.version = f"{getattr(sys.modules[package], '__version__', '')} ({package})"

    def load(self, content: bytes, outputs: list[str], threads: int) -> Run:
        if len(content) >= LARGE_MODEL_BYTES:
            interpreter = self._open(bytes(memoryview(content)), threads)  # A copy, as the caller's must stay whole.
            run = _runner(interpreter, outputs)
            if _discard_packed_weights(interpreter, run):
                return run
        return _runner(self._open(content, threads), outputs)

    def _open(self, content: bytes, threads: int) -> Any:
        try:
            with _quiet():
                interpreter = self._interpreter(model_content=content, num_threads=threads)
                interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise cannot_run(self.name, error) from None
        return interpreter


def _runner(interpreter: Any, outputs: list[str]) -> Run:
    (source,) = interpreter.get_input_details()
    named = {each["name"]: each for each in interpreter.get_output_details()}
    if source["dtype"] == np.float32:
        return partial(_run_float, interpreter, source["index"], [named[name]["index"] for name in outputs])
    results = [(named[name]["index"], _values_of_levels(*named[name]["quantization"])) for name in outputs]
    scale, zero = source["quantization"]
    return partial(_run_quantized, interpreter, source["index"], scale, zero, results)


def _discard_packed_weights(interpreter: Any, run: Run) -> bool:
    """Free the file's INT8 weights, of which XNNPACK has made packed copies. Returns whether the model still works.

    A runtime that computes from the file's own weights gives other outputs without them, and must load it again.
    """
    (source,) = interpreter.get_input_details()
    if source["dtype"] != np.float32:
        return True  # Its activations are INT8 too, so its weights cannot be told by their type. It is left whole.
    example = np.sin(np.arange(source["shape"].prod(), dtype=np.float32)).reshape(source["shape"])
    before = run(example)
    for tensor in interpreter.get_tensor_details():
        if tensor["dtype"] == np.int8:
            with suppress(ValueError):  # It is computed inside XNNPACK, and has no memory of its own.
                discard(interpreter.tensor(tensor["index"])())
    return all(map(np.array_equal, before, run(example)))


def _values_of_levels(scale: float, zero: int) -> np.ndarray:
    """What each INT8 level stands for, with the level as the index. Negative ones count from the end."""
    return (np.arange(256).astype(np.int8).astype(np.float32) - zero) * scale


def _run_quantized(
    interpreter: Any, source: int, scale: float, zero: int, results: list[tuple[int, np.ndarray]], batch: np.ndarray
) -> list[np.ndarray]:
    """On small tensors, each of numpy's calls costs more than its sums, so each conversion is one call."""
    channels_last = batch.transpose(0, 2, 3, 1)
    rows = channels_last.reshape(batch.shape[2], -1)
    levels = cv2.addWeighted(rows, 1 / scale, rows, 0.0, zero, dtype=cv2.CV_8S)  # It rounds and saturates.
    interpreter.set_tensor(source, levels.reshape(channels_last.shape))
    interpreter.invoke()
    return [values.take(interpreter.get_tensor(index)).transpose(0, 3, 1, 2) for index, values in results]


def _run_float(interpreter: Any, source: int, results: list[int], batch: np.ndarray) -> list[np.ndarray]:
    """A file with a float input keeps the ONNX file's layout. The others are INT8 throughout, with channels last."""
    interpreter.set_tensor(source, np.ascontiguousarray(batch))
    interpreter.invoke()
    return [interpreter.get_tensor(index) for index in results]


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the line that LiteRT prints on standard error once in each process. It has no switch for that.

    What other threads write meanwhile is lost too, so a host program's standard error is left alone.
    """
    if os.environ.get(QUIET_VARIABLE) != "1":
        yield
        return
    with _REDIRECTING, open(os.devnull, "wb") as nowhere:
        kept = os.dup(2)
        try:
            os.dup2(nowhere.fileno(), 2)
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)
