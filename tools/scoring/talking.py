"""The figures for people who talk: video with sound, voices alone, plain talk, and sounds without words."""

from dataclasses import replace

import numpy as np

from edge_emotion.api.analysis import Analyzer
from edge_emotion.evaluation.corpora.corpus import Selection, read_corpus
from edge_emotion.evaluation.degradation.backgrounds import Backgrounds
from edge_emotion.evaluation.live import NEGATIVE_LABELS
from edge_emotion.evaluation.running import Runner
from edge_emotion.evaluation.scoring import score
from edge_emotion.events import Summary
from edge_emotion.perception import specs
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.settings import Settings
from edge_emotion.tracking.summary import FileSummary, PersonSummary
from tools.common.workspace import Row, Workspace
from tools.scoring.figures import Figures, evaluated, headline, share
from tools.scoring.scenes import BUSY, calm_talk
from tools.voice.clips import rows_with_held_out

ADULT_YEARS = 18


def talking(space: Workspace, settings: Settings, split: str) -> Figures:
    """Real face and voice together. Nothing was trained on the Javanese actors' corpus."""
    for corpus in ("javanese", "ravdess"):
        result = evaluated(space, settings, "talking/emotion.csv", Selection(split, {"corpus": corpus}))
        yield f"{corpus}, fused", headline(result)
        for name, figures in result["channels"].items():
            yield f"{corpus}, {name}", headline(figures)


def voices(space: Workspace, settings: Settings, split: str) -> Figures:
    """Each clip's summary, as recorded and in the busy room."""
    chosen = [("voices", "", ["corpus", "sex"]), ("speech", "cremad", ["sex", "race", "age"])]
    if split == "test":
        chosen.append(("speech", "aesdd", []))
    place = space.rows("everyday/places.csv", split)[0]["path"]
    for folder, name, by in chosen:
        selection = Selection(split, {"corpus": name} if name else {})
        result = evaluated(space, settings, f"{folder}/emotion.csv", selection, by)
        yield name or folder, headline(result)
        for column, groups in result["groups"].items():
            for value, figures in groups["values"].items():
                yield f"{name or folder}, {column} {value}", headline(figures)
        rows = read_corpus([space.data / folder / "emotion.csv"], selection).rows
        runner = Runner(settings, degrade=BUSY, backgrounds=Backgrounds(BUSY, place, rows, 0))
        yield f"{name or folder}, busy", headline(score(runner.run(rows), []))


def _summaries(settings: Settings, rows: list[Row]) -> list[Summary]:
    analyzer = Analyzer(settings)
    return [analyzer.analyze(row["path"]) for row in rows]


def _laughs(summaries: list[Summary]) -> list[bool]:
    return [any(sound.name == "laugh" for sound in each.sounds) for each in summaries]


def plain(space: Workspace, settings: Settings, split: str) -> Figures:
    """Nobody labelled these readings. They are taken as neutral."""
    rows = space.rows("speech/plain.csv", split)
    summaries = _summaries(settings, rows)
    negative = np.array([each.label in NEGATIVE_LABELS for each in summaries])
    children = np.array([0 < int(row["age"] or 0) < ADULT_YEARS for row in rows])
    yield "plain talk labelled sad, angry, fear or disgust", share(negative)
    yield "the same, of children", share(negative[children])
    yield "plain talk labelled neutral", share([each.label == "neutral" for each in summaries])
    yield "plain talk with a laugh found", share(_laughs(summaries))
    unacted = _summaries(settings, calm_talk(space, split))
    yield "clips of unacted talk labelled negative", share([each.label in NEGATIVE_LABELS for each in unacted])
    yield "clips of unacted talk labelled neutral", share([each.label == "neutral" for each in unacted])


def resting_face(space: Workspace, settings: Settings, split: str) -> Figures:
    """Artificial pairs: each of RAVDESS's strongly angry voices beside each of 20 neutral portraits."""
    bundle = Bundle.of(settings)
    analyzer = Analyzer(replace(settings, max_people=1), bundle)

    def heard_or_seen(path: str) -> PersonSummary:
        fold = FileSummary()
        analyzer.analyze(path, fold=fold)
        return fold.main

    rows = [row for row in space.rows("voices/emotion.csv", split) if row["corpus"] == "ravdess"]
    angry = [heard_or_seen(row["path"]) for row in rows if (row["label"], row["intensity"]) == ("angry", "strong")]
    portraits = [row for row in space.rows("faces/portraits.csv", split) if row["label"] == "neutral"][:20]
    pairs = []
    for face in [heard_or_seen(row["path"]) for row in portraits]:
        for voice in angry:
            face.means["voice"] = voice.means["voice"]
            pairs.append(face.fields("", settings.min_confidence, specs.fusion_model(bundle)))
    yield (
        "a strongly angry voice beside a resting face reads angry",
        share([each["label"] == "angry" for each in pairs]),
    )
    yield "and is called a conflict", share([each["conflict"] for each in pairs])


def sounds(space: Workspace, settings: Settings, split: str) -> Figures:
    """Each sound's kind is what its maker was asked to express. Nobody has checked that amusement is a laugh."""
    rows = space.rows("speech/bursts.csv", split)
    summaries = _summaries(settings, rows)
    kinds = np.array([row["kind"] for row in rows])
    laughs = np.array(_laughs(summaries))
    yield "sounds without words that get a reading", share([each.voice is not None for each in summaries])
    right = [each.label == row["label"] for row, each in zip(rows, summaries, strict=True) if row["label"]]
    yield "sounds without words that get their label", share(right)
    for kind in np.unique(kinds):
        yield f"a laugh found in {kind}", share(laughs[kinds == kind])
    noise = _summaries(settings, rows_with_held_out(space, "voices/noise.csv", split))
    music = _summaries(settings, space.rows("speech/music.csv", split))
    for name, heard in (("noise", noise), ("music", music)):
        yield f"a laugh found in {name}", share(_laughs(heard))
        yield f"{name} with a voice found", share([each.voice is not None for each in heard])
