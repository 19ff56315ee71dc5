"""Turns measured cues into a sentence that explains a result.

The list of cues holds all that was measured. The sentence gives as reasons only those that support the label.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from edge_emotion.channels import CHANNELS, NONVERBAL
from edge_emotion.events import LABELS, Cue
from edge_emotion.tracking.fusion import Fused

MAX_NAMED = 4
"""The sentence names this many cues of a channel; the list has them all."""
SUPPORTING_UNITS = {
    "neutral": {"at_rest"},
    "happy": {"AU06", "AU12"},
    "sad": {"AU01", "AU04"},
    "angry": {"AU04", "AU05", "AU07", "AU10"},
    "fear": {"AU01", "AU02", "AU04", "AU05", "AU20", "AU26"},
    "disgust": {"AU04", "AU07", "AU10"},
    "surprise": {"AU01", "AU02", "AU05", "AU26"},
}
"""The measured action units that go with each label, by the usual prototypes of the Facial Action Coding System."""
SUPPORTING_PROSODY = {
    "neutral": {"unchanged"},
    "happy": {"+pitch", "+pitch_range", "+loudness", "+rate"},
    "sad": {"-pitch", "-pitch_range", "-loudness", "-rate", "+pauses"},
    "angry": {"+pitch", "+pitch_range", "+loudness", "+rate", "-pauses"},
    "fear": {"+pitch", "+rate"},
    "disgust": {"-pitch", "-rate"},
    "surprise": {"+pitch", "+pitch_range"},
}
"""The rises and falls in the voice that usually go with each label. They are a convention, and were not fitted."""
_ABSENT = {
    "no_face": "no face can be seen",
    "no_speech": "no speech is heard",
    "distorted": "the picture is squeezed or stretched",
    "no_evidence": "nobody is seen or heard",
}
_ADJECTIVES = {"fear": "afraid", "disgust": "disgusted", "surprise": "surprised"}


def word_cues(weightiest: Sequence[str]) -> tuple[Cue, ...]:
    return tuple(Cue("words", "word", word, None) for word in weightiest)


def explained(
    fields: Mapping[str, Any], fused: Fused | None, cues: Sequence[Cue], min_confidence: float
) -> dict[str, Any]:
    """A result's fields, with `cues` and `explanation`. A channel with no evidence has no part in either."""
    if fused is None:
        return {**fields, "cues": (), "explanation": f"No label: {_ABSENT[fields['reason']]}."}
    kept = tuple(cue for cue in cues if cue.channel in fused.channels)
    if fields["label"]:
        sentences = [_verdict(fields, fused, kept)]
    else:
        observations = [_clause(name, kept, fields) for name in fused.channels]
        sentences = [
            f"no label: {_doubt(fields['reason'], fused, min_confidence)}",
            "; ".join(filter(None, observations)),
        ]
    sentences.append(_disagreement(fields, fused))
    text = " ".join(f"{each[0].upper()}{each[1:]}." for each in sentences if each)
    return {**fields, "cues": kept, "explanation": text}


def supports(cue: Cue, label: str) -> bool:
    """Whether a cue of the face or the voice is one that usually goes with the label."""
    if cue.channel == "face":
        return cue.name in SUPPORTING_UNITS[label]
    sign = "" if cue.value is None else "+" if cue.value > 0 else "-"
    return sign + cue.name in SUPPORTING_PROSODY[label]


def _verdict(fields: Mapping[str, Any], fused: Fused, cues: Sequence[Cue]) -> str:
    """The label, and each channel's reasons for it. A channel that agrees with no cue to show for it is just named."""
    label = fields["label"]
    reasons = []
    for name in fused.channels:
        agrees = fields[name].label == label
        if name in NONVERBAL:
            clause = _clause(name, [cue for cue in cues if supports(cue, label)], fields)
            reasons.append(clause or (_reads(name, fields) if agrees else None))
        elif agrees:
            reasons.append(_clause(name, cues, fields))
    because = "; ".join(filter(None, reasons))
    leading = LABELS[int(fused.scores.argmax())]
    if leading != label:
        return f"still {label}, though {leading} now leads" + (f": {because}" if because else "")
    return f"{label}: {because or f'it has the highest score, {fused.scores.max():.0%}'}"


def _disagreement(fields: Mapping[str, Any], fused: Fused) -> str:
    """A sentence on the channels that say something else, or nothing if there are none."""
    if fields["conflict"]:
        return f"the channels disagree: {_listed([_reads(name, fields) for name in fused.confident_labels])}"
    if not fields["label"] or len(fused.channels) == 1:
        return ""
    others = [name for name in fused.channels if fields[name].label not in (None, fields["label"])]
    return f"taken alone, {_listed([_reads(name, fields) for name in others])}" if others else ""


def _clause(channel: str, cues: Sequence[Cue], fields: Mapping[str, Any]) -> str | None:
    """One channel's cues in words."""
    own = [cue for cue in cues if cue.channel == channel]
    if channel == "words":
        return _words(own, fields)
    if channel == "voice":
        return voice_clause(own)
    return _listed([cue.text for cue in own[:MAX_NAMED]])


def voice_clause(cues: list[Cue]) -> str | None:
    if not cues:
        return None
    if cues[0].name in ("unchanged", "pitch_hz"):
        return f"the voice is {cues[0].text}"
    return f"the voice is {_listed([cue.text for cue in cues if cue.name != 'pitch_hz'][:MAX_NAMED])} than before"


def _words(cues: list[Cue], fields: Mapping[str, Any]) -> str:
    quoted = _listed([f'"{cue.text}"' for cue in cues])
    return _reads("words", fields) + (f", above all {quoted}" if cues else "")


def _reads(channel: str, fields: Mapping[str, Any]) -> str:
    label = fields[channel].label
    return f"{CHANNELS[channel].reads_as} {_ADJECTIVES.get(label, label) or 'unclear'}"


def _doubt(reason: str, fused: Fused, min_confidence: float) -> str:
    if reason == "low_quality":
        poor = [name for name in fused.channels if name in NONVERBAL] or ["words"]
        return _listed([CHANNELS[name].poor_quality for name in poor])
    first, second = (-fused.scores).argsort(kind="stable")[:2].tolist()
    if fused.scores[first] >= min_confidence:
        return f"{LABELS[first]} has not led for long enough"
    best = " and ".join(f"{LABELS[each]} at {fused.scores[each]:.0%}" for each in (first, second))
    return f"no score reaches {min_confidence:.0%}, and the best are {best}"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
