"""An evaluation as one page that holds no media. This chooses what it shows, and `page.html` arranges it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from edge_emotion import __version__
from edge_emotion.evaluation import scoring
from edge_emotion.evaluation.metrics import NO_LABEL, Judged
from edge_emotion.evaluation.report import tables
from edge_emotion.evaluation.report.tables import Figures
from edge_emotion.evaluation.running import Outcome
from edge_emotion.outputs.pages.charts import Chart, Interval, Point, interval_chart, line_chart
from edge_emotion.outputs.pages.rendering import render

MAX_LISTED = 100
"""Of the rows in one cell of a confusion matrix."""


class _Mistakes(NamedTuple):
    """The rows in one wrong cell of a confusion matrix."""

    title: str
    rows: list[str]
    size: int


def page(result: Figures, outcomes: Sequence[Outcome]) -> str:
    channels = tables.channels(result)
    counts = {"scored": result["n"], **result["left_out"]}
    return render(
        Path(__file__).with_suffix(".html"),
        title=", ".join(Path(name).name or name for name in result["manifests"]),
        about=_about(result),
        headlines=[
            (title, f"{result[name]:.1%}", "{:.1%} to {:.1%}".format(*result["intervals"][name]))
            for name, title in tables.NAMES.items()
        ],
        notes=result["notes"],
        sheets=[tables.overview(result), *tables.comparisons(result)],
        curves=_curves(channels) if result["coverage_curve"] else [],
        coverage=tables.coverage(list(channels.values())[-1]),
        confusions=[
            (name, figures, _mistakes(scoring.judged(outcomes, name)))
            for name, figures in channels.items()
            if result["confusion"]
        ],
        by_label=tables.by_label(result),
        groups=[(tables.groups(column, each), _group_chart(column, each)) for column, each in result["groups"].items()],
        row_counts=[(name.replace("_", " "), f"{count:,}") for name, count in counts.items()],
        lists=_lists(result),
    )


def _about(result: Figures) -> str:
    options = "".join(f"; {name.replace('_', ' ')}: {value}" for name, value in result["options"].items())
    kinds = ",".join(f"{kind}={value:g}" for kind, value in result.get("degradation", {}).get("kinds", {}).items())
    degraded = f"; degrade: {kinds}" if kinds else ""
    return f"edge-emotion {__version__}; {result['n']:,} rows{options}{degraded}."


def _curves(channels: dict[str, Figures]) -> list[tuple[str, Chart]]:
    trade = {
        name: [
            Point(each["coverage"], each["accuracy"], "scores from {min_confidence:g}: {accuracy:.1%}".format(**each))
            for each in figures["coverage_curve"]
        ]
        for name, figures in channels.items()
    }
    bins = {
        name: [
            Point(each["confidence"], each["accuracy"], f"{each['accuracy']:.1%} of {each['n']:,}")
            for each in figures["reliability"]
        ]
        for name, figures in channels.items()
    }
    about_trade = "Accuracy (up) by coverage (across). A higher --min-confidence labels fewer rows, with fewer errors."
    about_bins = "Accuracy (up) by top score (across). Below the dashed line, the scores promise more than they keep."
    return [
        ("Accuracy against coverage", line_chart(about_trade, trade)),
        ("Calibration", line_chart(about_bins, bins, diagonal=True)),
    ]


def _mistakes(judged: Judged) -> list[_Mistakes]:
    """The fullest cell comes first, and in each the mistake that the model was surest of."""
    cells = defaultdict(list)
    for row, verdict in sorted(judged, key=lambda pair: -(pair[1].confidence or 0.0)):
        if verdict.labels != row.truth:
            score = f" (score {verdict.confidence:.2f})" if verdict.labels and verdict.confidence else ""
            cells[row.truth[0], verdict.labels[0] if verdict.labels else NO_LABEL].append(row.name + score)
    mistakes = []
    for (truth, given), rows in sorted(cells.items(), key=lambda cell: (-len(cell[1]), cell[0])):
        more = [f"And {len(rows) - MAX_LISTED:,} more. --scores lists every row."] if len(rows) > MAX_LISTED else []
        mistakes.append(_Mistakes(f"{truth}, given {given}", rows[:MAX_LISTED] + more, len(rows)))
    return mistakes


def _group_chart(column: str, divided: Figures) -> Chart:
    intervals = [
        Interval(name or "(blank)", figures["uar"], *figures["intervals"]["uar"])
        for name, figures in divided["values"].items()
    ]
    return interval_chart(f"Mean recall by {column}, with its 95% interval.", intervals)


def _lists(result: Figures) -> dict[str, list[str]]:
    lists = {
        "Missing files": result["missing"],
        "Unreadable files": [f"{each['path']}: {each['message']}" for each in result["unreadable"]],
        "Labels that we cannot express": [f"{label}: {count:,}" for label, count in result["inexpressible"].items()],
        "How the labels were read": [f"{theirs} → {ours}" for theirs, ours in result["label_map"].items()],
    }
    for name, task in result.get("tasks", {}).items():
        lists[f"{name}: what answers each label"] = [f"{theirs} ← {ours}" for theirs, ours in task["mapping"].items()]
        lists[f"{name}: labels that we cannot express"] = task["inexpressible"]
    return lists
