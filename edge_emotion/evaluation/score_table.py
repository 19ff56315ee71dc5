"""Each row's truth, answer and scores, as the table that `evaluate --scores` saves."""

from collections.abc import Iterator, Mapping, Sequence

from edge_emotion.channels import CHANNELS
from edge_emotion.evaluation.corpora.corpus import Corpus
from edge_emotion.evaluation.running import Outcome, Verdict
from edge_emotion.events import LABELS
from edge_emotion.outputs.cells import csv_text

JOINER = ";"
"""What stands between labels, where a question has several."""


def score_table(corpus: Corpus, outcomes: Sequence[Outcome]) -> str:
    """CSV with a line for each row that was scored or unreadable, and then for each that is missing."""
    everything = [*outcomes, *(Outcome(row, reason="missing") for row in corpus.missing)]
    channels = [name for name in CHANNELS if any(name in each.verdicts for each in outcomes)]
    scored = {label for each in outcomes for verdict in each.verdicts.values() for label in verdict.scores}
    labels = [label for label in LABELS if label in scored] + sorted(scored.difference(LABELS))
    lines = [dict(_results(each, channels, labels)) for each in everything]

    ours = list(lines[0])
    theirs = dict.fromkeys(name for each in everything for name in each.row.columns)
    theirs_renamed = [f"corpus_{name.replace(' ', '_')}" for name in theirs]
    rows = (
        [*line.values(), *(each.row.columns.get(name) for name in theirs)]
        for line, each in zip(lines, everything, strict=True)
    )
    return csv_text([ours + theirs_renamed, *rows])


def _results(outcome: Outcome, channels: Sequence[str], labels: Sequence[str]) -> Iterator[tuple[str, object]]:
    """Yield the name and value of each column. The truth and the answer are both in the product's spelling."""
    row = outcome.row
    fused = outcome.verdicts.get("fused", Verdict())
    yield "name", row.name
    yield "truth", JOINER.join(sorted(row.truth))
    yield "answer", JOINER.join(sorted(fused.labels))
    yield "correct", set(fused.labels) == set(row.truth) if outcome.verdicts else None
    yield "reason", "unreadable" if outcome.error else outcome.reason
    yield "confidence", None if fused.confidence is None else round(fused.confidence, 6)
    yield from _scores("score", fused.scores, labels)
    for channel in channels:
        verdict = outcome.verdicts.get(channel, Verdict())
        yield f"{channel}_answer", JOINER.join(sorted(verdict.labels))
        yield from _scores(f"{channel}_score", verdict.scores, labels)


def _scores(prefix: str, scores: Mapping[str, float], labels: Sequence[str]) -> Iterator[tuple[str, object]]:
    for label in labels:
        yield f"{prefix}_{label.replace(' ', '_')}", round(scores[label], 6) if label in scores else None
