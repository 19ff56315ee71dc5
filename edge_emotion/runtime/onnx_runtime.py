"""onnxruntime on the CPU. The package switched its telemetry off when it was imported."""

from collections.abc import Callable

import numpy as np

from edge_emotion.errors import ModelError

FILE_KIND = "onnx"


def load(content: bytes, outputs: list[str], threads: int) -> Callable[[np.ndarray], list[np.ndarray]]:
    try:
        import onnxruntime
    except ImportError as error:
        raise ModelError(f"onnxruntime cannot be loaded ({error}). Run: pip install onnxruntime") from None

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.log_severity_level = 3
    # Idle worker threads would otherwise spin, and take whole cores between frames.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no narrower base class.
        raise ModelError(
            f"onnxruntime cannot run a model ({error}). Upgrade onnxruntime, or rebuild the model."
        ) from None
    name = session.get_inputs()[0].name
    return lambda batch: session.run(outputs, {name: batch})
