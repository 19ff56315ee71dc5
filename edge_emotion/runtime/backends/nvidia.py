"""CUDA and TensorRT, through onnxruntime's GPU build.

TensorRT rejects the zero points of the INT8 files, so both take a file that computes in floating point.
"""

import ctypes
import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from edge_emotion.errors import ModelError
from edge_emotion.runtime.backends.onnx_runtime import OnnxRuntime
from edge_emotion.settings.environment import cache_folder

# An exhaustive search for the fastest convolutions costs seconds at each start.
_CUDA = ("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC"})
_TENSORRT_11 = 110_000
"""From this version on there is no flag for FP16, and an engine has the precision of its model."""


class Cuda(OnnxRuntime):
    """Runs the floating-point models on an NVIDIA GPU."""

    name = "cuda"
    file_kind = "gpu"
    provider = _CUDA[0]

    def __init__(self) -> None:
        super().__init__()
        if self.provider not in self._runtime.get_available_providers():
            raise ModelError(
                f"The {self.name} back end is not available: this onnxruntime has no {self.provider}. On a machine"
                " with an NVIDIA GPU, install onnxruntime-gpu in its place. Elsewhere, use --backend auto."
            )

    def _not_installed(self, error: ImportError) -> ModelError:
        return ModelError(
            f"The {self.name} back end cannot be loaded ({error}). On a machine with an NVIDIA GPU, install"
            " onnxruntime-gpu: on a Jetson, NVIDIA's build for your JetPack. Elsewhere, use --backend auto."
        )

    def _providers(self, content: bytes) -> list[tuple[str, dict[str, Any]]]:
        return [_CUDA]


class TensorRt(Cuda):
    """Builds a TensorRT engine from each model, and caches it on disk."""

    name = "tensorrt"
    provider = "TensorrtExecutionProvider"

    def _providers(self, content: bytes) -> list[tuple[str, dict[str, Any]]]:
        folder = engine_folder(content, self.version)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ModelError(
                f"TensorRT's engines cannot be kept in {folder}: {error.strerror}. Set XDG_CACHE_HOME to a folder"
                " that may be written."
            ) from None
        options = {"trt_engine_cache_enable": True, "trt_engine_cache_path": str(folder)}
        if _tensorrt_version() < _TENSORRT_11:
            options["trt_fp16_enable"] = True
        return [(self.provider, options), _CUDA]


def engine_folder(model: bytes, onnxruntime_version: str) -> Path:
    """An engine goes stale when the model, onnxruntime, TensorRT or the GPU changes, so all four name its folder."""
    model_hash, gpu_hash = (hashlib.sha256(each).hexdigest()[:12] for each in (model, _gpu()))
    return cache_folder() / "tensorrt" / f"{model_hash}-ort{onnxruntime_version}-trt{_tensorrt_version()}-{gpu_hash}"


def _tensorrt_version() -> int:
    """Of the newest one that is installed; 0 if none is found."""
    for library in (*(f"libnvinfer.so.{major}" for major in range(20, 7, -1)), "libnvinfer.so"):
        with suppress(OSError, AttributeError):
            return ctypes.CDLL(library).getInferLibVersion()
    return 0


def _gpu() -> bytes:
    """A card's model, or a Jetson's, which has no card."""
    described = b""
    for file in (*sorted(Path("/proc/driver/nvidia/gpus").glob("*/information")), Path("/proc/device-tree/model")):
        with suppress(OSError):
            described += file.read_bytes().partition(b"\n")[0]
    return described
