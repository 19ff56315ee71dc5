"""A site's own writer, as a function and as a server."""

import threading

import pytest

import edge_emotion
from edge_emotion import Conversation, SettingsError, reply
from tests.support.chat_server import chat_server, completion

LONG_TIMEOUT = {"writer_seconds": 30}
TURN = "Two tickets please"


def test_a_writer_gets_the_turn_the_history_and_what_is_shown_and_its_reply_is_remembered():
    turns = []
    conversation = Conversation(
        ["Hi", "Hello."], writer=lambda turn: turns.append(turn) or "Here you are.", **LONG_TIMEOUT
    )
    answer = conversation.reply("My dog died", emotion="sad")
    conversation.reply(TURN)
    assert (answer.reply, answer.writer, answer.tone, answer.echoes) == ("Here you are.", "site", "gentle", True)
    first, second = turns
    assert (first.text, first.history, first.seen, first.words.label) == ("My dog died", ("Hi", "Hello."), "sad", "sad")
    assert second.history[2:] == ("My dog died", "Here you are.")
    assert "dog" not in repr(first)


@pytest.mark.parametrize(
    "turns", [["I want to kill myself"], ["Call an ambulance"], ["I want to die", TURN], ["Are you human?"]]
)
def test_the_crisis_guard_and_the_admission_of_being_a_machine_come_first(turns):
    asked = []
    conversation = Conversation(writer=asked.append, **LONG_TIMEOUT)
    assert "site" not in [conversation.reply(turn).writer for turn in turns]
    assert asked == []


@pytest.mark.parametrize(
    ("writer", "logged"),
    [(lambda turn: 1 / 0, "ZeroDivisionError"), (lambda turn: 3, "returned int"), (lambda turn: " \n", "no words")],
)
def test_a_writer_that_fails_leaves_the_turn_to_the_phrases_and_is_logged(writer, logged, caplog):
    assert reply(TURN, writer=writer, **LONG_TIMEOUT) == reply(TURN)
    assert logged in caplog.text


def test_a_writer_may_decline_without_a_warning(caplog):
    assert reply(TURN, writer=lambda turn: None, **LONG_TIMEOUT) == reply(TURN)
    assert caplog.text == ""


def test_a_writer_that_hangs_is_given_up_and_its_threads_do_not_pile_up():
    release = threading.Event()
    conversation = Conversation(writer=lambda turn: release.wait(30), writer_seconds=0.05)
    before = threading.active_count()
    assert [conversation.reply(TURN).writer for _ in range(3)] == ["phrases"] * 3
    assert threading.active_count() <= before + 1
    release.set()


def test_what_is_written_becomes_one_line_of_whole_sentences():
    written = reply(TURN, writer=lambda turn: "One\x1b\n two. " * 100, **LONG_TIMEOUT).reply
    assert written == " ".join(["One two."] * 55)


def test_what_cannot_be_a_writer_is_refused():
    async def writer(turn):
        return "Hello."

    for wrong in (writer, "llama.sock"):
        with pytest.raises(SettingsError, match="plain function"):
            Conversation(writer=wrong)
    with pytest.raises(SettingsError, match="aggregate"):
        Conversation(writer=print, privacy="aggregate")
    with pytest.raises(SettingsError, match="respond=True"):
        edge_emotion.stream(demo=True, writer=print)


def test_a_server_gets_the_sites_instructions_whole_exchanges_and_the_expression(tmp_path):
    (phrases := tmp_path / "phrases.toml").write_text('[writer]\ninstructions = "You sell ferry tickets."')
    with chat_server("<think>Hm.</think> That is four pounds.") as server:
        options = {"writer_socket": server.path, "writer_model": "small", "phrases": phrases, **LONG_TIMEOUT}
        answer = reply(TURN, ["Welcome.", "Hi", "Hello."], "sad", **options)
    assert (answer.reply, answer.writer) == ("That is four pounds.", "site")
    ((route, request),) = server.requests
    system, *turns = request["messages"]
    assert (route, request["model"]) == ("/v1/chat/completions", "small")
    assert system["content"].startswith("You sell ferry tickets.")
    assert "face or voice: sad" in system["content"]
    assert [tuple(each.values()) for each in turns] == [("user", "Hi"), ("assistant", "Hello."), ("user", TURN)]


def test_a_completion_that_was_cut_off_ends_with_its_last_whole_sentence():
    with chat_server("") as server:
        server.answer = completion("Here you are. And if you", "length")
        assert reply(TURN, writer_socket=server.path, **LONG_TIMEOUT).reply == "Here you are."


@pytest.mark.parametrize(
    ("status", "answer", "logged"),
    [
        (503, TURN.encode(), "HTTP 503"),
        (200, b"<html>", "no chat completion"),
        (200, b'{"choices": []}', "no chat completion"),
        (200, completion(None), "no chat completion"),
    ],
)
def test_a_server_that_fails_leaves_the_turn_to_the_phrases_and_the_log_quotes_nobody(status, answer, logged, caplog):
    with chat_server("") as server:
        server.status = status
        server.answer = answer
        assert reply(TURN, writer_socket=server.path, **LONG_TIMEOUT).writer == "phrases"
    assert logged in caplog.text
    assert "tickets" not in caplog.text


def test_a_server_that_is_not_running_is_named(tmp_path, caplog):
    assert reply(TURN, writer_socket=tmp_path / "s", **LONG_TIMEOUT).writer == "phrases"
    assert "cannot be reached" in caplog.text
