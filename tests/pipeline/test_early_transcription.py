"""Transcription that begins at a lull, on scripted sound, with a scripted gate and transcriber."""

from types import SimpleNamespace

import numpy as np
import pytest

from edge_emotion.events import TextReading
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.pipeline.scheduler import Scheduler
from edge_emotion.pipeline.words import WordsStage
from edge_emotion.settings import Settings
from edge_emotion.tracking.speakers import SpokenTurn
from edge_emotion.tracking.turns.delay import SoundDelay
from edge_emotion.tracking.turns.finder import TurnFinder
from tests.support.script import activity

RATE = 16_000


def play(spans, respond=True, forget_at=None, faint=(), missed=()):
    """When each transcription began, and each utterance that came out, with its time.

    Someone speaks in the `spans`, and in the `faint` ones only the gate hears them. A text is its seconds of speech.
    The gate does not hear the `missed` ones.
    """
    began = []
    said = []

    def transcribe(samples, short):
        began.append(time)
        return f"{np.count_nonzero(np.abs(samples) > 0.1) / RATE:.1f}"

    reader = SimpleNamespace(read=lambda text, context: TextReading())
    models = SimpleNamespace(transcriber=SimpleNamespace(transcribe=transcribe), reader=reader)
    finder = TurnFinder(SoundDelay())
    sound = SoundTimeline(20)
    stage = WordsStage(Settings(demo=True, respond=respond), models, sound, Outbox(Scheduler({})))
    noise = np.random.default_rng(0).choice(np.float32([-0.5, 0.5]), (RATE // 10, 1))
    for tenth in range(1, 70):
        time = tenth / 10
        sound.write(noise * any(start < time <= end for start, end in (*spans, *missed)), RATE, time - 0.1)
        if time == forget_at:
            stage.forget()
            break
        if tenth % 2 == 0:
            finder.hear(time, activity(time, lambda when: any(start < when < end for start, end in (*spans, *faint))))
            while turn := finder.next_ended([]):
                stage.submit(SpokenTurn(turn, None, []))
            stage.follow(time, finder.current)
        stage.deliver_transcripts(time, lambda spoken: None)
        said += [(time, each.text) for each in stage.report(time)]
    stage.deliver_transcripts(time, lambda spoken: None)
    return began, said + stage.report(time)


def test_it_begins_at_the_lull_and_the_words_still_come_once_when_the_turn_ends():
    assert play([(2, 3.1)], respond=False) == ([3.6], [(3.6, "1.1")])
    assert play([(2, 3.1)]) == ([3.4], [(3.6, "1.1")])


@pytest.mark.parametrize("resumes", [3.35, 3.45])
def test_someone_who_goes_on_after_a_lull_is_transcribed_whole(resumes):
    spans = [(2, 3.1), (resumes, 4.5)]
    assert play(spans)[1] == play(spans, respond=False)[1]
    assert len(play(spans)[1]) == 1


def test_a_last_word_that_only_the_gate_hears_is_not_cut_off():
    began, said = play([(2, 3.1)], faint=[(3.4, 3.56)])
    assert (began, len(said)) == ([3.4, 3.8], 1)


def test_early_words_do_not_outlast_a_pause_of_the_stream():
    assert play([(2, 3.1)], forget_at=3.5) == ([3.4], [])


def test_a_loud_word_that_the_gate_missed_is_transcribed_with_the_next_turn():
    assert [text for _, text in play([(0.5, 1.5), (4, 5)], respond=False, missed=[(2.5, 2.9)])[1]] == ["1.0", "1.4"]
