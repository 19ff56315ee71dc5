"""python -m tools.build: teacher, student, INT8 export and calibration, in one command."""

import logging
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import click
import torch
from click.core import ParameterSource

from edge_emotion.errors import InputError
from edge_emotion.migrations.adaptations import PREVIOUS
from edge_emotion.runtime.bundle import MANIFEST, shipped_folder
from tools.calibration import CALIBRATIONS, calibrate
from tools.common import export
from tools.common.options import bundle_option, data_option, work_option
from tools.common.workspace import Workspace
from tools.provenance import current_commit, provenance
from tools.recipes import RECIPES, SHIPPED_WEIGHTS
from tools.text import export as text_export
from tools.text import student as text
from tools.text.examples import Example
from tools.text.own import ROLES, read_own

NAMES = (*RECIPES, "text")


@click.command()
@click.argument("names", nargs=-1, required=True, type=click.Choice([*NAMES, "all"]))
@data_option
@work_option
@bundle_option
@click.option("--seed", default=0, show_default=True)
@click.option(
    "--effort",
    default=1.0,
    type=click.FloatRange(0, min_open=True),
    show_default=True,
    help="A factor on the number of training steps. Below 1, it is a trial.",
)
@click.option("--threads", default=1, show_default=True)
@click.option("--no-train", is_flag=True, help="Export and calibrate the float weights that are kept for the bundle.")
@click.option(
    "--tune", is_flag=True, help="Start the gate and the expression, voice and text models from the bundle's."
)
@click.option("--leave-out", default="", metavar="CORPUS", help="Keep this voice corpus out of training.")
@click.option("--multilingual", is_flag=True, help="Make the text model the larger one, for seven languages.")
@click.option("--synthetic", is_flag=True, help="Also teach the text model utterances that a language model writes.")
@click.option("--own", multiple=True, type=click.Path(exists=True, dir_okay=False), help="Your own labelled texts.")
@click.option("--field", multiple=True, metavar="ROLE=NAME", help=f"Their field for one of: {', '.join(ROLES)}.")
def build(
    names: tuple[str, ...],
    data: Path,
    work: Path,
    bundle: Path,
    seed: int,
    effort: float,
    threads: int,
    no_train: bool,
    tune: bool,
    leave_out: str,
    multilingual: bool,
    synthetic: bool,
    own: tuple[str, ...],
    field: tuple[str, ...],
) -> None:
    """Rebuild these models. Run it again to resume; use a new --work folder for new data or a new seed."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("tools").setLevel(logging.INFO)
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    commit = current_commit()  # Asked now, as the build changes the checkout's models.
    examples = _own_examples(own, field)
    if effort != 1:  # A full run must not resume from a trial's checkpoints.
        work /= f"effort-{effort:g}"
    space = Workspace(data, work / leave_out, seed, effort, leave_out)
    if bundle.resolve() == shipped_folder().resolve():
        if multilingual or leave_out or effort < 1:
            raise click.UsageError("That is not a model to ship. Name a folder for it with --bundle.")
    elif not (bundle / MANIFEST).exists():  # A new bundle starts as the shipped one, so that it is whole.
        shutil.copytree(shipped_folder(), bundle, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.md", PREVIOUS))
        shutil.copytree(SHIPPED_WEIGHTS, bundle / "float", dirs_exist_ok=True)
    start = _text_start(space, bundle) if tune and {"text", "all"} & set(names) else None
    if tune:  # A copy, since the bundle's weights are replaced while later recipes still need the old ones.
        space = replace(space, start=space.work / "start")
        if not (space.work / "start").exists():
            shutil.copytree(RECIPES["gate"].weights(bundle).parent, space.work / "start")
    try:
        for name in NAMES if "all" in names else names:
            if name in RECIPES:
                _build_network(space, name, bundle, no_train)
            elif no_train:
                click.echo(f"No float weights are kept for the {name} model, so it stays as it is.", err=True)
            else:
                text_export.export(space, bundle, *text.train(space, examples, multilingual, synthetic, start))
            if not no_train:
                export.write_entry(bundle, name, provenance=provenance(space, name, commit, _command()))
    except FileNotFoundError as error:
        raise click.ClickException(f"{error}. docs/training.md lists what the data folder must hold.") from None


def _command() -> str:
    """The command that is running, without the folders, which mean nothing on another machine."""
    context = click.get_current_context()
    words = ["python", "-m", "tools.build", *context.params["names"]]
    for option in context.command.params:
        given = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if given and isinstance(option, click.Option) and option.name not in ("data", "work", "bundle"):
            value = context.params[str(option.name)]
            for each in value if option.multiple else [value]:
                words += [option.opts[0]] if option.is_flag else [option.opts[0], Path(str(each)).name]
    return shlex.join(words)


def _text_start(space: Workspace, bundle: Path) -> Path:
    """A copy of the bundle, so that a resumed run starts from the same text model."""
    copy = space.work / "text-start"
    if not copy.exists():
        shutil.copytree(bundle, copy)
    return copy


def _own_examples(files: tuple[str, ...], named: tuple[str, ...]) -> list[Example]:
    fields = dict(each.partition("=")[::2] for each in named)
    if not set(fields) <= set(ROLES) or "" in fields.values():
        raise click.UsageError(f"--field takes ROLE=NAME, where ROLE is one of: {', '.join(ROLES)}.")
    try:
        return [example for file in files for example in read_own(Path(file), fields)]
    except InputError as error:
        raise click.ClickException(str(error)) from None


def _build_network(space: Workspace, name: str, bundle: Path, no_train: bool) -> None:
    recipe = RECIPES[name]
    if not no_train:
        # With this file, a machine that has no GPU can finish what another has trained.
        trained = space.work / f"{name}.safetensors"
        if not trained.exists():
            export.save_weights(recipe.train(space), trained)
        shutil.copyfile(trained, recipe.weights(bundle))
    recipe.export(space, bundle)
    if name in CALIBRATIONS:
        calibrate(space, bundle, name)


if __name__ == "__main__":
    build()
