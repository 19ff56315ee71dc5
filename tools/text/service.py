"""What people say to a firm or a machine, and what the other sets can teach the service heads."""

import csv
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge_emotion.perception.words.heads import FINE, PLACES
from tools.text.examples import Example, example

_AIRLINE_EMOTIONS = {
    "negative": {"angry": 0.65, "sad": 0.15, "neutral": 0.15, "disgust": 0.05},
    "neutral": {"neutral": 1.0},
    "positive": {"happy": 1.0},
}
"""The set has only a sentiment. These shares are our guess, and are used where all its raters agreed."""
_TROUBLES = {"account_blocked", "card_declined", "damaged_card", "lost_luggage", "report_fraud", "report_lost_card"}
"""Intents that may or may not be complaints."""
_DOUBTS = {
    "crisis": r"suicid|(kill|hurt|cut|harm|hang)\w* (my|him|her)self|(want\w*|wanna|wish\w*) .{0,12}(die|dead)"
    r"|end (it|my life)|self.?harm|overdos|\bkms\b",
    "wants_person": r"\b(talk|speak|call|reach|get|need|want|connect|transfer)\w* .{0,25}"
    r"\b(person|human|agent|some(one|body)|rep|representative|manager|supervisor|operator|customer service)\b",
    "wants_refund": r"refund|money back|reimburs|compensat|credit (me|back)|pay me",
    "resolved": r"\b(work(s|ed|ing)|fixed|sorted|resolved|solved|all set|figured|got (it|through)|taken care)\b",
    "all_clear": r"\b(found|turned up|returned|came back|got .{0,15}back|safe|relie\w+|thank (god|goodness))\b",
}
"""Nobody labelled the public sets for these heads. A text counts as a no, unless it has such words."""
_CROSS_SITUATIONS = ("angry", "annoyed", "furious", "disappointed", "disgusted")


def rows(data: Path, name: str, split: str) -> list[dict[str, str]]:
    with (data / f"service/{name}.csv").open(newline="", encoding="utf-8-sig") as lines:
        return [row for row in csv.DictReader(lines) if row["split"] == split]


def is_held_out(intent: str) -> bool:
    """A third of the intents are never trained on, so that they can stand for a site's own topics."""
    return zlib.crc32(intent.encode()) % 3 == 0


def airline(data: Path, split: str) -> Iterator[Example]:
    for row in rows(data, "airline", split):
        sentiment, agreement = row["sentiment"], float(row["agreement"])
        yield example(
            row["text"],
            "airline",
            sentiment=sentiment,
            emotion=_AIRLINE_EMOTIONS[sentiment] if agreement == 1 else None,
            complaint=0.5 + (agreement if sentiment == "negative" else -agreement) / 2,
            irony=None if sentiment == "negative" else 0.0,
        )


def requests(data: Path, split: str) -> Iterator[Example]:
    for row in rows(data, "requests", split):
        if split == "train" and is_held_out(row["intent"]):
            continue
        charged = row["intent"] == "thank_you" or re.search("stole|theft|fraud", row["text"])
        label = None if charged else "neutral"
        complaint = None if row["intent"] in _TROUBLES else 0.0
        sentiment = None if complaint is None else label
        yield example(row["text"], "requests", emotion=label, sentiment=sentiment, complaint=complaint, irony=0.0)


def sarcasm(data: Path, split: str) -> Iterator[Example]:
    return (example(row["text"], "sarcasm", irony=float(row["sarcastic"])) for row in rows(data, "sarcasm", split))


def read_service(data: Path, split: str) -> list[Example]:
    return [each for reader in (airline, requests, sarcasm) for each in reader(data, split)]


def with_presumed_labels(each: Example) -> Example:
    """Fill in the noes that are safe to presume, where the example's set says nothing."""
    target = each.target.copy()
    text = each.text.lower()
    noes = [head for head, doubt in _DOUBTS.items() if not re.search(doubt, text)]
    if each.has("situation"):
        noes += ["complaint"] * (each.truth("situation") not in _CROSS_SITUATIONS)
    elif each.has("emotion") and each.truth("emotion") in ("happy", "neutral", "fear"):
        noes.append("complaint")
    if target[PLACES["fine"]][FINE.index("gratitude")] == 1:
        noes.append("irony")
    if target[PLACES["complaint"]] > 0.5:
        noes += ["resolved", "all_clear"]
    for head in noes:
        target[PLACES[head]] = np.nan_to_num(target[PLACES[head]])
    return replace(each, target=target)
