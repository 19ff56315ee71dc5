"""Stretches of time, each as its first and its last Unix time."""

from collections.abc import Iterable, Sequence

Stretch = tuple[float, float]

SLACK_SECONDS = 2.0
"""A line is logged a little after its event, so times that differ by no more than this are taken to be the same."""


def joined(stretches: Iterable[Stretch]) -> list[Stretch]:
    """In order, with those that touch or overlap made one."""
    result: list[Stretch] = []
    for start, end in sorted(stretches):
        if result and start <= result[-1][1] + SLACK_SECONDS:
            result[-1] = (result[-1][0], max(result[-1][1], end))
        else:
            result.append((start, end))
    return result


def uncovered(stretches: Iterable[Stretch], since: float, until: float) -> list[Stretch]:
    """The parts of a range that none of the stretches covers."""
    gaps = []
    for start, end in [*joined(stretches), (until, until)]:
        if min(start, until) > since + SLACK_SECONDS:
            gaps.append((since, min(start, until)))
        since = max(since, end)
    return gaps


def without(stretches: Iterable[Stretch], removed: Sequence[Stretch]) -> list[Stretch]:
    """What is left of the stretches once some have been cut out."""
    return [part for start, end in stretches for part in uncovered(removed, start, end)]
