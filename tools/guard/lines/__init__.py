"""The classifiers' lines. A model wrote and labelled them all. The text files are for training, a line to a line."""

from pathlib import Path

from edge_emotion.settings.loading import read_toml

FOLDER = Path(__file__).parent


def guard_lines(split: str) -> dict[str, list[str]]:
    """The lines of `train`, `valid` or `test`, by kind. The harmless ones have alarming words in them.

    Only `train` has the kinds `unsure_self_harm` and `unsure_emergency`, whose lines call for the question.
    """
    if split == "train":
        return {file.stem: file.read_text("utf-8").splitlines() for file in sorted(FOLDER.glob("*.txt"))}
    return _tables(FOLDER / f"{split}.toml")


def news_lines(split: str) -> dict[str, list[str]]:
    """The lines of `train`, `recollections`, `valid` or `test`, by the news that they tell, or `none`."""
    return _tables(FOLDER / f"news/{split}.toml")


def _tables(file: Path) -> dict[str, list[str]]:
    return {name: lines.strip().splitlines() for name, lines in read_toml(file).items()}
