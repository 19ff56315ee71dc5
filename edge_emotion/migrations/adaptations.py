"""Find the weights that an adaptation was fitted on, after a release has replaced them.

A bundle keeps them in `previous/`, in a small bundle for each release, such as `previous/0.1.0/`.
"""

import json
from pathlib import Path
from typing import Any

from edge_emotion.errors import ModelError

PREVIOUS = "previous"


def earlier_weights(bundle_folder: Path, name: str, identity: str) -> dict[str, Any] | None:
    """The manifest entry of the earlier model with this name and identity. Its paths start at `bundle_folder`."""
    # A copy of the bundle of 0.2.0 has its one earlier manifest directly in `previous/`.
    for manifest in sorted((bundle_folder / PREVIOUS).rglob("manifest.json")):
        try:
            entry = json.loads(manifest.read_bytes())["models"].get(name)
            if entry and entry["files"]["onnx"]["sha256"] == identity:
                for file in entry["files"].values():
                    file["path"] = str(manifest.parent.relative_to(bundle_folder) / file["path"])
                return dict(entry)
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise ModelError(f"The model manifest {manifest} is damaged. Reinstall edge-emotion.") from None
    return None
