"""Switch off what the inference runtimes would report to their makers."""

import logging
import os
import sys

log = logging.getLogger(__name__)


def switch_off_telemetry() -> None:
    """Call before importing a runtime: onnxruntime reads its switch once, as it loads."""
    if "onnxruntime" in sys.modules and os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
        log.warning(
            "onnxruntime was imported before edge_emotion, so its telemetry may be on and local-only cannot be"
            " promised. Import edge_emotion first, or set ORT_DISABLE_TELEMETRY=1."
        )
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
