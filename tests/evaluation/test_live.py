"""`evaluate --live`, and the degradations that mix in a recording."""

import json

import numpy as np
import pytest

import edge_emotion
from edge_emotion.errors import InputError, SettingsError
from edge_emotion.evaluation.corpora.corpus import read_corpus
from edge_emotion.evaluation.degradation.backgrounds import Backgrounds
from edge_emotion.evaluation.degradation.kinds import parse_degradation
from edge_emotion.evaluation.degradation.sound import degraded, whole_sound
from edge_emotion.evaluation.evaluating import evaluate_corpus
from edge_emotion.evaluation.live import LiveRecord, Shown, live_figures
from edge_emotion.evaluation.report import tables
from edge_emotion.pipeline.recording import DEMO
from edge_emotion.settings import Settings
from tests.support.media import write_sound
from tests.support.results import people, run


def showing(*stretches, people=1, **events):
    """Each stretch is a label, or None, and its seconds."""
    labels = [label for label, seconds in stretches for _ in range(10 * seconds)]
    return LiveRecord([Shown(tick / 10, people, label) for tick, label in enumerate(labels)], **events)


def test_the_figures_are_those_of_what_was_shown():
    calm = showing(("neutral", 36), (None, 6), ("sad", 6), ("neutral", 12), upsets=[45.0])
    angry = showing(("neutral", 15), ("angry", 45), people=2, upsets=[20.0])
    empty = showing((None, 60), people=0, entries=[3.0, 9.0])
    assert live_figures([("neutral", calm), ("angry", angry)], [empty]) == pytest.approx(
        {
            "minutes": 2,
            "recall_by_time": (0.8 + 0.75) / 2,
            "ever_right": 1,
            "seconds_to_right_label": 15,
            "changes_per_minute": 1.5,
            "calm_shown_neutral": 0.8,
            "calm_shown_negative": 0.1,
            "false_upsets": 1,
            "false_upsets_per_hour": 30,
            "people_not_there": 3,
            "empty_minutes": 1,
        }
    )


def test_a_row_in_which_nobody_is_found_counts_as_wrong():
    figures = live_figures([("sad", showing((None, 5), people=0))])
    assert (figures["recall_by_time"], figures["ever_right"], figures["seconds_to_right_label"]) == (0, 0, None)


def test_it_scores_the_very_labels_that_stream_shows(manifest):
    _, (outcome,) = evaluate_corpus(read_corpus([manifest(f"path,label\n{DEMO},happy\n")]), Settings(), live=True)
    with edge_emotion.stream(input=DEMO) as events:
        shown = [person.label for person in people(events)]
    assert [each.label for each in outcome.live.readings if each.people] == shown
    assert outcome.verdicts["fused"].labels == (max(set(shown) - {None}, key=shown.count),)


def test_a_separate_sound_is_heard_while_its_video_is_seen(manifest):
    corpus = read_corpus([manifest(f"path,audio,label\n{DEMO},clips/talk.wav,happy\n")])
    _, (outcome,) = evaluate_corpus(corpus, Settings(), live=True)
    assert any(each.label_of("face") and each.label_of("voice") for each in outcome.live.readings)


def test_the_command_counts_whoever_enters_a_recording_of_nobody(manifest, tmp_path):
    write_sound(tmp_path / "hall.wav", np.random.default_rng(0).normal(0, 0.05, 32_000).astype(np.float32))
    corpus = manifest("path,label\nclips/talk.wav,neutral\nhall.wav,nobody\nclips/smile.mp4,Nobody\n")
    page = tmp_path / "report.html"
    (result,) = run("evaluate", corpus, "--live", "--place", tmp_path / "hall.wav", "--report", page).events
    assert (result["n"], result["live"]["people_not_there"], result["degradation"]["kinds"]) == (1, 1, {"place": 10})
    assert not any(result["left_out"].values()), json.dumps(result["left_out"])
    assert "people who are not there" in page.read_text()


def test_the_live_figures_of_a_degraded_run_stand_beside_the_clean_ones(manifest):
    corpus = read_corpus([manifest("path,label\nclips/talk.wav,neutral\n")])
    clean, _ = evaluate_corpus(corpus, Settings(), live=True)
    drowned, _ = evaluate_corpus(corpus, Settings(), degrade={"noise": -20}, live=True)
    assert drowned["degradation"]["clean_live"] == clean["live"] != drowned["live"]
    assert tables.live(drowned).header == ["", "clean", "degraded"]


@pytest.mark.parametrize(("live", "remedy"), [(True, "one row with a person"), (False, "only with --live")])
def test_a_manifest_of_nobody_alone_says_what_it_needs(manifest, live, remedy):
    corpus = read_corpus([manifest("path,label\nclips/talk.wav,Nobody\n")], with_empty=live)
    with pytest.raises(InputError, match=remedy):
        evaluate_corpus(corpus, Settings(), live=live)


@pytest.mark.parametrize(("kind", "decibels"), [("place", 10), ("place", 0), ("talker", 12)])
def test_a_recording_is_mixed_in_at_the_level_asked(kind, decibels):
    voice = np.sin(np.arange(32_000) / 5).astype(np.float32)
    other = np.random.default_rng(0).normal(0, 0.003, 5000)
    added = degraded(voice, {kind: decibels}, {kind: other}, np.random.default_rng(0)) - voice
    assert 10 * np.log10(np.mean(voice**2) / np.mean(added**2)) == pytest.approx(decibels, abs=0.1)


def test_the_second_talker_is_another_speaker_who_has_sound(manifest, tmp_path, speech):
    write_sound(tmp_path / "other.wav", speech[-20_000:])
    lines = "clips/talk.wav,sad,a\nclips/talk.wav,happy,a\nclips/smile.mp4,happy,b\nother.wav,sad,c\n"
    rows = read_corpus([manifest(f"path,label,speaker\n{lines}")]).rows
    for seed in range(3):
        talker = Backgrounds({"talker": 12}, None, rows, seed).for_row(rows[0])["talker"]
        assert np.array_equal(talker, whole_sound(rows[-1].path)[0])


def test_a_recording_that_is_lacking_gets_the_remedy(manifest, tmp_path):
    rows = read_corpus([manifest("path,label\nclips/talk.wav,sad\n")]).rows
    with pytest.raises(SettingsError, match="--place FILE"):
        Backgrounds({"place": 10}, None, rows, 0)
    with pytest.raises(SettingsError, match="another row"):
        Backgrounds({"talker": 12}, None, rows, 0).for_row(rows[0])
    write_sound(tmp_path / "silence.wav", np.zeros(8000, np.float32))
    with pytest.raises(InputError, match="has no sound"):
        Backgrounds({"place": 10}, str(tmp_path / "silence.wav"), rows, 0)


def test_a_group_of_kinds_needs_no_recording():
    assert set(parse_degradation(["voice"])) == {"noise", "reverb"}
