from dataclasses import replace

import numpy as np
import pytest

import edge_emotion
from edge_emotion.evaluation.adapt import validation
from edge_emotion.evaluation.adapt.adapting import adapt_to, usable
from edge_emotion.evaluation.adapt.clips import Clip, TappedBundle, read_clips
from edge_emotion.evaluation.adapt.validation import judge
from edge_emotion.evaluation.corpora.corpus import read_corpus
from edge_emotion.evaluation.corpora.rows import Row
from edge_emotion.evaluation.running import Runner
from edge_emotion.events import LABELS
from edge_emotion.perception import specs
from edge_emotion.runtime.adaptation import Adaptation, Fit, Head
from edge_emotion.settings import Settings
from tests.support.results import run

# At this site, what the model takes for a smile is a snarl.
SITE = "path,label,speaker\n" + "".join(
    f"clips/{name}{index}.png,{label},person{index % 4}\n"
    for name, label in (("calm", "neutral"), ("smile", "angry"))
    for index in range(12)
)


def made_up(seed, labels=range(7), each=10, in_logits=0.0, in_features=0.0):
    """Clips of five speakers, whose label shows this strongly in the logits and in the features."""
    chance = np.random.default_rng(seed)

    def clip(label, index):
        row = Row("", "", columns={"speaker": f"s{5 * index // each}"}, truth=(LABELS[label],))
        logits, features = chance.normal(size=(1, 7)), chance.normal(size=(1, 16))
        logits[0, label] += in_logits
        features[0, label] += in_features
        return Clip(row, logits, features, np.ones(1), 1.0)

    return [clip(label, index) for label in labels for index in range(each)]


def accuracy(clips, head):
    return np.mean([clip.scores(head).argmax() == clip.label for clip in clips])


def test_an_adaptation_is_saved_small_and_nameless_and_changes_what_is_read(manifest, tmp_path):
    corpus, saved = manifest(SITE), tmp_path / "site.json"
    done = run("adapt", corpus, "--output", saved)
    face = done.events[0]["channels"]["face"]
    assert (done.returncode, face["folds_by"], face["before"]["war"], face["after"]["war"]) == (0, "speaker", 0.5, 1)
    assert "no clips of happy, sad, fear" in done.stderr
    assert saved.stat().st_size < 20_000 and not any(word in saved.read_text() for word in ("smile", "person", "png"))
    video = tmp_path / "clips/smile.mp4"
    assert (edge_emotion.analyze(video).label, edge_emotion.analyze(video, adaptation=saved).label) == (
        "happy",
        "angry",
    )
    events = run("stream", "--input", video, "--adaptation", saved).events
    assert {event["label"] for event in events if event["type"] == "enter"} == {"angry"}


def test_labels_that_say_nothing_are_refused_and_the_old_file_stays(manifest):
    rows = [f"clips/{name}{i}.png,{('happy', 'neutral')[i % 2]}\n" for name in ("calm", "smile") for i in range(12)]
    earlier = '{"type":"adaptation","version":1}'
    old = manifest(earlier, "site.json")
    done = run("adapt", manifest("path,label\n" + "".join(rows)), "-o", old, "--format", "pretty")
    assert (done.returncode, old.read_text()) == (1, earlier)
    assert all(word in done.stdout for word in ("refused", "before", "after"))


def test_the_kept_looks_give_what_the_product_gives_with_the_same_head(manifest, tmp_path):
    corpus = read_corpus([manifest("path,audio,label\nclips/smile.mp4,clips/talk.wav,happy\n")])
    bundle = TappedBundle(Settings())
    clips, _ = read_clips(corpus.rows, Runner(Settings(), bundle=bundle), bundle)
    for channel, spec in (("face", specs.EXPRESSION), ("voice", specs.VOICE)):
        (clip,) = clips[channel]
        head = Head(np.random.default_rng(1).normal(0, 0.1, (7 + clip.features.shape[1], 7)), np.zeros(7))
        fit = Fit(bundle.model(spec).identity, Head(np.eye(7), np.zeros(7)), head)
        saved = manifest(Adaptation({spec.name: fit}).to_json(), "site.json")
        summary = Runner(Settings(adaptation=str(saved))).read(corpus.rows[0]).summary
        assert list(getattr(summary, channel).scores.values()) == pytest.approx(clip.scores(head), abs=1e-3)
        assert clip.features.size and np.abs(clip.scores(head) - clip.scores(None)).max() > 0.1


def test_features_teach_what_the_logits_do_not_know():
    fit, figures = judge(made_up(0, in_logits=1, in_features=3), "weights", 0.35)
    unseen = made_up(1, each=40, in_logits=1, in_features=3)
    assert accuracy(unseen, fit.on_features) > accuracy(unseen, None) + 0.3
    assert figures["after"]["war"] == pytest.approx(accuracy(unseen, fit.on_features), abs=0.12)


@pytest.mark.parametrize("seed", range(4))
def test_noise_is_never_accepted(seed):
    fit, figures = judge(made_up(seed, range(3)), "weights", 0.35)
    assert (fit, figures["accepted"]) == (None, False)


def test_a_head_that_mends_overconfidence_is_not_refused_for_abstaining_more():
    clips = [replace(clip, logits=6 * clip.logits) for clip in made_up(1, each=30, in_logits=0.9, in_features=0.5)]
    fit, figures = judge(clips, "weights", 0.5)
    before, after = figures["before"], figures["after"]
    assert after["war"] < before["war"] and after["calibration_error"] < before["calibration_error"] / 2
    assert fit is not None


def test_a_head_that_only_knows_its_speakers_is_refused():
    clips = [
        replace(clip, features=clip.features / 10 + np.random.default_rng(index // 3).normal(size=16))
        for index, clip in enumerate(made_up(0, range(3), each=15))
    ]
    nameless = [replace(clip, row=replace(clip.row, columns={})) for clip in clips]
    assert (judge(clips, "", 0.35)[1]["accepted"], judge(nameless, "", 0.35)[1]["accepted"]) == (False, True)


def test_a_label_that_the_site_has_no_clips_of_can_still_be_read():
    head = validation.best_head(made_up(0, range(4), in_logits=3, in_features=2), on_features=True)
    assert accuracy(made_up(1, range(4, 7), in_logits=6), head) > 0.7


def test_texts_few_clips_and_copies_are_refused_with_the_remedy(manifest):
    with pytest.raises(edge_emotion.InputError, match="not the text model"):
        usable(read_corpus([manifest("text,label\nHi,happy\n")]), False)
    copies = read_corpus([manifest("path,label\n" + "clips/calm0.png,sad\nclips/smile0.png,angry\n" * 5)])
    with pytest.raises(edge_emotion.InputError, match=r"at least 3 clips.*8 clips that repeated"):
        adapt_to(copies, Settings())


def test_the_test_split_is_kept_for_evaluate_unless_it_is_asked_for(manifest):
    corpus = read_corpus([manifest("path,label,split\nclips/calm0.png,sad,train\nclips/calm1.png,sad,Test\n")])
    assert [len(usable(corpus, given)[0].rows) for given in (False, True)] == [1, 2]
