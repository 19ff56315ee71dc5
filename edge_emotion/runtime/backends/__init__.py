"""What every inference runtime offers, and the choice between them. Each is imported only when it is wanted."""

from collections.abc import Callable, Container, Sequence
from importlib import import_module
from typing import Protocol

import numpy as np

from edge_emotion.errors import ModelError

Run = Callable[[np.ndarray], list[np.ndarray]]
"""From a float32 batch of one, in NCHW order, to the outputs in the same form."""

_CLASSES = {
    "onnxruntime": "onnx_runtime.OnnxRuntime",
    "openvino": "open_vino.OpenVino",
    "litert": "lite_rt.LiteRt",
    "tensorrt": "nvidia.TensorRt",
    "cuda": "nvidia.Cuda",
}
PREFERENCE = ("litert", "onnxruntime", "openvino")
"""What `auto` tries, in order, unless `choice.py` has measured another to be faster."""


class Backend(Protocol):
    """Making one imports its runtime, or raises `ModelError` with the remedy."""

    name: str
    file_kind: str
    """Which of a model's files it takes."""
    version: str

    def load(self, content: bytes, outputs: list[str], threads: int) -> Run: ...


def open_backend(
    name: str, file_kinds: Container[str] = ("onnx", "tflite"), order: Sequence[str] = PREFERENCE
) -> Backend:
    """`auto` takes the first of `order` that loads. It passes over a runtime whose kind of file the bundle lacks."""
    if name != "auto":
        module, _, kind = _CLASSES[name].partition(".")
        return getattr(import_module(f"{__package__}.{module}"), kind)()
    causes = []
    for candidate in order:
        try:
            if (backend := open_backend(candidate)).file_kind in file_kinds:
                return backend
        except ModelError as error:
            causes.append(str(error))
    raise ModelError(f"No inference runtime for these models can be used; one is enough. {'; '.join(causes)}")


def not_installed(runtime: str, error: Exception, package: str) -> ModelError:
    from edge_emotion.settings.installation import how_to_add

    return ModelError(f"The {runtime} back end cannot be loaded ({error}). {how_to_add(package)}")


def cannot_run(runtime: str, error: Exception) -> ModelError:
    return ModelError(f"The {runtime} back end cannot run a model ({error}). Upgrade it, or rebuild the model.")
