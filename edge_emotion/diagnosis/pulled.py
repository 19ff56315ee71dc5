"""What has been pulled, and whether it is intact."""

from collections.abc import Iterator
from typing import Any

from edge_emotion.errors import EdgeEmotionError, ModelError
from edge_emotion.events import Check
from edge_emotion.runtime.pulled.catalogue import names, pullable
from edge_emotion.runtime.pulled.store import find, pulled
from edge_emotion.settings import Settings


def describe_pulled(store: str | None) -> list[dict[str, Any]]:
    """Every model that can be pulled. One that is not has no `folder`."""
    described = []
    for model in map(pullable, names()):
        folder = find(model.name, store)
        size = None
        error = None
        try:
            if folder:
                size = sum(file.stat().st_size for file in pulled(model.name, store).rglob("*"))
        except ModelError as fault:
            error = str(fault)
        facts = {key: getattr(model, key) for key in ("name", "title", "extra", "repository", "revision")}
        described.append({**facts, "folder": folder and str(folder), "bytes": size, "error": error})
    return described


def check_pulled(settings: Settings) -> Iterator[Check]:
    """Check each model that can be pulled. A missing one is a failure only if the settings need it."""
    from edge_emotion.perception.words.transcriber import pulled_name

    for model in describe_pulled(settings.store):
        name = model["name"]
        if name == pulled_name(settings.transcriber) and (model["folder"] or settings.words) and not model["error"]:
            yield _check_transcriber(settings)
        elif model["folder"]:
            yield Check(name, not model["error"], model["error"] or f"{model['folder']} is intact.")
        elif not name.startswith("words-"):  # The other sizes are not worth a line each.
            yield Check(name, None, f"It is not pulled. To have it: edge-emotion models pull {name}")


def _check_transcriber(settings: Settings) -> Check:
    from edge_emotion.diagnosis import sample
    from edge_emotion.perception.words.transcriber import Transcriber

    try:
        heard = Transcriber.of(settings).transcribe(sample.speech())
    except EdgeEmotionError as error:
        return Check("words", False if settings.words or isinstance(error, ModelError) else None, str(error))
    if sample.SPOKEN not in (heard or "").lower():
        return Check("words", False, f"The demo's speech was transcribed as {heard!r}. Upgrade ctranslate2.")
    return Check("words", True, "The transcriber is intact, and gets the demo's speech right.")
