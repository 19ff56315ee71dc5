"""`edge-emotion models`"""

import sys
from typing import Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.outputs.jsonl import write_line
from edge_emotion.outputs.text import printable


@click.command()
@setting_options("format", "models")
def models(config: str | None, **flags: Any) -> None:
    """Show the model bundle, and verify its checksums.

    \b
    edge-emotion models
    """
    from edge_emotion.diagnosis.models import describe_bundle

    settings = settings_from(config, flags)
    bundle = describe_bundle(settings.models)
    if settings.format == "jsonl":
        write_line(bundle)
    else:
        click.echo("\n".join(map(printable, _lines(bundle))))
    errors = [file["error"] for model in bundle["models"] for file in model["files"].values() if file["error"]]
    for error in errors:
        click.echo(f"Error: {printable(error)}", err=True)
    sys.exit(1 if errors else 0)


def _lines(bundle: dict[str, Any]) -> list[str]:
    lines = [f"{bundle['folder']}, format {bundle['format']}", f"labels: {' '.join(bundle['labels'])}"]
    for model in bundle["models"]:
        lines += ["", f"{model['name']}: {'x'.join(map(str, model['input_shape']))} to {', '.join(model['outputs'])}"]
        for file in model["files"].values():
            state = "DAMAGED" if file["error"] else f"{file['bytes'] / 1e3:4.0f} kB  sha256 {file['sha256'][:12]}"
            lines.append(f"  {file['path']:<24}{state}")
    return [*lines, "", "The model card, with the weights' terms, is README.md in that folder."]
