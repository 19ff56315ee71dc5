"""From a site's corpus to its adaptation, and to the figures that say whether to keep it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from edge_emotion.errors import InputError
from edge_emotion.evaluation import scoring
from edge_emotion.evaluation.adapt.clips import MODELS, Clip, TappedBundle, read_clips
from edge_emotion.evaluation.adapt.validation import Figures, judge
from edge_emotion.evaluation.corpora.corpus import Corpus
from edge_emotion.evaluation.corpora.vocabulary import split_name
from edge_emotion.evaluation.report import notes
from edge_emotion.evaluation.running import Runner
from edge_emotion.events import LABELS, SCHEMA
from edge_emotion.runtime.adaptation import Adaptation, Fit
from edge_emotion.settings import Settings

MIN_CLIPS_A_LABEL = 3
MAX_CLIPS = 20_000


def usable(corpus: Corpus, split_given: bool) -> tuple[Corpus, list[str]]:
    """Without texts and, unless it is asked for or is all there is, without the test split."""
    if any(row.choices for row in corpus.rows):
        raise InputError(
            "adapt needs clips with our seven labels, not questions. Give a manifest with `path` and `label`."
        )
    notes.require_rows(corpus)
    if not (media := [row for row in corpus.rows if row.path]):
        raise InputError(
            "adapt fits the face and voice models, not the text model. Give a manifest with a `path` column."
        )
    rows = [row for row in media if split_given or split_name(row.columns.get("split", "")) != "test"] or media
    if len(rows) > MAX_CLIPS:
        raise InputError(f"{len(rows):,} clips are past the limit of {MAX_CLIPS:,}. Draw some with --limit.")
    reasons = {
        "with only a text: the text model is not adapted": len(corpus.rows) - len(media),
        "of the test split, for `evaluate --split test --adaptation FILE`": len(media) - len(rows),
    }
    said = [f"Left out {notes.counted(count, 'row')} {reason}." for reason, count in reasons.items() if count]
    return replace(corpus, rows=rows, not_selected=corpus.not_selected + len(corpus.rows) - len(rows)), said


def adapt_to(
    corpus: Corpus, settings: Settings, cropped: bool = False, progress: Callable[[float], None] | None = None
) -> tuple[Adaptation | None, Figures]:
    """The adaptation, or None if no channel gains; and the object that `adapt` prints."""
    settings = replace(settings, adaptation=None, words=False)  # One settings file may serve the daemon too.
    bundle = TappedBundle(settings)
    clips, outcomes = read_clips(corpus.rows, Runner(settings, cropped, bundle=bundle), bundle, progress)
    notes.require_rows(corpus, outcomes)
    fits: dict[str, Fit] = {}
    channels, said = {}, [*notes.left_out(corpus), *notes.unreadable(outcomes)]
    for channel, model in MODELS.items():
        if offered := sum(channel in each.verdicts for each in outcomes):
            chosen, remarks = _enough(clips[channel], offered, channel, cropped)
            said += [f"{channel.capitalize()}: {remark}" for remark in remarks]
            if chosen:
                fit, channels[channel] = judge(chosen, bundle.identity(model), settings.min_confidence)
                fits |= {model: fit} if fit else {}
    if not channels:
        need = f"adapt needs at least {MIN_CLIPS_A_LABEL} clips of each of two labels. Give it 10 or more of each."
        raise InputError(" ".join([need, *said]))
    said += [f"{name.capitalize()}: {remark}" for name, each in channels.items() for remark in _remarks(each)]
    result = {"schema": SCHEMA, "type": "adaptation", "accepted": bool(fits), "channels": channels}
    return Adaptation(fits) if fits else None, scoring.rounded(
        {**result, **scoring.accounts(corpus, outcomes), "notes": said}
    )


def _enough(clips: list[Clip], offered: int, channel: str, cropped: bool) -> tuple[list[Clip], list[str]]:
    """A copy would be on both sides of a fold. The order is by content, so that of the rows makes no difference."""
    distinct = [clip for _, clip in sorted({(c.label, c.logits.tobytes()): c for c in clips}.items())]
    counts = Counter(LABELS[clip.label] for clip in distinct)
    few = [f"{label} ({count})" for label, count in counts.items() if count < MIN_CLIPS_A_LABEL]
    nothing = "speech" if channel == "voice" else "face" if cropped else "face (are they crops? Then pass --cropped)"
    remarks = {
        f"left out {notes.counted(offered - len(clips), 'clip')} with no {nothing}.": offered - len(clips),
        f"left out {notes.counted(len(clips) - len(distinct), 'clip')} that repeated another.": len(clips)
        - len(distinct),
        f"left out the labels with fewer than {MIN_CLIPS_A_LABEL} clips: {', '.join(few)}.": few,
        "not adapted, for want of two labels with enough clips.": (short := len(counts) - len(few) < 2),
    }
    kept = [] if short else [clip for clip in distinct if counts[LABELS[clip.label]] >= MIN_CLIPS_A_LABEL]
    return kept, [remark for remark, applies in remarks.items() if applies]


def _remarks(figures: Figures) -> Iterator[str]:
    if figures["reason"]:
        yield {
            "worse": "not adapted, as held-out clips score worse with the adaptation than without.",
            "chance": "not adapted, as held-out clips score little above chance. Check the labels, or add clips.",
            "no_better": "not adapted, as the scores of held-out clips come no closer to their labels.",
        }[figures["reason"]]
        return
    if absent := [label for label, count in figures["clips"].items() if not count]:
        yield f"with no clips of {', '.join(absent)}, those will be given less often, and are not in these figures."
    if figures["folds_by"] == "clip":
        yield "for want of several speakers, the folds are by clip. Expect a smaller gain on new people."
