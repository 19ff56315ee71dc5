"""Switch off what the inference runtimes would report to their makers."""

import os
import sys


def _warn(message: str) -> None:
    import logging  # Only now: it takes longer to load than all else in `import edge_emotion`.

    logging.getLogger(__name__).warning(message)


def switch_off_telemetry() -> None:
    """Call before importing a runtime: onnxruntime reads its switch once, as it loads."""
    if "onnxruntime" in sys.modules and os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
        _warn(
            "onnxruntime was imported before edge_emotion, so its telemetry may be on and local-only cannot be"
            " promised. Import edge_emotion first, or set ORT_DISABLE_TELEMETRY=1."
        )
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def switch_off_openvino_telemetry() -> None:
    """Call before importing OpenVINO. Its opt-out is a file in the user's home, which is not ours to write."""
    if sys.modules.get("openvino_telemetry"):
        _warn("OpenVINO's telemetry was loaded before edge_emotion, so local-only cannot be promised.")
    else:
        sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # Makes it unimportable.


def switch_off_hub_telemetry() -> None:
    """Call before importing huggingface_hub. Without Xet it also writes no logs and no cache in the user's home."""
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_IMPLICIT_TOKEN="1", HF_HUB_DISABLE_XET="1")
