"""A site's own writer, as a function and as a server."""

import itertools
import threading
import time

import pytest

import edge_emotion
from edge_emotion import Conversation, SettingsError, reply
from edge_emotion.replies.writing.writer import TimedWriter
from tests.support.chat_server import STREAM_HEAD, chat_server, completion, stream_piece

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
        (503, TURN.encode(), "still loading"),
        (500, TURN.encode(), "HTTP 500"),
        (200, completion("<think>They want tickets. So"), "only thought"),
        (200, completion("And so on and", "length"), "ended no sentence"),
        (200, b"<html>", "no chat completion"),
        (200, b'{"choices": []}', "wrote nothing"),
        (200, completion(None), "wrote nothing"),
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


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("They want a ticket. Be kind.\n</think>\n\nHere you are.", "Here you are."),
        ("**Two** tickets are *£4.50* \U0001f3ab. Enjoy! \u2764\ufe0f", "Two tickets are £4.50. Enjoy!"),
        (
            "## Fares\n- Adult: `4`\n- Child: _2_\nSee [the map](http://a.b/c).",
            "Fares. Adult: 4. Child: 2. See the map.",
        ),
        ("It is 20°C at gate B_2.", "It is 20°C at gate B_2."),
    ],
)
def test_thinking_markdown_and_emoji_are_not_spoken(written, spoken):
    assert reply(TURN, writer=lambda turn: written, **LONG_TIMEOUT).reply == spoken
    assert reply(TURN, writer=lambda turn: iter(written), **LONG_TIMEOUT).reply == spoken


def test_the_first_sentence_is_given_out_while_the_rest_is_written():
    given = []
    taken = threading.Event()

    def writer(turn):
        yield from ("Here you", " are. That is 4.")
        assert taken.wait(30)
        yield "50, please."

    written = TimedWriter(writer, 30).write(None, lambda text: (given.append(text), taken.set()))
    assert (given[0], written) == ("Here you are.", "Here you are. That is 4.50, please.")


def test_a_writer_that_has_thought_aloud_once_is_heard_out_before_anything_is_spoken():
    def writer(turn):
        yield "They want a ticket. So"
        time.sleep(turn)
        yield " be kind.</think>Here you are."

    timed = TimedWriter(writer, 30)
    given = []
    assert [timed.write(seconds, given.append) for seconds in (0, 0.7)] == ["Here you are."] * 2
    assert not any("ticket" in text for text in given)


def test_a_writer_that_fails_in_mid_reply_keeps_its_whole_sentences(caplog):
    def writer(turn):
        yield "Here you are. And"
        raise OSError

    assert reply(TURN, writer=writer, **LONG_TIMEOUT).reply == "Here you are."
    assert "cut short" in caplog.text


@pytest.mark.parametrize(
    ("start", "drop"), [(b"HTTP/1.0 200 OK\r\nX-Slow: ", b"a"), (STREAM_HEAD, b":"), (STREAM_HEAD, stream_piece("a "))]
)
def test_a_server_that_drips_is_given_up_and_the_next_turn_is_asked_anew(start, drop, caplog):
    with chat_server("Here you are.") as server:
        server.raw = itertools.chain([start], (time.sleep(0.02) or drop for _ in range(1500)))
        conversation = Conversation(writer_socket=server.path, writer_seconds=0.7)
        assert conversation.reply(TURN).writer == "phrases"
        server.raw = [STREAM_HEAD, stream_piece("Here "), stream_piece("you are."), b"data: [DONE]\n\n"]
        assert conversation.reply(TURN).reply == "Here you are."
    assert "took over" in caplog.text
