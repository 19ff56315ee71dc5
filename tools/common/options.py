"""Flags that the tools share."""

from pathlib import Path

import click

from tools.common.workspace import Workspace

data_option = click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    envvar="EDGE_EMOTION_DATA",
    required=True,
    help="The folder with the manifests. By default, $EDGE_EMOTION_DATA.",
)
bundle_option = click.option(
    "--bundle",
    type=click.Path(file_okay=False, path_type=Path),
    default="models",
    show_default=True,
    help="The models.",
)
work_option = click.option(
    "--work",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=Workspace.work,
    show_default=True,
    help="The folder for caches and checkpoints.",
)
