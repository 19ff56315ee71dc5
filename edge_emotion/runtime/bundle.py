"""A folder of models with a manifest. The format is described in docs/training.md."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from edge_emotion.errors import ModelError
from edge_emotion.events import LABELS
from edge_emotion.migrations.adaptations import earlier_weights
from edge_emotion.migrations.bundles import conversion_for
from edge_emotion.migrations.conversion import Conversion
from edge_emotion.runtime.adaptation import Adaptation
from edge_emotion.runtime.backends import Backend, Run, open_backend
from edge_emotion.runtime.choice import order_for
from edge_emotion.runtime.fallback import announce_fallback
from edge_emotion.runtime.known import deviation
from edge_emotion.runtime.memory import trim_heap
from edge_emotion.settings import Settings

FORMAT = 1
MANIFEST = "manifest.json"
_BIASES = {"bias": len(LABELS), "ordinary": len(LABELS), "fine_bias": 28}
_REMEDY = "Reinstall edge-emotion, or point the `models` setting at an intact bundle."
log = logging.getLogger("edge_emotion")


def shipped_folder() -> Path:
    """Inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "models" if (package / "models").is_dir() else package.parent / "models"


@dataclass(frozen=True)
class ModelSpec:
    """What the code needs of one model."""

    name: str
    outputs: tuple[str, ...]
    preprocessing: Mapping[str, Any]
    calibration: tuple[str, ...]
    optional_outputs: tuple[str, ...] = ()
    """These follow the others, if the bundle has them."""
    optional_calibration: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    run: Run
    calibration: Mapping[str, Any]
    identity: str = ""
    """The same for the same weights, on every back end."""
    head: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    """A site's adaptation: from calibrated logits and features to scores."""

    def __call__(self, example: np.ndarray) -> list[np.ndarray]:
        """The outputs for one input; each keeps its batch axis."""
        return self.run(example[None])


def _calibration_value(key: str, stored: Any) -> Any:
    """A bias for each label, a positive temperature, or a threshold between 0 and 1."""
    if key in _BIASES:
        return np.asarray_chkfinite(stored, float).reshape(_BIASES[key])
    if not 0 < stored < (np.inf if key == "temperature" else 1):
        raise ValueError(key)
    return float(stored)


