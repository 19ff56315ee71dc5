"""python -m tools.turns: fit the models that find turns, or try operating points."""

import json
from pathlib import Path

import click

from edge_emotion.tracking.turns.weights import WEIGHTS_FILE
from tools.common.options import data_option, work_option
from tools.common.workspace import Workspace
from tools.turns import fitting
from tools.turns import sweep as sweeping


@click.group()
def turns() -> None:
    """The models that find turns."""


@turns.command()
@data_option
@work_option
def fit(data: Path, work: Path) -> None:
    """Fit on train, and write the weights into the package."""
    weights = fitting.fit(Workspace(data, work))
    lines = [f'"{name}": {json.dumps(values.round(3).tolist())}' for name, values in vars(weights).items()]
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


@turns.command()
@click.argument("changes", nargs=-1)
@click.option("--delay", default=0.0, help="Seconds by which the sound is late, or in every second scene early.")
@data_option
@work_option
def sweep(changes: tuple[str, ...], delay: float, data: Path, work: Path) -> None:
    """Score on valid. Each of CHANGES is JSON for fields of `Tuning`, such as '{"change": 1}'."""
    for line in sweeping.sweep(Workspace(data, work), [json.loads(each) for each in changes or ["{}"]], delay):
        click.echo(line)


if __name__ == "__main__":
    turns()
