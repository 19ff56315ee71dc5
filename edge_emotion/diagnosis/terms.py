"""The terms that each model's training data bring, from the `provenance` in a bundle's manifest."""

import re
from collections.abc import Mapping
from typing import Any

from edge_emotion.errors import ModelError
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.fallback import BORROWABLE, allows_fallback

_NON_COMMERCIAL = re.compile(r"\bNC\b|(?i:non-?commercial|research)")


def describe_terms(folder: str | None) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """For each model by name, the facts of its origin; and the names of the shipped models that fill its gaps."""
    manifest = Bundle(folder).manifest
    shipped = _shipped_entries()
    described = {name: _origin(entry, shipped.get(name, {})) for name, entry in manifest["models"].items()}
    borrowed = [name for name in BORROWABLE if name not in described and allows_fallback(manifest)]
    return described, borrowed


def _shipped_entries() -> dict[str, Any]:
    try:
        return Bundle().manifest["models"]
    except ModelError:  # Whoever sells a device may have deleted them.
        return {}


def _origin(entry: Mapping[str, Any], shipped_entry: Mapping[str, Any]) -> dict[str, Any]:
    """A new bundle starts as a copy of the shipped one, so a model in it may still be ours."""
    is_shipped = bool(_checksums(entry) & _checksums(shipped_entry))
    provenance = entry.get("provenance") or (shipped_entry.get("provenance") if is_shipped else None)
    if not isinstance(provenance, dict) or not isinstance(provenance.get("data"), dict):
        provenance = None
    data = provenance["data"] if provenance else {}
    restricted = [name for name, terms in data.items() if _NON_COMMERCIAL.search(str(terms))]
    return {"provenance": provenance, "shipped": is_shipped, "non_commercial_data": restricted}


def _checksums(entry: Mapping[str, Any]) -> set[str]:
    """Of the weights alone: two text models may share a vocabulary."""
    return {file["sha256"] for kind, file in entry.get("files", {}).items() if kind in ("onnx", "tflite", "gpu")}
