"""`edge-emotion models`"""

import sys
import textwrap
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
    """Show the model bundle, the terms of its data and the pulled models, and verify their checksums.

    \b
    edge-emotion models
    edge-emotion models pull
    """
    if context.invoked_subcommand:
        return
    from edge_emotion.diagnosis.models import describe_bundle
    from edge_emotion.diagnosis.pulled import describe_pulled
    from edge_emotion.diagnosis.terms import describe_terms

    settings = settings_from(config, flags)
    bundle = {**describe_bundle(settings.models), "pulled": describe_pulled(settings.store)}
    origins, bundle["borrowed"] = describe_terms(settings.models)
    bundle["models"] = [{**model, **origins[model["name"]]} for model in bundle["models"]]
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

    Nothing else ever downloads. If it is interrupted, run it again. The names are:

    \b
    words        the transcriber, and the default
    words-base   a larger one, for --transcriber base
    words-small  the largest, for --transcriber small
    languages    German, Spanish, Portuguese, Russian, Hindi and Chinese
    speech       the voice that speaks replies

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
        new = pulling.pull(model, store, source, partial(click.echo, err=True))
        folder = store / model.name
        if settings.format == "jsonl":
            write_line({"schema": SCHEMA, "type": "pulled", "name": model.name, "folder": str(folder), "new": new})
        else:
            click.echo(printable(f"{model.name} is {'now' if new else 'already'} in {folder}: {model.title}."))


def _lines(bundle: dict[str, Any]) -> list[str]:
    from edge_emotion.runtime.bundle import shipped_folder

    lines = [f"{bundle['folder']}, format {bundle['format']}", f"labels: {' '.join(bundle['labels'])}"]
    for model in bundle["models"]:
        shape = "x".join(str(side or "N") for side in model["input_shape"])
        lines += ["", f"{model['name']}: {shape} to {', '.join(model['outputs'])}"]
        for file in model["files"].values():
            state = "DAMAGED" if file["error"] else f"{file['bytes'] / 1e3:4.0f} kB  sha256 {file['sha256'][:12]}"
            lines.append(f"  {file['path']:<24}{state}")
        lines += _terms(model)
    for name in bundle["borrowed"]:
        lines += [
            "",
            f"{name}: not in this bundle",
            "  The shipped model is used in its place. NOT FOR COMMERCIAL USE.",
        ]
    lines += ["", f"The shipped weights' own terms are in their model card, {shipped_folder() / 'README.md'}."]
    for model in bundle["pulled"]:
        state = f"{model['bytes'] / 1e6:.0f} MB in {model['folder']}" if model["bytes"] else "DAMAGED"
        absent = f"not pulled: edge-emotion models pull {model['name']}"
        lines += ["", f"{model['name']}: {model['title']}", f"  {state if model['folder'] else absent}"]
    return lines


def _terms(model: dict[str, Any]) -> list[str]:
    """How a model was made, its data sets by their terms, and what follows for commercial use."""
    lines = []
    if made := model["provenance"]:
        facts = [f"{key} {made[key]}" for key in ("commit", "seed", "effort") if key in made]
        lines.append(f"  Made with {', '.join(facts)}, from:" if facts else "  Made from:")
        by_terms: dict[str, list[str]] = {}
        for name, terms in made["data"].items():
            by_terms.setdefault(str(terms), []).append(name)
        for terms, names in by_terms.items():
            lines += textwrap.wrap(
                f"{', '.join(names)} ({terms})", 100, initial_indent=" " * 4, subsequent_indent=" " * 6
            )
    else:
        lines.append("  The manifest does not record its data.")
    if restricted := model["non_commercial_data"]:
        lines.append(f"  NOT FOR COMMERCIAL USE, by the terms of {len(restricted)} of these sets.")
    elif model["shipped"]:
        lines.append("  NOT FOR COMMERCIAL USE: these are the shipped weights.")
    elif made:
        lines.append("  None of these is marked non-commercial. Check their terms, and those of any data of your own.")
    return lines
