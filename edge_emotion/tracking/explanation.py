"""Cues into a sentence. The cues come from their measurements alone, and the label only heads the sentence."""

from collections.abc import Mapping, Sequence
from typing import Any

from edge_emotion.channels import CHANNELS, NONVERBAL
from edge_emotion.events import LABELS, Cue
from edge_emotion.tracking.fusion import Fused

MAX_NAMED = 4
"""The sentence names this many cues of a channel; the list has them all."""
_ABSENT = {
    "no_face": "no face can be seen",
    "no_speech": "no speech is heard",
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
    cues_of = {name: [cue for cue in kept if cue.channel == name] for name in CHANNELS}
    clauses = [_face(cues_of["face"]), voice_clause(cues_of["voice"])]
    if fields["words"]:
        clauses.append(_words(cues_of["words"], fields))
    seen = "; ".join(filter(None, clauses))
    if label := fields["label"]:
        leading = LABELS[int(fused.scores.argmax())]
        head = label if leading == label else f"still {label}, though {leading} now leads"
        sentences = [f"{head}: {seen or _listed([_reads(name, fields) for name in fused.channels])}"]
    else:
        sentences = [f"no label: {_doubt(fields['reason'], fused, min_confidence)}", seen]
    if fields["conflict"]:
        sentences.append(f"the channels disagree: {_listed([_reads(name, fields) for name in fused.stands])}")
    elif label and len(fused.channels) > 1:
        others = [name for name in NONVERBAL if fields[name] and fields[name].label not in (None, label)]
        sentences += [f"taken alone, {_listed([_reads(name, fields) for name in others])}"] if others else []
    text = " ".join(f"{each[0].upper()}{each[1:]}." for each in sentences if each)
    return {**fields, "cues": kept, "explanation": text}


def _face(cues: list[Cue]) -> str | None:
    return _listed([cue.text for cue in cues[:MAX_NAMED]]) if cues else None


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