class Bundle:
    def __init__(self, folder: str | None = None, backend: str = "auto", threads: int = 1) -> None:
        self.folder, self._threads = Path(folder) if folder else shipped_folder(), threads
        self._backend_name = backend
        self.adaptation = Adaptation({})
        self._loaded: dict[str, Model] = {}
        self._stored_runs: dict[str, Run] = {}
        self._for_text: Bundle | None = None
        file = self.folder / MANIFEST
        try:
            self.manifest = json.loads(self._read(file))
            version, labels = self.manifest["format"], self.manifest["labels"]
        except (ValueError, KeyError, TypeError):
            raise ModelError(f"The model manifest {file} is damaged. {_REMEDY}") from None
        if version != FORMAT:
            raise ModelError(f"{file} has format {version!r}, and this release reads {FORMAT}. Upgrade edge-emotion.")
        if labels != list(LABELS):
            raise ModelError(f"{file} must have the labels {', '.join(LABELS)}, in that order. {_REMEDY}")

    @classmethod
    def of(cls, settings: Settings) -> "Bundle":
        bundle = cls(settings.models, settings.backend, settings.threads)
        if settings.adaptation:
            bundle.adaptation = Adaptation.load(settings.adaptation)
            bundle._use_adapted_weights()
        return bundle

    def _use_adapted_weights(self) -> None:
        """An adaptation fits one set of weights. If the bundle keeps those as earlier ones, run them."""
        for name, fit in self.adaptation.fits.items():
            with self._reading_entry(name):
                if not self.has(name) or self._identity(self.entry(name)) == fit.identity:
                    continue
            if entry := earlier_weights(self.folder, name, fit.identity):
                self.manifest["models"][name] = entry
                log.warning(
                    "The adaptation %r was made for a previous %s model, so that one is used. Run"
                    " `edge-emotion adapt` again to get the current one, which is better with new people.",
                    self.adaptation.source,
                    name,
                )

    def has(self, name: str) -> bool:
        """Whether the bundle has this model. `fusion`, `units` and `text` are optional."""
        return isinstance(self.manifest.get("models"), dict) and name in self.manifest["models"]

    def entry(self, name: str) -> Mapping[str, Any]:
        """What the manifest says of a model, in today's format."""
        with self._reading_entry(name):
            conversion = self._conversion(name)
            return conversion.entry if conversion else self.manifest["models"][name]

    def _conversion(self, name: str) -> Conversion | None:
        return conversion_for(name, self.manifest["models"], self.verified)

    @contextmanager
    def _reading_entry(self, name: str) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, ValueError):
            file = self.folder / MANIFEST
            raise ModelError(f"The model manifest {file} is damaged at the {name} model. {_REMEDY}") from None

    @cached_property
    def backend(self) -> Backend:
        """The text model has no say: it always runs on onnxruntime."""
        try:
            entries = [entry for name, entry in self.manifest["models"].items() if name != "text"]
            kinds = set.intersection(*(set(entry["files"]) for entry in entries))
        except (KeyError, TypeError, AttributeError):
            raise ModelError(f"The model manifest {self.folder / MANIFEST} is damaged. {_REMEDY}") from None
        return open_backend(self._backend_name, kinds, order_for(self._backend_name))

    def for_text(self) -> "Bundle":
        """This bundle on onnxruntime, or the shipped one if this has no text model."""
        if self._for_text is None:
            own = self.has("text")
            if not own:
                announce_fallback("text", self.folder, self.manifest)
            self._for_text = Bundle(str(self.folder) if own else None, "onnxruntime", self._threads)
        return self._for_text

    def model(self, spec: ModelSpec) -> Model:
        if spec.name not in self._loaded:
            with self._reading_entry(spec.name):
                self._loaded[spec.name] = self._load(spec, self.entry(spec.name))
            trim_heap()
        return self._loaded[spec.name]

    def deviation(self, spec: ModelSpec) -> float:
        """How far the model's file, on this back end, is from the known answer in the manifest."""
        self.model(spec)
        entry = self.entry(spec.name)
        return deviation(self._stored_runs[spec.name], entry["input_shape"], entry["known_answer"])

    def _load(self, spec: ModelSpec, entry: Mapping[str, Any]) -> Model:
        if entry["preprocessing"] != spec.preprocessing:
            raise ModelError(
                f"The {spec.name} model in {self.folder} was trained with preprocessing that this release does not"
                " have. Upgrade edge-emotion, or rebuild the model."
            )
        keys = [*spec.calibration, *(key for key in spec.optional_calibration if key in entry["calibration"])]
        calibration = {key: _calibration_value(key, entry["calibration"][key]) for key in keys}
        if self.backend.file_kind not in entry["files"]:
            raise ModelError(
                f"The bundle {self.folder} has no file for the {self.backend.name} back end. Choose another --backend,"
                " or export the bundle again."
            )
        content = self.verified(entry["files"][self.backend.file_kind])
        outputs = [*spec.outputs, *(name for name in spec.optional_outputs if name in entry["outputs"])]
        conversion = self._conversion(spec.name)
        run = self.backend.load(content, conversion.stored_outputs if conversion else outputs, self._threads)
        self._stored_runs[spec.name] = run
        identity = self._identity(entry)
        head = self.adaptation.head(spec.name, identity, "features" in entry["outputs"])
        return Model(conversion.wrap(run) if conversion else run, calibration, identity, head)

    def _identity(self, entry: Mapping[str, Any]) -> str:
        return (entry["files"].get("onnx") or entry["files"][self.backend.file_kind])["sha256"]

    def verified(self, listed: Mapping[str, str]) -> bytes:
        """The content of a file that the manifest lists."""
        file = self.folder / listed["path"]
        content = self._read(file)
        if hashlib.sha256(content).hexdigest() != listed["sha256"]:
            raise ModelError(f"The model {file} is damaged: its checksum is not the one in the manifest. {_REMEDY}")
        return content

    @staticmethod
    def _read(file: Path) -> bytes:
        try:
            return file.read_bytes()
        except OSError as error:
            raise ModelError(f"The model file {file} cannot be read: {error.strerror}. {_REMEDY}") from None
