"""Model-labelled lines on which the replies are scored, and no model is trained."""

from pathlib import Path

from edge_emotion.settings.loading import read_toml


def reply_lines(split: str) -> dict[str, list[str]]:
    """The lines of `valid` or `test`, by kind."""
    return read_toml(Path(__file__).with_name(f"{split}.toml"))
