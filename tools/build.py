"""python -m tools.build: teacher, student, INT8 export and calibration, in one command."""

import logging
import shutil
from pathlib import Path

import click
import torch

from edge_emotion.runtime.bundle import MANIFEST, shipped_folder
from tools.calibration import MANIFESTS, calibrate
from tools.common import export
from tools.common.options import bundle_option, data_option, work_option
from tools.common.workspace import Workspace
from tools.recipes import RECIPES, SHIPPED_WEIGHTS


@click.command()
@click.argument("names", nargs=-1, required=True, type=click.Choice([*RECIPES, "all"]))
@data_option
@work_option
@bundle_option
@click.option("--seed", default=0, show_default=True)
@click.option("--effort", default=1.0, show_default=True, help="A factor on the number of training steps.")
@click.option("--threads", default=1, show_default=True)
@click.option("--no-train", is_flag=True, help="Export and calibrate the weights that the bundle already has.")
def build(
    names: tuple[str, ...], data: Path, work: Path, bundle: Path, seed: int, effort: float, threads: int, no_train: bool
) -> None:
    """Rebuild these models. Run it again to resume; use a new --work folder for new data, seed or effort."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("tools").setLevel(logging.INFO)
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    space = Workspace(data, work, seed, effort)
    if (
        not (bundle / MANIFEST).exists() and bundle.resolve() != shipped_folder().resolve()
    ):  # A new bundle starts as the shipped one, so that it is whole.
        shutil.copytree(shipped_folder(), bundle, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.md"))
        shutil.copytree(SHIPPED_WEIGHTS, bundle / "float", dirs_exist_ok=True)
    for name in RECIPES if "all" in names else names:
        recipe = RECIPES[name]
        try:
            if not no_train:
                export.save_weights(recipe.train(space), recipe.weights(bundle))
            recipe.export(space, bundle)
            if name in MANIFESTS:
                calibrate(space, bundle, name)
        except FileNotFoundError as error:
            raise click.ClickException(f"{error}. docs/training.md lists what the data folder must hold.") from None


if __name__ == "__main__":
    build()
