"""The reading of a text, as one line for a terminal."""

from rich.text import Text

from edge_emotion.events import TextReading

_WHY = {
    "no_words": "there are no words",
    "unknown_language": "the model does not know this language",
    "too_long": "it is too long",
}


def text_line(reading: TextReading, weightiest: list[str] | None = None) -> Text:
    if reading.scores is None:
        return Text(f"no label: {_WHY[str(reading.reason)]}", "dim")
    head = f"{reading.label:<8} {reading.confidence:4.0%}" if reading.label else "uncertain"
    parts: list[object] = [", ".join(name for name in reading.fine_labels or () if name != "neutral")]
    parts += [reading.grade or reading.sentiment]
    parts += [reading.valence is not None and f"valence {reading.valence:+.2f}"]
    parts += [reading.intent != "neutral" and reading.intent, (reading.complaint or 0) >= 0.5 and "a complaint"]
    parts += [reading.language not in (None, "en") and f"language {reading.language}"]
    parts += [(reading.irony or 0) >= 0.5 and "perhaps ironic", weightiest and f"because of: {', '.join(weightiest)}"]
    return Text.assemble((f"{head:<13}", "bold"), "  ", " · ".join(str(part) for part in parts if part))
