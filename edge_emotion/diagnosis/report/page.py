"""The report as Markdown. Every value stands in a code block, so that none is taken for markup."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

from edge_emotion.diagnosis.checks import verdict_line
from edge_emotion.diagnosis.report import machine
from edge_emotion.diagnosis.report.scrubbing import scrubbed, shown_settings
from edge_emotion.events import Check
from edge_emotion.outputs.escaping import printable
from edge_emotion.settings import Settings

WIDTH = 110


def report_page(settings: Settings, checks: Sequence[Check], complete: bool = True) -> str:
    failed = ", ".join(check.name for check in checks if check.ok is False)
    outcome = f"These checks failed: {failed}." if failed else "No check failed."
    lines = [scrubbed(verdict_line(check), settings) for check in checks]
    parts = [
        "# edge-emotion doctor",
        outcome if complete else f"It was stopped before its end. {outcome}",
        "This page holds no picture, sound, password, network address or serial number. It does name the devices.",
        _section("Checks", (part for line in lines for part in _wrapped(line))),
        _section("Machine", _table(machine.describe_machine())),
        _section("Software", _table(machine.describe_software())),
        _section("Devices", _table(machine.describe_devices())),
        _section("Settings that differ from the defaults", _table(shown_settings(settings))),
    ]
    return "\n\n".join(parts) + "\n"


def _wrapped(line: str) -> list[str]:
    return textwrap.wrap(printable(line), WIDTH, subsequent_indent=" " * 8, break_on_hyphens=False)


def _table(facts: Mapping[str, str]) -> list[str]:
    width = max(map(len, facts), default=0)
    return [f"{name:<{width}}  {value}" for name, value in facts.items()]


def _section(title: str, lines: Iterable[str]) -> str:
    block = "\n".join(f"    {printable(line)}" for line in lines)
    return f"## {title}\n\n{block or 'None.'}"
