"""Check the bundle's files, and that each back end gives the known answers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from edge_emotion.errors import ModelError
from edge_emotion.events import SCHEMA, Check
from edge_emotion.perception import specs
from edge_emotion.runtime.backends import open_backend
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.choice import explain_choice
from edge_emotion.settings import BACKENDS, Settings


def describe_bundle(folder: str | None) -> dict[str, Any]:
    """Describe a bundle without running it. A file that fails its checksum has an `error`."""
    bundle = Bundle(folder)
    models = []
    try:
        for name, entry in bundle.manifest["models"].items():
            files = {kind: _describe_file(bundle, listed) for kind, listed in entry["files"].items()}
            shown = {key: entry[key] for key in ("input_shape", "outputs", "preprocessing", "calibration")}
            models.append({"name": name, **shown, "files": files})
    except (KeyError, TypeError, AttributeError):
        raise ModelError(f"The model manifest in {bundle.folder} is damaged. Reinstall edge-emotion.") from None
    facts = {key: bundle.manifest[key] for key in ("format", "labels")}
    return {"schema": SCHEMA, "type": "models", "folder": str(bundle.folder), **facts, "models": models}


def _describe_file(bundle: Bundle, listed: dict[str, str]) -> dict[str, Any]:
    try:
        return {**listed, "bytes": len(bundle.verified(listed)), "error": None}
    except ModelError as error:
        return {**listed, "bytes": None, "error": str(error)}


def installed_backends() -> dict[str, str | None]:
    """Each back end, with why it cannot be used, or None."""
    found: dict[str, str | None] = {}
    for name in BACKENDS[1:]:
        try:
            open_backend(name)
            found[name] = None
        except ModelError as error:
            found[name] = str(error)
    return found


def check_models(settings: Settings) -> Iterator[Check]:
    try:
        described = describe_bundle(settings.models)
        files = [file for model in described["models"] for file in model["files"].values()]
        errors = " ".join(file["error"] for file in files if file["error"])
        yield Check("checksums", not errors, errors or f"{len(files)} files in {described['folder']} are intact.")
    except ModelError as error:
        yield Check("checksums", False, str(error))
        return
    backends = installed_backends()
    for name, missing in backends.items():
        if settings.backend in ("auto", name):
            # One runtime is enough, so a missing one fails only if it was asked for.
            absent = Check(name, False if settings.backend == name else None, missing) if missing else None
            yield absent or _check_backend(replace(settings, backend=name))
    yield _check_text(settings, backends["onnxruntime"])
    if settings.backend == "auto":
        yield check_auto(settings)


def check_auto(settings: Settings) -> Check:
    """Say which back end `auto` takes, and why."""
    try:
        picked = Bundle(settings.models).backend.name
    except ModelError as error:
        return Check("auto", False, str(error))
    return Check("auto", True, f"It picks {picked}. {explain_choice()}")


def _check_text(settings: Settings, missing: str | None) -> Check:
    """Check the text model. It runs on onnxruntime whatever the back end, and only the words need it."""
    from edge_emotion.perception.words.reader import WordsReader
    from edge_emotion.runtime.known import TOLERANCE

    if missing:
        return Check("text", False if settings.words else None, missing)
    try:
        off = WordsReader(Bundle(settings.models, "onnxruntime", settings.threads)).deviation()
    except ModelError as error:
        return Check("text", False, str(error))
    except (KeyError, TypeError, ValueError):
        return Check("text", False, "The text model's known answer is missing or damaged. Export the bundle again.")
    if not off <= TOLERANCE:
        return Check("text", False, f"The text model's known answer is off by {off:.0%}. Upgrade onnxruntime.")
    return Check("text", True, "The text model gives the known answer.")


def _check_backend(settings: Settings) -> Check:
    from edge_emotion.diagnosis import sample
    from edge_emotion.events import Enter
    from edge_emotion.perception.face import units
    from edge_emotion.pipeline.pipeline import Pipeline
    from edge_emotion.runtime.known import TOLERANCE

    name = settings.backend
    remedy = "Upgrade this runtime, or choose another with --backend."
    try:
        bundle = Bundle(settings.models, name, settings.threads)
        for spec in (*specs.of(bundle), *([units.SPEC] if bundle.has(units.SPEC.name) else [])):
            off = bundle.deviation(spec)
            if not off <= TOLERANCE:
                return Check(name, False, f"The {spec.name} model's known answer is off by {off:.0%}. {remedy}")
        (smile,) = sample.portraits(sample.SMILING_FRAME, sample.SMILING_FRAME + 1)
        events = Pipeline(Settings(), bundle).push_frame(smile, 0.0)
    except ModelError as error:
        return Check(name, False, str(error))
    except (KeyError, TypeError, ValueError):
        return Check(name, False, "The bundle's known answers are missing or damaged. Export the bundle again.")
    if [event.label for event in events if isinstance(event, Enter)] != ["happy"]:
        return Check(name, False, f"A drawn smile was not read as one happy face. {remedy}")
    return Check(name, True, f"Version {bundle.backend.version} gives the known answers.")
