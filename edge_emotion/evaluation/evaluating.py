"""From a corpus to its evaluation."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from edge_emotion.evaluation import scoring
from edge_emotion.evaluation.corpora.corpus import Corpus
from edge_emotion.evaluation.report import notes
from edge_emotion.evaluation.running import Outcome, Runner
from edge_emotion.events import SCHEMA
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings


def evaluate_corpus(
    corpus: Corpus,
    settings: Settings,
    cropped: bool = False,
    by: Sequence[str] = (),
    degrade: Mapping[str, float] | None = None,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> tuple[dict[str, Any], list[Outcome]]:
    """The object that `evaluate` prints, and each row's outcome. With `degrade`, the rows are read clean too."""
    notes.require_rows(corpus)
    scoring.check_groups(corpus.rows, by)
    bundle = Bundle.of(settings)
    passes = [None, degrade] if degrade else [None]
    runs: list[list[Outcome]] = []
    told = (lambda share: progress((len(runs) + share) / len(passes))) if progress else None
    for strengths in passes:
        runs.append(Runner(settings, cropped, strengths, seed, bundle).run(corpus.rows, told))
        notes.require_rows(corpus, runs[-1])
    outcomes = runs[-1]
    result = {
        "schema": SCHEMA,
        "type": "evaluation",
        **scoring.score(outcomes, by),
        **scoring.accounts(corpus, outcomes),
    }
    if degrade:
        result["degradation"] = scoring.degradation(degrade, seed, *runs)
    result["notes"] = [
        *notes.mixed_splits(corpus.rows),
        *notes.left_out(corpus),
        *notes.unreadable(outcomes),
        *notes.cautions(result, outcomes, cropped),
    ]
    return scoring.rounded(result), outcomes
