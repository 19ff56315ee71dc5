"""An evaluation as one page that needs no other file, runs no script and holds no media."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from edge_emotion import __version__
from edge_emotion.evaluation.report import plots, tables
from edge_emotion.evaluation.report.plots import text
from edge_emotion.evaluation.report.tables import Figures, Sheet


def page(result: Figures) -> str:
    title = text(", ".join(Path(name).name or name for name in result["manifests"]))
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    body = "\n".join(_sections(result))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Evaluation: {title}</title><style>{style}</style></head>
<body><h1>Evaluation: {title}</h1>
{body}
</body></html>
"""


def _sections(result: Figures) -> Iterator[str]:
    options = "".join(f"; {name.replace('_', ' ')}: {value}" for name, value in result["options"].items())
    degraded = "".join(f"; {kind}: {value:g}" for kind, value in result.get("degradation", {}).get("kinds", {}).items())
    yield _soft(f"edge-emotion {__version__}; {result['n']:,} rows{options}{degraded}.")
    yield f'<div class="cards">{"".join(_card(result, name) for name in tables.NAMES)}</div>'
    yield _list(result["notes"])
    for sheet in (tables.overview(result), *tables.comparisons(result)):
        yield _section(sheet.title, _table(sheet))
    parts = tables.channels(result)
    if result["coverage_curve"]:
        yield _section("Confidence", _confidence(parts))
    if result["confusion"]:
        matrices = "".join(f"<div><h3>{name}</h3>{_matrix(each)}</div>" for name, each in parts.items())
        hint = "Each line is a true label, shaded by the share of it that was given each label, or none."
        yield _section("Confusion", f'{_soft(hint)}<div class="beside">{matrices}</div>')
    yield _section("By label", _table(tables.by_label(result)))
    for column, divided in result["groups"].items():
        sheet = tables.groups(column, divided)
        plot = plots.spans(f"Mean recall by {column}", divided["values"])
        yield _section(sheet.title, f"{_table(sheet)}{plot}")
    yield _section("Rows and labels", "".join(_accounts(result)))
    yield _soft("These figures are about expression, as this corpus labels it. They do not tell what anyone felt.")


def _section(title: str, content: str) -> str:
    return f"<h2>{text(title)}</h2>{content}"


def _soft(words: str) -> str:
    return f'<p class="soft">{text(words)}</p>' if words else ""


def _list(items: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{text(item)}</li>' for item in items)}</ul>"


def _card(result: Figures, name: str) -> str:
    low, high = result["intervals"][name]
    return f"<div>{tables.NAMES[name]}<b>{result[name]:.1%}</b><small>{low:.1%} to {high:.1%}</small></div>"


def _grid(header: Iterable[str], rows: Iterable[tuple[str, str]], style: str = "plain") -> str:
    """A row is its name, and its cells as HTML."""
    head = "".join(f'<th scope="col">{text(name)}</th>' for name in header)
    body = "".join(f'<tr><th scope="row">{text(name)}</th>{cells}</tr>' for name, cells in rows)
    return (
        f'<div class="scrolls"><table class="{style}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
    )


def _table(sheet: Sheet) -> str:
    rows = [(name, "".join(f"<td>{text(cell)}</td>" for cell in cells)) for name, *cells in sheet.rows]
    return _grid(sheet.header, rows) + _soft(sheet.caption)


def _matrix(figures: Figures) -> str:
    def cell(true: str, given: str, count: int) -> str:
        share = count / figures["labels"][true]["n"]
        style = "right" if given == true else "wrong"
        return f'<td class="{style}" style="--share:{share:.2f}">{count or ""}</td>'

    matrix = figures["confusion"]
    rows = [(true, "".join(cell(true, *each) for each in row.items())) for true, row in matrix.items()]
    return _grid(["", *next(iter(matrix.values()))], rows, "matrix")


def _confidence(parts: dict[str, Figures]) -> str:
    trade = {
        name: [
            (p["coverage"], p["accuracy"], f"top score from {p['min_confidence']:g}: {p['accuracy']:.1%}")
            for p in each["coverage_curve"]
        ]
        for name, each in parts.items()
    }
    bins = {
        name: [(p["confidence"], p["accuracy"], f"{p['accuracy']:.1%} of {p['n']:,}") for p in each["reliability"]]
        for name, each in parts.items()
    }
    return (
        f'<div class="beside"><div class="plot"><h3>Accuracy against coverage</h3>{plots.curves("coverage", trade)}'
        + _soft("A higher --min-confidence labels fewer rows, and should get more of them right.")
        + f'</div><div class="plot"><h3>Calibration</h3>{plots.curves("top score", bins, diagonal=True)}'
        + _soft("Below the dashed line, the scores promise more than they keep.")
        + f"</div></div>{_table(tables.coverage(list(parts.values())[-1]))}"
    )


def _accounts(result: Figures) -> Iterator[str]:
    counts = {"scored": result["n"], **result["left_out"]}
    yield _table(Sheet("", ["", "rows"], [[name.replace("_", " "), f"{count:,}"] for name, count in counts.items()]))
    lists = {
        "Missing files": result["missing"],
        "Unreadable files": [f"{each['path']}: {each['message']}" for each in result["unreadable"]],
        "Labels that we cannot express": [f"{label}: {count:,}" for label, count in result["inexpressible"].items()],
        "How the labels were read": [f"{theirs} → {ours}" for theirs, ours in result["label_map"].items()],
    }
    for name, task in result.get("tasks", {}).items():
        lists[f"{name}: what answers each label"] = [f"{theirs} ← {ours}" for theirs, ours in task["mapping"].items()]
        lists[f"{name}: labels that we cannot express"] = task["inexpressible"]
    for title, items in lists.items():
        if items:
            yield f"<details><summary>{text(title)} ({len(items):,})</summary>{_list(items)}</details>"
