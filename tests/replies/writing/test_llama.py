"""The writer against the real llama.cpp."""

import pytest

from edge_emotion import reply
from edge_emotion.replies.writing import chat_server
from tests.support.llama import llama_server

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def options():
    with llama_server() as path:
        yield {"writer_socket": path, "writer_seconds": 30}


def test_a_reasoning_model_is_told_not_to_think_and_its_stream_is_made_speakable(options):
    answer = reply("Which platform for Leeds?", ["Hello", "Hi there."], **options)
    assert (answer.reply, answer.writer) == ("Platform two. Mind the gap!", "site")


def test_a_model_that_thinks_anyway_is_named_as_the_cause(options, monkeypatch, caplog):
    monkeypatch.setattr(chat_server, "NO_THINKING", {})
    assert reply("Which platform for Leeds?", **options).writer == "phrases"
    assert "only thought" in caplog.text


def test_a_reply_that_runs_out_of_tokens_ends_with_its_last_whole_sentence(options, monkeypatch, caplog):
    monkeypatch.setattr(chat_server, "MAX_TOKENS", 5)
    assert reply("Which platform for Leeds?", **options).reply == "Platform two."
    assert caplog.text == ""
