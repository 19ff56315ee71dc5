"""onnxruntime on the CPU. The package switched its telemetry off when it was imported."""

from typing import Any

from edge_emotion.errors import ModelError
from edge_emotion.runtime.backends import Run, cannot_run, not_installed
from edge_emotion.runtime.backends.offline_cores import check_onnxruntime_survives

CPU = "CPUExecutionProvider"
_GPU_REMEDY = "Check that CUDA, cuDNN and TensorRT are the versions that onnxruntime was built for."


class OnnxRuntime:
    """Runs `.onnx` files. The GPU back ends differ from it only in their providers."""

    name = "onnxruntime"
    file_kind = "onnx"

    def __init__(self) -> None:
        check_onnxruntime_survives()
        try:
            import onnxruntime
        except ImportError as error:
            raise self._not_installed(error) from None
        onnxruntime.disable_telemetry_events()
        self._runtime = onnxruntime
        self.version = onnxruntime.__version__

    def _not_installed(self, error: ImportError) -> ModelError:
        return not_installed(self.name, error, "onnxruntime")

    def _providers(self, content: bytes) -> list[tuple[str, dict[str, Any]]]:
        """The execution providers, with their options. The first must load."""
        return [(CPU, {})]

    def load(self, content: bytes, outputs: list[str], threads: int) -> Run:
        providers = self._providers(content)
        options = self._runtime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        options.log_severity_level = 3
        # Idle worker threads would otherwise spin, and take whole cores between frames.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # An arena for each model holds megabytes that the others could use in turn.
        options.enable_cpu_mem_arena = False
        # So does one planned block for all of a run's tensors. On a CPU, it saves next to no time.
        options.enable_mem_pattern = providers[0][0] != CPU
        try:
            # Its own fall-back to the CPU would print on standard output.
            session = self._runtime.InferenceSession(content, options, providers=providers, enable_fallback=False)
        except Exception as error:  # Its errors share no narrower base class.
            if providers[0][0] != CPU:
                raise ModelError(f"The {self.name} back end did not load ({error!s:.400}). {_GPU_REMEDY}") from None
            raise cannot_run(self.name, error) from None
        if providers[0][0] not in session.get_providers():
            raise ModelError(
                f"The {self.name} back end did not load, and onnxruntime fell back to {session.get_providers()[0]}."
                f" {_GPU_REMEDY}"
            )
        session.disable_fallback()
        session._model_bytes = None  # It keeps this second copy of the weights only to fall back with.
        name = session.get_inputs()[0].name
        return lambda batch: session.run(outputs, {name: batch})
