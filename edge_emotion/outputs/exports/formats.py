"""Writes tiers as the text of each format. The same results always give the same text."""

import mimetypes
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from edge_emotion.outputs.escaping import printable
from edge_emotion.outputs.exports.tiers import Span, Tier, Tiers

ELAN_ATTRIBUTES = {
    "AUTHOR": "edge-emotion",
    "DATE": "1970-01-01T00:00:00Z",  # The format needs a date. A real one would make each run's file differ.
    "FORMAT": "3.0",
    "VERSION": "3.0",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
ELAN_TYPE = "default-lt"


def elan(tiers: Tiers, path: str) -> str:
    """An ELAN annotation file (EAF 3.0) that is linked to the recording at `path`."""
    document = Element("ANNOTATION_DOCUMENT", ELAN_ATTRIBUTES)
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    media_type = mimetypes.guess_type(path)[0] or "video/*"
    SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=Path(path).resolve().as_uri(), MIME_TYPE=media_type)
    slots = SubElement(document, "TIME_ORDER")

    def slot(seconds: float) -> str:
        name = f"ts{len(slots) + 1}"
        SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(round(1000 * seconds)))
        return name

    numbers = count(1)
    for tier in tiers.all():
        element = SubElement(
            document, "TIER", LINGUISTIC_TYPE_REF=ELAN_TYPE, PARTICIPANT=tier.person, TIER_ID=tier.name
        )
        for span in tier.spans:
            annotation = SubElement(
                SubElement(element, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{next(numbers)}",
                TIME_SLOT_REF1=slot(span.start),
                TIME_SLOT_REF2=slot(span.end),
            )
            SubElement(annotation, "ANNOTATION_VALUE").text = printable(span.text)
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(next(numbers) - 1)
    SubElement(
        document, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID=ELAN_TYPE, TIME_ALIGNABLE="true"
    )
    ElementTree.indent(document)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(document, "unicode")}\n'


def textgrid(tiers: Tiers, path: str) -> str:
    """A Praat TextGrid in the long text format."""
    end = max(tiers.seconds, 0.1)
    listed = tiers.all() or [Tier("no", "people", [])]  # Praat cannot open a grid with no tier.
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += ["xmin = 0", f"xmax = {end}", "tiers? <exists>", f"size = {len(listed)}", "item []:"]
    for tier_number, tier in enumerate(listed, 1):
        intervals = list(_without_gaps(tier.spans, end))
        lines.append(f"    item [{tier_number}]:")
        lines += _indented(8, 'class = "IntervalTier"', f'name = "{tier.name}"', "xmin = 0", f"xmax = {end}")
        lines += _indented(8, f"intervals: size = {len(intervals)}")
        for number, span in enumerate(intervals, 1):
            quoted = printable(span.text).replace('"', '""')
            lines += _indented(8, f"intervals [{number}]:")
            lines += _indented(12, f"xmin = {span.start}", f"xmax = {span.end}", f'text = "{quoted}"')
    return "\n".join(lines) + "\n"


def rttm(tiers: Tiers, path: str) -> str:
    """A line for each turn, in order of time. The recording's name is its file's, with no spaces."""
    name = re.sub(r'[\s"]', "_", printable(Path(path).stem))
    turns = [
        (span.start, span.end, tier.person) for tier in tiers.all() if tier.kind == "speech" for span in tier.spans
    ]
    return "".join(
        f"SPEAKER {name} 1 {start:.3f} {end - start:.3f} <NA> <NA> {person} <NA> <NA>\n"
        for start, end, person in sorted(turns)
    )


def _without_gaps(spans: list[Span], end: float) -> Iterator[Span]:
    time = 0.0
    for span in spans:
        if span.start > time:
            yield Span(time, span.start, "")
        yield span
        time = span.end
    if time < end:
        yield Span(time, end, "")


def _indented(spaces: int, *lines: str) -> list[str]:
    return [" " * spaces + line for line in lines]
