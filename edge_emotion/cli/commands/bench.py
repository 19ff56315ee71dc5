"""`edge-emotion bench`"""

from dataclasses import replace
from itertools import product
from typing import Any

import click

from edge_emotion.cli.options import setting_options, settings_from
from edge_emotion.outputs.jsonl import write_line

STAGES = ("detect", "follow", "expression", "voice", "frame")
LEGEND = """\
Each stage has the milliseconds for one run, as median/99th percentile, or - if it did not run.
follow and expression are for one face. voice is the gate, and now and then the voice model too.
frame is all the work for one frame; most frames run few stages, or none.
core is the share of one core, and MB is the peak memory. Scenes with a face have speech."""


@click.command()
@click.option("--faces", type=click.IntRange(0, 8), multiple=True, default=(0, 1, 4, 8), help="May be repeated.")
@click.option("--size", "sizes", type=click.Choice(["480p", "1080p"]), multiple=True, default=("480p", "1080p"))
@setting_options("duration", "format", "backend", "threads", "models", "profile", "explain")
def bench(faces: tuple[int, ...], sizes: tuple[str, ...], config: str | None, **flags: Any) -> None:
    """Time each stage on synthetic scenes, on every installed back end or on one. Run it on an idle machine.

    Each case is 9 s of source time, or --duration. With the back end `auto`, all are timed, and its pick is named.

    \b
    edge-emotion bench
    edge-emotion bench --backend onnxruntime --faces 1 --size 480p --profile eco
    """
    from edge_emotion.diagnosis.bench import NO_SPEECH, bench_case
    from edge_emotion.diagnosis.models import check_auto, installed_backends
    from edge_emotion.diagnosis.sample import has_pyav

    seconds, settings = flags["duration"] or 9.0, settings_from(config, flags)
    if not has_pyav():
        click.echo(NO_SPEECH, err=True)
    backends = [settings.backend]
    if settings.backend == "auto":
        backends = [name for name, missing in installed_backends().items() if not missing] or backends
    for number, (backend, size, count) in enumerate(product(backends, sizes, faces)):
        case = bench_case(replace(settings, backend=backend), size, count, seconds)
        if settings.format == "jsonl":
            write_line(case)
            continue
        if number == 0:
            click.echo(f"{LEGEND}\nThe profile is {settings.profile}.\n")
            click.echo(_row("back end", "size", "faces", STAGES, "core", "MB"))
        times = [case["stages"].get(stage) for stage in STAGES]
        cells = [f"{each['median_ms']:.2f}/{each['p99_ms']:.2f}" if each else "-" for each in times]
        found = f"{count}" if case["faces_found"] == count else f"{case['faces_found']}/{count}"
        click.echo(_row(backend, size, found, cells, f"{case['cpu_share']:.1%}", f"{case['memory_mb'] or 0:.0f}"))
    if settings.backend == "auto" and settings.format != "jsonl":
        click.echo(f"\nauto: {check_auto(settings).message}")


def _row(backend: str, size: str, faces: str, cells: Any, share: str, memory: str) -> str:
    return f"{backend:<12}{size:<6}{faces:>5}{''.join(f'{cell:>12}' for cell in cells)}{share:>7}{memory:>5}"
