"""The text model of 0.1.0, whose method is `wordpiece/1`, as today's.

It had no embedding, and none of the heads that tell what a turn asks of a service. Patterns stand in for those, and
find only the plainest wordings. Annoyance and disapproval stand in for a complaint.
"""

import re

import numpy as np

from edge_emotion.migrations.conversion import Conversion, Entry, ReadFile, Run

_STORED_HEADS = 89
_FINE = slice(7, 35)
_ANNOYANCE, _DISAPPROVAL = 3, 10
_DISAPPROVAL_WEIGHT = 0.45
_SERVICE = ("complaint", "crisis", "wants_person", "wants_refund", "resolved", "all_clear")
_SURE_LOGIT = 10.0

_GAP = r"(\w+ ){0,3}?"
_PERSON = re.compile(
    rf"\b((talk|speak|chat) (to|with) {_GAP}(person|human|someone|somebody|staff|manager|agent|operator|supervisor)"
    rf"|(get|fetch|call|see|want|need) {_GAP}(human|manager|operator|supervisor|member of staff|real person))\b"
)
_REFUND = re.compile(r"\b(refund|money back)")
_RESOLVED = re.compile(
    r"\b((works|worked|working|fixed|sorted) now|(it|that) (worked|fixed it|did it|did the trick))\b"
)
_ALL_CLEAR = re.compile(
    r"\b(there (she|he|they) (is|are)|found (him|her|them|it|my|our)|false alarm"
    r"|(hes|shes|theyre|he is|she is|everyone is) (ok|okay|fine|safe|all right|alright))\b"
)
_DOUBT = re.compile(r"\b(not|never|no|nobody|if|hope|havent|hasnt|cant|isnt|but|still|dead)\b")


def as_text(stored: Entry, read: ReadFile) -> Conversion:
    def wrap(run: Run) -> Run:
        vocabulary = read(stored["files"]["vocabulary"]).decode().splitlines()
        fine_bias = np.array(stored["calibration"]["fine_bias"])

        def text(window: np.ndarray) -> list[np.ndarray]:
            heads = run(window)[0].ravel()[:_STORED_HEADS]
            service = [_complaint_logit(heads[_FINE] + fine_bias), *_logits_by_patterns(_words(window, vocabulary))]
            return [np.append(heads, service)[None], np.zeros((1, 0), np.float32)]

        return text

    entry = {
        **stored,
        "outputs": ["heads", "embedding"],
        "preprocessing": {**stored["preprocessing"], "method": "wordpiece/2"},
        "calibration": {**stored["calibration"], **{f"{name}_threshold": 0.5 for name in _SERVICE}},
    }
    return Conversion(entry, ["heads"], wrap)


def _words(window: np.ndarray, vocabulary: list[str]) -> str:
    """The text of the model's input, without its context, apostrophes or punctuation."""
    tokens, is_context = window[0]
    pieces = " ".join(vocabulary[token] for token in tokens[is_context == 0][1:-1])
    return " ".join(re.findall(r"\w+", pieces.replace(" ##", "").replace(" ' ", "")))


def _complaint_logit(fine_logits: np.ndarray) -> float:
    fine = 1 / (1 + np.exp(-fine_logits))
    score = np.clip(max(fine[_ANNOYANCE], _DISAPPROVAL_WEIGHT * fine[_DISAPPROVAL]), 1e-4, 1 - 1e-4)
    return float(np.log(score / (1 - score)))


def _logits_by_patterns(said: str) -> list[float]:
    """For each of `_SERVICE` after the first. The crisis guard has patterns of its own."""
    sure = not _DOUBT.search(said)
    found = (
        False,
        _PERSON.search(said) and not said.startswith("am i "),
        _REFUND.search(said),
        sure and _RESOLVED.search(said),
        sure and _ALL_CLEAR.search(said),
    )
    return [_SURE_LOGIT if each else -_SURE_LOGIT for each in found]
