"""What can be pulled. Each model is the `MODEL` of the module of its name, which is imported only on use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from edge_emotion.errors import SettingsError

NAMES = ("words", "words-base", "words-small", "languages", "speech")


@dataclass(frozen=True)
class Pullable:
    """A model that `models pull` can fetch, and how to convert it."""

    name: str
    title: str
    """What it is, whose, and on what terms."""
    extra: str
    """The extra that it needs, which must include huggingface-hub."""
    repository: str
    revision: str
    files: Mapping[str, str]
    """The path in the repository of each file that is needed, and its SHA-256."""
    convert: Callable[[Mapping[str, Path], Path], None]
    """Is given where each of `files` lies, and fills an empty folder with what the product loads."""
    modules: tuple[str, ...] = ()
    """What `convert` imports from the extra, so that a pull fails before it downloads."""
    version: int = 1
    """Goes up when what was pulled before can no longer be used."""


def names() -> list[str]:
    return [name for name in NAMES if find_spec(_module(name))]


def pullable(name: str) -> Pullable:
    if name not in names():
        raise SettingsError(f"There is no model {name!r} to pull. Choose from: {', '.join(names())}.")
    return import_module(_module(name)).MODEL


def _module(name: str) -> str:
    return f"{__package__}.{name.replace('-', '_')}"
