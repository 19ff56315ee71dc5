"""`edge-emotion models`"""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.events import SCHEMA
from edge_emotion.outputs.escaping import printable
from edge_emotion.outputs.jsonl import write_line


@click.group(invoke_without_command=True)
@setting_options("format", "models", "store")
@click.pass_context
def models(context: click.Context, /, config: str | None, **flags: Any) -> None:
    """Show the model bundle and the pulled models, and verify their checksums.

    \b
    edge-emotion models
    edge-emotion models pull
    """
    if context.invoked_subcommand:
        return
    from edge_emotion.diagnosis.models import describe_bundle
    from edge_emotion.diagnosis.pulled import describe_pulled

    settings = settings_from(config, flags)
    bundle = {**describe_bundle(settings.models), "pulled": describe_pulled(settings.store)}
    if settings.format == "jsonl":
        write_line(bundle)
    else:
        click.echo("\n".join(map(printable, _lines(bundle))))
    errors = [file["error"] for model in bundle["models"] for file in model["files"].values() if file["error"]]
    errors += [model["error"] for model in bundle["pulled"] if model["error"]]
    for error in errors:
        click.echo(f"Error: {printable(error)}", err=True)
    sys.exit(1 if errors else 0)


@models.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option(
    "--from",
    "source",
    metavar="FOLDER",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Use no network: take the hub's files, or a model that was pulled elsewhere, from this folder.",
)
@click.option("--system", is_flag=True, help="Keep it where the system's service reads it. Needs root.")
@setting_options("format", "store")
@click.pass_context
def pull(context: click.Context, /, names: tuple[str, ...], source: Path | None, system: bool, **flags: Any) -> None:
    """Fetch models that are too large to ship.

    The names are words (the transcriber, and the default) and speech. Nothing else ever downloads.
    If it is interrupted, run it again.

    \b
    edge-emotion models pull
    edge-emotion models pull words speech
    edge-emotion models pull --from /media/stick/models
    """
    from edge_emotion.runtime.pulled import pulling
    from edge_emotion.runtime.pulled.catalogue import pullable
    from edge_emotion.runtime.pulled.store import SYSTEM_STORE, stores

    before = context.parent.params if context.parent else {}
    flags = {name: value or before.get(name) for name, value in flags.items()}
    if system and flags["store"]:
        raise click.UsageError("--system and --store cannot be used together. Choose one.")
    settings = settings_from(flags.pop("config"), flags)
    store = SYSTEM_STORE if system else stores(settings.store)[0]
    for model in [pullable(name) for name in dict.fromkeys(names or ["words"])]:
        new, folder = pulling.pull(model, store, source, partial(click.echo, err=True)), store / model.name
        if settings.format == "jsonl":
            write_line({"schema": SCHEMA, "type": "pulled", "name": model.name, "folder": str(folder), "new": new})
        else:
            click.echo(printable(f"{model.name} is {'now' if new else 'already'} in {folder}: {model.title}."))


def _lines(bundle: dict[str, Any]) -> list[str]:
    lines = [f"{bundle['folder']}, format {bundle['format']}", f"labels: {' '.join(bundle['labels'])}"]
    for model in bundle["models"]:
        shape = "x".join(str(side or "N") for side in model["input_shape"])
        lines += ["", f"{model['name']}: {shape} to {', '.join(model['outputs'])}"]
        for file in model["files"].values():
            state = "DAMAGED" if file["error"] else f"{file['bytes'] / 1e3:4.0f} kB  sha256 {file['sha256'][:12]}"
            lines.append(f"  {file['path']:<24}{state}")
    lines += ["", "The model card, with the weights' terms, is README.md in that folder."]
    for model in bundle["pulled"]:
        state = f"{model['bytes'] / 1e6:.0f} MB in {model['folder']}" if model["bytes"] else "DAMAGED"
        absent = f"not pulled: edge-emotion models pull {model['name']}"
        lines += ["", f"{model['name']}: {model['title']}", f"  {state if model['folder'] else absent}"]
    return lines
