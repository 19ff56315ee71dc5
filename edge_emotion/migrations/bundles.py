"""Give the models in a bundle of an earlier release the interfaces that today's models have."""

from collections.abc import Mapping

from edge_emotion.migrations import text_model, voice_model
from edge_emotion.migrations.conversion import Conversion, Entry, ReadFile


def conversion_for(name: str, models: Mapping[str, Entry], read: ReadFile) -> Conversion | None:
    """How to make the model of this name from a manifest's `models`. None if it is stored as today's is."""
    if name == "voice" and _method(models, "voice") == "log-mel/1":
        return voice_model.as_voice(models["voice"])
    if name == "gate" and "gate" not in models and _method(models, "voice") == "log-mel/1":
        return voice_model.as_gate(models["voice"])
    if name == "text" and _method(models, "text") == "wordpiece/1":
        return text_model.as_text(models["text"], read)
    return None


def _method(models: Mapping[str, Entry], name: str) -> str | None:
    try:
        return str(models[name]["preprocessing"]["method"])
    except (KeyError, TypeError):
        return None  # Loading that model says that the manifest is damaged.
