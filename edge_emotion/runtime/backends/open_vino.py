"""OpenVINO on the CPU. It reads the same INT8 files as onnxruntime."""

from functools import cached_property
from typing import Any

import numpy as np

from edge_emotion.privacy.telemetry import switch_off_openvino_telemetry
from edge_emotion.runtime.backends import Run, cannot_run, not_installed


class OpenVino:
    """Runs `.onnx` files on the CPU through OpenVINO."""

    name = "openvino"
    file_kind = "onnx"

    def __init__(self) -> None:
        switch_off_openvino_telemetry()
        try:
            import openvino
        except ImportError as error:
            raise not_installed(self.name, error, "openvino") from None
        self._runtime = openvino
        self.version = openvino.get_version().partition("-")[0]

    @cached_property
    def _core(self) -> Any:
        """Made late, as it may start threads."""
        return self._runtime.Core()

    def load(self, content: bytes, outputs: list[str], threads: int) -> Run:
        options = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            # It would otherwise run what is not INT8 at 16 bits, on processors that can.
            "INFERENCE_PRECISION_HINT": "f32",
            "ENABLE_CPU_PINNING": False,
        }
        try:
            request = self._core.compile_model(self._core.read_model(content), "CPU", options).create_infer_request()
            # Views of its own buffers, so that a run converts and allocates nothing.
            source = request.get_input_tensor().data
            results = [request.get_tensor(name).data for name in outputs]
        except RuntimeError as error:
            raise cannot_run(self.name, error) from None

        def run(batch: np.ndarray) -> list[np.ndarray]:
            source[:] = batch
            request.infer(share_outputs=True)
            return [result.copy() for result in results]

        return run
