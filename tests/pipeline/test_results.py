"""The one stream of results, and what its privacy filter lets out."""

import pickle

import pytest

from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.results import events_in
from edge_emotion.settings import Settings

SAID = "My giraffe has died and I am so sad"


@pytest.fixture
def results_with(speech, neutral):
    def play(**settings):
        pipeline = Pipeline(Settings(**settings), action_units=True)
        results = []
        for tenth in range(25):
            results += pipeline.push_audio(speech[1600 * tenth :][:1600], 16_000, tenth / 10)
            results += pipeline.push_frame(neutral, tenth / 10)
        return results + pipeline.push_text(SAID, 2.4) + pipeline.flush() + pipeline.close()

    return play


def kinds(results):
    return {type(result).__name__ for result in results}


def test_frames_speech_words_and_utterances_come_in_one_stream_with_the_events(results_with):
    results = results_with(transcripts=True)
    details = {"FrameResult", "SpeechResult", "WordsResult", "TurnResult"}
    assert kinds(results) - kinds(events_in(results)) == details
    assert "Utterance" in kinds(events_in(results))
    assert [each.number for each in results if kinds([each]) == {"FrameResult"}] == list(range(25))
    assert b"giraffe" in pickle.dumps(results)


def test_without_transcripts_no_result_holds_what_was_said_and_none_holds_a_picture(results_with, neutral):
    results = results_with(explain=True)
    assert {"WordsResult", "Utterance"} <= kinds(results)
    assert b"giraffe" not in pickle.dumps(results)
    assert max(len(pickle.dumps(result)) for result in results) < neutral.size / 10


def test_aggregate_mode_lets_no_detail_out(results_with):
    assert kinds(results_with(privacy="aggregate")) == {"Aggregate"}
