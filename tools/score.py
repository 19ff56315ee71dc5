"""python -m tools.score: the accuracy figures of a bundle."""

from pathlib import Path

import click

from edge_emotion.settings import Settings
from tools.common.options import bundle_option, data_option
from tools.common.workspace import Workspace
from tools.scoring import figures
from tools.scoring.agreement import agreement
from tools.scoring.speakers import speakers

PARTS = {
    part.__name__: part
    for part in (
        figures.crops,
        figures.portraits,
        figures.rooms,
        figures.voices,
        figures.noise,
        speakers,
        figures.steadiness,
        figures.clips,
        agreement,
    )
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@data_option
@bundle_option
@click.option("--split", type=click.Choice(["valid", "test"]), default="valid", show_default=True)
def score(parts: tuple[str, ...], data: Path, bundle: Path, split: str) -> None:
    """Score these parts, or all. Choose on valid; use test only to report."""
    for part in parts or PARTS:
        for measure, value in PARTS[part](Workspace(data), Settings(models=str(bundle), backend="onnxruntime"), split):
            click.echo(f"{measure}: {value}")


if __name__ == "__main__":
    score()
