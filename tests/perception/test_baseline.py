"""The running baseline of a site's ordinary talk."""

import numpy as np
import pytest

import edge_emotion
from edge_emotion.events import LABELS
from edge_emotion.perception.voice import baseline
from edge_emotion.perception.voice.baseline import VoiceBaseline
from tests.support.results import people

ORDINARY = np.array([2.4, -0.4, -0.4, -0.4, -0.4, -0.4, -0.4])
SAD = np.eye(len(LABELS))[LABELS.index("sad")]
ANGRY = np.eye(len(LABELS))[LABELS.index("angry")]


def after(utterances):
    site = VoiceBaseline(ORDINARY)
    for logits in utterances:
        site.add(logits)
    return site


def test_talk_that_only_sounds_sad_here_reads_neutral_and_anger_stays():
    site = after([ORDINARY + 2 * SAD] * 150 + [ORDINARY + 6 * ANGRY] * 30)
    assert LABELS[(ORDINARY + 3.2 * SAD - site.offset).argmax()] == "neutral"
    assert LABELS[(ORDINARY + 6 * ANGRY - site.offset).argmax()] == "angry"


def test_lasting_anger_never_becomes_ordinary():
    assert not after([ORDINARY + 6 * ANGRY] * 1000).offset.any()


def test_a_few_utterances_change_nothing():
    assert not after([ORDINARY + 2 * SAD] * 20).offset.any()


def test_it_forgets_an_earlier_room():
    assert after([ORDINARY + 2 * SAD] * 300 + [ORDINARY] * 300).offset == pytest.approx(0)


def test_the_pipeline_learns_it_unless_it_is_turned_off(speech, monkeypatch):
    monkeypatch.setattr(baseline, "SETTLING", (0, 1))
    monkeypatch.setattr(baseline, "MIN_NEUTRAL_SHARE", 0)
    sound = np.tile(np.concatenate([speech[:48_000], np.zeros(48_000, np.float32)]), 2)

    def last_scores(**settings):
        with edge_emotion.Recognizer(**settings) as recognizer:
            for start in range(0, len(sound), 3200):
                recognizer.push_audio(sound[start : start + 3200], 16_000, start / 16_000)
            return [person.voice.scores for person in people(recognizer.poll()) if person.voice][-1]

    learned = last_scores()
    fixed = last_scores(voice_baseline=False)
    assert learned != fixed
    monkeypatch.setattr(baseline, "STRENGTH", 0)
    assert last_scores() == fixed


def test_a_wipe_forgets_it(speech, monkeypatch):
    monkeypatch.setattr(baseline, "SETTLING", (0, 1))
    monkeypatch.setattr(baseline, "MIN_NEUTRAL_SHARE", 0)
    sound = np.concatenate([speech[:48_000], np.zeros(16_000, np.float32)])

    def scores_after_a_wipe(**settings):
        with edge_emotion.Recognizer(**settings) as recognizer:
            recognizer.push_audio(sound, 16_000, 0)
            recognizer.wipe()
            recognizer.poll()
            recognizer.push_audio(sound[:48_000], 16_000, 4)
            return [person.voice.scores for person in people(recognizer.poll()) if person.voice][-1]

    assert scores_after_a_wipe() == scores_after_a_wipe(voice_baseline=False)
