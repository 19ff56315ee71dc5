"""What `adapt` gains on one voice corpus. It means most on one that the model was not trained on.

python -m tools.scoring.adaptation aesdd

The clips to adapt on come from half of the split's speakers, and the other half is scored.
"""

import random
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from edge_emotion.evaluation.adapt.adapting import adapt_to
from edge_emotion.evaluation.corpora.corpus import Corpus, Selection, read_corpus
from edge_emotion.evaluation.evaluating import evaluate_corpus
from edge_emotion.events import LABELS
from edge_emotion.runtime.adaptation import Adaptation
from edge_emotion.settings import Settings
from tools.common.options import bundle_option, data_option

FIGURES = ("war", "uar", "calibration_error")


def drawn(corpus: Corpus, clips: int, seed: int) -> Corpus:
    rows = random.Random(seed).sample(corpus.rows, len(corpus.rows))
    return replace(corpus, rows=[row for label in LABELS for row in [r for r in rows if label in r.truth][:clips]])


def scored(corpus: Corpus, settings: Settings, adaptation: Adaptation | None = None) -> list[float]:
    """Through the stored file, as a user would load it."""
    with tempfile.NamedTemporaryFile("w") as file:
        if adaptation:
            print(adaptation.to_json(), file=file, flush=True)
        result, _ = evaluate_corpus(corpus, replace(settings, adaptation=file.name if adaptation else None))
    return [100 * result[name] for name in FIGURES]


def gains(data: Path, bundle: Path, name: str, split: str, clips: int, seeds: int) -> Iterator[tuple[str, list[float]]]:
    """A refused adaptation counts with the scores of none."""
    settings = Settings(models=str(bundle))
    corpus = read_corpus([data / "voices/emotion.csv", data / "speech/emotion.csv"], Selection(split, {"corpus": name}))
    known = sorted({row.columns["speaker"] for row in corpus.rows})[::2]
    site = replace(corpus, rows=[row for row in corpus.rows if row.columns["speaker"] in known])
    unseen = replace(corpus, rows=[row for row in corpus.rows if row.columns["speaker"] not in known])
    before = scored(unseen, settings)
    yield "before", before
    after = []
    for seed in range(seeds):
        adaptation, _ = adapt_to(drawn(site, clips, seed), settings)
        after.append(scored(unseen, settings, adaptation) if adaptation else before)
        yield f"seed {seed}{'' if adaptation else ', refused'}", after[-1]
    yield "after, mean", np.mean(after, 0).tolist()
    yield "change", (np.mean(after, 0) - before).tolist()


@click.command(help=__doc__)
@click.argument("corpus")
@click.option("--split", default="test", show_default=True)
@click.option("--clips", default=10, show_default=True, help="Clips of each label to adapt on.")
@click.option("--seeds", default=5, show_default=True)
@data_option
@bundle_option
def main(corpus: str, split: str, clips: int, seeds: int, data: Path, bundle: Path) -> None:
    click.echo(f"{corpus:<18}{''.join(f'{name:>18}' for name in FIGURES)}")
    for name, figures in gains(data, bundle, corpus, split, clips, seeds):
        click.echo(f"{name:<18}{''.join(f'{value:18.1f}' for value in figures)}")


if __name__ == "__main__":
    main()
