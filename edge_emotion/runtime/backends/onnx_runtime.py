"""onnxruntime on the CPU. The package switched its telemetry off when it was imported."""

import io
from contextlib import redirect_stdout
from typing import Any

from edge_emotion.errors import ModelError
from edge_emotion.runtime.backends import Run, cannot_run, not_installed


class OnnxRuntime:
    name, file_kind = "onnxruntime", "onnx"

    def __init__(self) -> None:
        try:
            import onnxruntime
        except ImportError as error:
            raise not_installed(self.name, error, "onnxruntime") from None
        onnxruntime.disable_telemetry_events()
        self._runtime, self.version = onnxruntime, onnxruntime.__version__

    def _providers(self, content: bytes) -> list[tuple[str, dict[str, Any]]]:
        """With their options. The first is the one that must be got."""
        return [("CPUExecutionProvider", {})]

    def load(self, content: bytes, outputs: list[str], threads: int) -> Run:
        options, providers = self._runtime.SessionOptions(), self._providers(content)
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.log_severity_level = 3
        # Idle worker threads would otherwise spin, and take whole cores between frames.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # An arena for each model holds megabytes that the others could use in turn.
        options.enable_cpu_mem_arena = False
        try:
            with redirect_stdout(io.StringIO()) as said:  # It prints when it falls back to the CPU.
                session = self._runtime.InferenceSession(content, options, providers=providers)
        except Exception as error:  # Its errors share no narrower base class.
            raise cannot_run(self.name, error) from None
        if providers[0][0] not in session.get_providers():
            raise ModelError(
                f"The {self.name} back end did not load, and onnxruntime fell back to {session.get_providers()[0]}."
                f" Check that CUDA, cuDNN and TensorRT are the versions that it was built for. {said.getvalue():.400}"
            )
        session.disable_fallback()
        name = session.get_inputs()[0].name
        return lambda batch: session.run(outputs, {name: batch})
