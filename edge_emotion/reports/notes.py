"""The sentences that say what limits a report's figures."""

from collections.abc import Iterator, Sequence

from edge_emotion.reports import wording
from edge_emotion.reports.log_folder import LogTotals
from edge_emotion.reports.result import DeviceReport, Gap
from edge_emotion.reports.totals import Totals


def notes_on(devices: Sequence[DeviceReport], logs: Sequence[LogTotals], whole: Totals) -> Iterator[str]:
    if len(devices) == 1:
        yield from _gap_notes(devices[0].gaps)
    elif incomplete := sum(bool(device.gaps) for device in devices):
        yield (
            f"Devices with no data for part of this time: {incomplete:,} of {len(devices):,}. They were off, or their"
            " logs hold nothing, and whoever came then is not counted."
        )
    if whole.lost_events:
        yield f"Events that could not be logged, as on a full disk: {whole.lost_events:,}."
    yield from _privacy_notes(logs, whole)
    yield from _log_notes(logs, whole)


def _gap_notes(gaps: Sequence[Gap]) -> Iterator[str]:
    if gaps:
        longest = sorted(gaps, key=lambda gap: -gap.seconds)[: wording.NAMED_GAPS]
        named = "; ".join(wording.stretch(gap.start, gap.end) for gap in gaps if gap in longest)
        others = f"; and {len(gaps) - len(longest):,} more, none longer" if len(gaps) > len(longest) else ""
        yield (
            f"There is no data for {wording.duration(sum(gap.seconds for gap in gaps))}, in which the device was off"
            f" or its log holds nothing. Whoever came then is not counted: {named}{others}."
        )


def _privacy_notes(logs: Sequence[LogTotals], whole: Totals) -> Iterator[str]:
    if whole.aggregated:
        kept = (
            "For part of this time, the device kept only totals for stretches of time."
            if any(log.single_visits for log in logs)
            else "These are only totals for stretches of time, and tell nothing of single visits."
        )
        yield f"{kept} Each stretch counts once it has ended, and a typical stay over several is an estimate."
    if whole.held_back:
        yield (
            f"Stretches with too few visitors to tell without singling anyone out: {whole.held_back:,}."
            " If anyone came in them, they are left out of the count."
        )
    if expired := sum(log.visits_from_totals for log in logs):
        yield (
            f"Visits that are taken from hourly totals, as events of this time have expired: {expired:,}."
            " Their typical stay is an estimate, and of a quiet hour only the count was kept."
        )


def _log_notes(logs: Sequence[LogTotals], whole: Totals) -> Iterator[str]:
    if any(start < log.hours.until and end > log.hours.since for log in logs for start, end in log.hours.erased):
        yield "Part of this time was erased from the log."
    if any(log.demo_only for log in logs):
        yield "This log holds only the demo, so its visitors are synthetic."
    if any(log.demo_left_out for log in logs):
        yield "The demo was run on this log too. Its visitors and its running time are left out."
    if whole.rebuilt:
        yield (
            f"Visits from an older version's log: {whole.rebuilt:,}. It does not say who left happier,"
            " and it counts passers-by and voices with no face too."
        )
    if whole.voices_only:
        yield f"Voices with no face, left out because they may be visitors who were seen: {whole.voices_only:,}."
    if skipped := sum(log.hours.skipped_lines for log in logs):
        yield f"Lines of the log that were damaged or were no events, left out: {skipped:,}."
    if damaged := [name for log in logs for name in log.damaged_totals]:
        yield f"Hourly totals that are damaged or are of a later release, left out: {', '.join(damaged)}."
