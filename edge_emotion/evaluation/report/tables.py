"""An evaluation as tables of text, for the terminal and for the report."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from edge_emotion.evaluation.degradation.kinds import KINDS
from edge_emotion.evaluation.metrics import HEADLINE

NAMES = dict(zip(HEADLINE, ("accuracy", "mean recall", "macro F1", "weighted F1", "coverage"), strict=True))
Figures = Mapping[str, Any]


@dataclass(frozen=True)
class Sheet:
    """One titled table, which the terminal and the page both show."""

    title: str
    header: list[str]
    rows: list[list[str]]
    caption: str = ""


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def spanned(figures: Figures, name: str) -> str:
    low, high = figures["intervals"][name]
    return f"{percent(figures[name])} ({100 * low:.0f}-{100 * high:.0f})"


def channels(result: Figures) -> dict[str, Figures]:
    """The figures to show for each channel. With only one channel, those are the whole result."""
    parts = result["channels"]
    return dict(parts) if len(parts) == 1 else {**parts, "fused": result}


def overview(result: Figures) -> Sheet:
    parts = channels(result)
    spans = result["intervals"]
    rows = [
        ["rows", *(f"{each['n']:,}" for each in parts.values())],
        *([title, *(spanned(each, name) for each in parts.values())] for name, title in NAMES.items()),
        ["accuracy when labelled", *(percent(each["war_when_labelled"]) for each in parts.values())],
        ["calibration error", *(percent(each["calibration_error"]) for each in parts.values())],
    ]
    caption = f"In percent, with 95% intervals over {spans['units']:,} {spans['by']}s. An abstention counts as wrong."
    if reasons := ", ".join(f"{why.replace('_', ' ')} {count:,}" for why, count in result["abstentions"].items()):
        caption += f" Abstentions: {reasons}."
    return Sheet("Scores", ["", *parts], rows, caption)


def confusion(figures: Figures) -> Sheet:
    matrix = figures["confusion"]
    labels = figures["labels"]
    rows = [
        [true, *(str(count or ".") for count in row.values()), percent(labels[true]["recall"])]
        for true, row in matrix.items()
    ]
    return Sheet("Confusion", ["true \\ given", *next(iter(matrix.values())), "recall"], rows)


def by_label(figures: Figures) -> Sheet:
    rows = [
        [label, f"{each['n']:,}", *(percent(each[name]) for name in ("recall", "precision", "f1"))]
        for label, each in figures["labels"].items()
    ]
    return Sheet("By label", ["label", "rows", "recall", "precision", "F1"], rows)


def coverage(figures: Figures) -> Sheet:
    points = [
        each for each in figures["coverage_curve"] if each["min_confidence"] in (0, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9)
    ]
    rows = [[name, *(percent(each[name]) for each in points)] for name in ("coverage", "accuracy")]
    return Sheet(
        "Accuracy against coverage", ["lowest top score", *(f"{each['min_confidence']:g}" for each in points)], rows
    )


def groups(column: str, divided: Figures) -> Sheet:
    rows = [
        [name or "(blank)", f"{each['n']:,}", spanned(each, "war"), spanned(each, "uar"), percent(each["coverage"])]
        for name, each in divided["values"].items()
    ]
    caption = ""
    if gap := divided["gap"]:
        rows.append(["widest gap", "", *(percent(gap[name]) for name in ("war", "uar", "coverage"))])
        if gap["shared_labels"] and abs(gap["uar_shared"] - gap["uar"]) > 1e-4:
            shared = ", ".join(gap["shared_labels"])
            spread = percent(gap["uar_shared"])
            caption = f"Over the labels that every group has ({shared}), the gap in mean recall is {spread}."
    return Sheet(f"By {column}", [column, "rows", "accuracy", "mean recall", "coverage"], rows, caption)


def live(result: Figures) -> Sheet:
    figures = result["live"]
    worse = result.get("degradation")
    sides = {"clean": worse["clean_live"], "degraded": figures} if worse else {"stream": figures}

    def decimal(number: float | None) -> str:
        return "-" if number is None else f"{number:.1f}"

    measures: list[tuple[str, str, Callable[[Any], str]]] = [
        ("mean recall by time, %", "recall_by_time", percent),
        ("rows that ever show the right label, %", "ever_right", percent),
        ("seconds until the right emotion shows, median", "seconds_to_right_label", decimal),
        ("changes of label a minute", "changes_per_minute", decimal),
        ("neutral rows shown as neutral, % of the time", "calm_shown_neutral", percent),
        ("neutral rows shown as negative, % of the time", "calm_shown_negative", percent),
        ("false upsets an hour", "false_upsets_per_hour", decimal),
        ("people who are not there", "people_not_there", str),
    ]
    rows = [[title, *(written(side[name]) for side in sides.values())] for title, name, written in measures]
    caption = f"Over {figures['minutes']:.1f} minutes of people and {figures['empty_minutes']:.1f} of nobody."
    return Sheet("Live", ["", *sides], rows, f"{caption} In the other tables, an answer is the label shown longest.")


def comparisons(result: Figures) -> Iterator[Sheet]:
    if "live" in result:
        yield live(result)
    if tasks := result.get("tasks"):
        rows = [
            [
                name,
                f"{task['n']:,}",
                *(percent(task[key]) for key in ("recognition", "question_f1", "uar", "weighted_f1")),
            ]
            for name, task in tasks.items()
        ]
        caption = "Recognition is the share of a question's true labels that were named."
        yield Sheet("By task", ["task", "questions", "recognition", "F1", "mean recall", "weighted F1"], rows, caption)
    if worse := result.get("degradation"):
        sides = (("clean", worse["clean"]), ("degraded", result), ("loss", worse["loss"]))
        rows = [[name, *(percent(figures[key]) for key in HEADLINE)] for name, figures in sides]
        kinds = "; ".join(f"{kind}: {strength:g} {KINDS[kind].unit}" for kind, strength in worse["kinds"].items())
        yield Sheet(
            "Degraded", ["", *NAMES.values()], rows, f"Artificial. {kinds}. All other figures are the degraded ones."
        )


def adapted(channel: str, figures: Figures) -> Sheet:
    sides = {"before": figures["before"], "after": figures["after"]}
    names = {**NAMES, "calibration_error": "calibration error"}
    rows = [
        [
            title,
            *(percent(side[name]) for side in sides.values()),
            f"{100 * (sides['after'][name] - sides['before'][name]):+.1f}",
        ]
        for name, title in names.items()
    ]
    caption = f"In percent, on {figures['before']['n']:,} clips, cross-validated by {figures['folds_by']}."
    return Sheet(
        f"{channel.capitalize()}: {'adapted' if figures['accepted'] else 'refused'}",
        ["", *sides, "change"],
        rows,
        caption,
    )
