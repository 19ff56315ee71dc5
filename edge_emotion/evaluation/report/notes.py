"""What a reader must know to trust an evaluation, in sentences."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from edge_emotion.errors import InputError
from edge_emotion.evaluation.corpora.corpus import NOBODY, Corpus
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.corpora.vocabulary import split_name
from edge_emotion.evaluation.degradation.kinds import KINDS
from edge_emotion.evaluation.running import Outcome

LISTED = 20
FEW_SPEAKERS = 8
FEW_ROWS = 10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:LISTED]) + (f" and {len(names) - LISTED:,} more" if len(names) > LISTED else "")


def _tallied(counts: Mapping[str, int]) -> str:
    return _some([f"{name:.60} ({count:,})" for name, count in counts.items()])


def left_out(corpus: Corpus) -> Iterator[str]:
    if corpus.missing:
        names = _some([row.name for row in corpus.missing])
        yield f"Left out {counted(len(corpus.missing), 'row')} whose file or text is missing: {names}."
    if corpus.unlabelled:
        yield f"Left out {counted(corpus.unlabelled, 'row')} with no label."
    if corpus.inexpressible:
        yield (
            f"Left out {counted(sum(corpus.inexpressible.values()), 'row')} whose label is none of our seven:"
            f" {_tallied(corpus.inexpressible)}. --map THEIRS=OURS counts one as ours; see also --own-labels."
        )
    if NOBODY in map(str.casefold, corpus.inexpressible):
        yield f"Rows of {NOBODY} are scored only with --live."


def unreadable(outcomes: Sequence[Outcome]) -> Iterator[str]:
    failed = [each for each in outcomes if each.error]
    for each in failed[:LISTED]:
        yield f"Left out {each.row.name}, which cannot be read: {each.error}"
    if len(failed) > LISTED:
        yield f"Left out {counted(len(failed) - LISTED, 'more row')} that cannot be read."


def require_rows(corpus: Corpus, outcomes: Sequence[Outcome] | None = None) -> None:
    """Raise `InputError` if nothing is left to score. Call it before reading, and again with the outcomes."""
    if not corpus.rows or (outcomes is not None and all(each.error for each in outcomes)):
        where = (
            [f"{corpus.missing[0].missing} --root names the folder that paths start from."] if corpus.missing else []
        )
        lack = f"Rows of {NOBODY} need at least one row with a person. Add one." if corpus.empty else "No row is left."
        raise InputError(" ".join([lack, *left_out(corpus), *unreadable(outcomes or ()), *where]))


def mixed_splits(rows: Sequence[Row]) -> Iterator[str]:
    splits = Counter(split_name(row.columns.get("split", "")) or "none" for row in rows)
    if len(splits) > 1:
        yield f"All splits are scored together: {_tallied(splits)}. --split chooses one."


def cautions(result: Mapping[str, Any], outcomes: Sequence[Outcome], cropped: bool) -> Iterator[str]:
    spans = result["intervals"]
    n = result["n"]
    if spans["by"] == "row":
        yield "The intervals are by row, for want of two or more speakers. If people recur, they are too narrow."
    elif spans["units"] < FEW_SPEAKERS:
        yield f"With only {spans['units']} speakers, the intervals are rough, and likely too narrow."
    if rare := {label: each["n"] for label, each in result["labels"].items() if each["n"] < FEW_ROWS}:
        yield f"Mean recall and macro F1 rest on few rows of: {_tallied(rare)}."
    if others := sum(result["inexpressible"].values()):
        yield f"With the labels that are not ours counted as wrong, accuracy is {result['war'] * n / (n + others):.1%}."
    if not cropped and result["abstentions"].get("no_face", 0) > n / 10:
        yield "No face was found in many pictures. If they are already face crops, pass --cropped."
    if damaged := [each.row.name for each in outcomes if each.summary and each.summary.warning]:
        yield f"Scored {counted(len(damaged), 'damaged file')} from the part that could be read: {_some(damaged)}."
    if repeats := sum(
        count - 1
        for count in Counter(
            (each.row.path, each.row.audio, each.row.choices) for each in outcomes if each.row.path
        ).values()
    ):
        yield f"Scored {counted(repeats, 'row')} whose file another row names too."
    for kind in result.get("degradation", {}).get("kinds", ()):
        if KINDS[kind].channel not in result["channels"]:
            yield f"--degrade {kind} changed nothing: it acts on the {KINDS[kind].channel}, which no row has."
    for name, task in result.get("tasks", {}).items():
        if task["from_words_alone"]:
            yield f"{name}: answered {counted(task['from_words_alone'], 'question')} from the words alone."
        if task["inexpressible"]:
            yield f"{name}: we cannot express, and so always miss: {_some(task['inexpressible'])}."
        if "questioning" in task["inexpressible"]:
            yield f"{name}: intent is read from words; without them, every answer is neutral. Pass --words or --texts."
