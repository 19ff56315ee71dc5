"""`edge-emotion adapt`"""

import shlex
from pathlib import Path
from typing import Any

import click

from edge_emotion.cli.corpus_options import corpus_options, corpus_settings, print_notes, progress_bar, selection_from
from edge_emotion.cli.locking import lock_command
from edge_emotion.cli.options import overwrite_option, setting_options
from edge_emotion.errors import EdgeEmotionError
from edge_emotion.outputs.events import warn
from edge_emotion.outputs.jsonl import write_line


@click.command()
@corpus_options("Take only this split. By default, all but test.")
@click.option("-o", "--output", metavar="FILE", default="adaptation.json", show_default=True, help="Where to save it.")
@overwrite_option
@setting_options(
    *("format", "backend", "threads", "models", "min_confidence", "profile", "privacy", "strict"),
    *("rotate", "aspect", "mask"),
)
def adapt(
    manifests: tuple[Path, ...], cropped: bool, output: str, overwrite: bool, config: str | None, **flags: Any
) -> None:
    """Fit the face and voice models to a site's own labelled clips.

    MANIFEST is as for `evaluate`. Ten clips of each label, from several people, are a good start. It shows
    cross-validated scores before and after, and saves nothing if they are worse. The file holds no media.

    \b
    edge-emotion adapt clips.csv --output lobby.json
    edge-emotion stream --adaptation lobby.json
    """
    from edge_emotion.evaluation.adapt.adapting import adapt_to, usable
    from edge_emotion.evaluation.corpora.corpus import read_corpus
    from edge_emotion.evaluation.report import tables, terminal
    from edge_emotion.outputs import kinds
    from edge_emotion.outputs.saving import PendingFile

    selection = selection_from(flags)
    settings = corpus_settings(config, flags)
    with PendingFile(output, kinds.ADAPTATION, [*manifests, config], overwrite) as file:
        warn(lock_command(settings, devices=False))
        corpus, set_aside = usable(read_corpus(manifests, selection), bool(selection.split))
        with progress_bar(len(corpus.rows)) as progress:
            adaptation, result = adapt_to(corpus, settings, cropped, progress)
        if adaptation:
            file.save(adaptation.to_json())
    result |= {"path": output if adaptation else None, "notes": set_aside + result["notes"]}
    if settings.format == "pretty":
        terminal.show(tables.adapted(*each) for each in result["channels"].items())
    else:
        write_line(result)
    print_notes(result["notes"])
    if not adaptation:
        raise EdgeEmotionError(
            "The adaptation is refused, and nothing was saved. Go on without one, or label more clips."
        )
    print_notes([f"Saved. Load it with: --adaptation {shlex.quote(output)}"])
