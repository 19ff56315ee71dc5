"""From a corpus to its evaluation."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from edge_emotion.errors import SettingsError
from edge_emotion.evaluation import scoring
from edge_emotion.evaluation.corpora.corpus import Corpus
from edge_emotion.evaluation.degradation.backgrounds import Backgrounds
from edge_emotion.evaluation.live import live_figures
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
    place: str | None = None,
    live: bool = False,
) -> tuple[dict[str, Any], list[Outcome]]:
    """The object that `evaluate` prints, and each row's outcome. With `degrade`, the rows are read clean too.

    `place` is the recording for that kind of degradation. `live` scores the stream in place of the summary.
    """
    notes.require_rows(corpus)
    scoring.check_groups(corpus.rows, by)
    if live and (cropped or any(row.choices for row in corpus.rows)):
        raise SettingsError("--live scores the seven labels that a stream shows. It takes no face crops or questions.")
    bundle = Bundle.of(settings)
    backgrounds = Backgrounds(degrade or {}, place, corpus.rows, seed)
    passes = [None, degrade] if degrade else [None]
    runs: list[list[Outcome]] = []
    told = (lambda share: progress((len(runs) + share) / len(passes))) if progress else None
    for strengths in passes:
        runner = Runner(settings, cropped, strengths, seed, bundle, backgrounds, live)
        runs.append(runner.run(corpus.rows, told))
        notes.require_rows(corpus, runs[-1])
    outcomes = runs[-1]
    empty = Runner(settings, bundle=bundle, live=True).run(corpus.empty) if corpus.empty else []
    result = {
        "schema": SCHEMA,
        "type": "evaluation",
        **scoring.score(outcomes, by),
        **scoring.accounts(corpus, [*outcomes, *empty]),
    }
    if live:
        result["live"] = _live_figures(outcomes, empty)
    if degrade:
        result["degradation"] = scoring.degradation(degrade, seed, *runs)
        if live:
            result["degradation"]["clean_live"] = _live_figures(runs[0], empty)
    result["notes"] = [
        *notes.mixed_splits(corpus.rows),
        *notes.left_out(corpus),
        *notes.unreadable([*outcomes, *empty]),
        *notes.cautions(result, outcomes, cropped),
    ]
    return scoring.rounded(result), outcomes


def _live_figures(outcomes: Sequence[Outcome], empty: Sequence[Outcome]) -> dict[str, Any]:
    labelled = [(each.row.truth[0], each.live) for each in outcomes if each.live]
    return live_figures(labelled, [each.live for each in empty if each.live])
