"""The choices that say how a corpus is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Selection:
    """How to read a corpus, and which of its rows to take. Each field is the flag of that name."""

    split: str | None = None
    where: Mapping[str, str] = field(default_factory=dict)
    limit: int | None = None
    seed: int = 0
    root: Path | None = None
    column: Mapping[str, str] = field(default_factory=dict)
    map: Mapping[str, str] = field(default_factory=dict)
    own_labels: bool = False
    texts: Path | None = None

    def root_for(self, manifest: Path) -> Path:
        """The folder from which a manifest's paths start."""
        return self.root or manifest.parent
