"""`--respond` in `stream`, in Python and in the daemon, with the real transcriber, voice and sound server."""

import json
import signal
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest

import edge_emotion
from edge_emotion.replies.speaking.media import wav_file
from edge_emotion.replies.speaking.speech import SAMPLE_RATE
from tests.privacy.test_trace import trace
from tests.support.chat_server import chat_server
from tests.support.daemon import daemon
from tests.support.devices import virtual_microphone
from tests.support.pulled import store_with
from tests.support.results import of_type, people, run, status, wait_for
from tests.support.streaming import streaming

LONG = "I am sorry that this has happened to you today."
PHRASES = "replace = true\n" + "".join(f'[{mood}]\nopening = "{LONG}"\n' for mood in ("bad", "good", "neutral"))


@pytest.fixture(scope="module")
def store():
    return store_with("words", "speech")


@pytest.fixture(scope="module")
def news(voice, tmp_path_factory):
    file = tmp_path_factory.mktemp("news") / "news.wav"
    said = voice.synthesize("My wallet was stolen this morning.", "calm")
    file.write_bytes(wav_file(np.concatenate([np.zeros(SAMPLE_RATE // 2, np.float32), *said])))
    return file


@contextmanager
def recording(room, file):
    """Yields a function that gives all that has sounded in the room, at 8 kHz."""
    record = ["parec", "-d", "room.monitor", "--format=s16le", "--rate=8000", "--channels=1", "--latency-msec=50"]
    with file.open("wb") as tape, subprocess.Popen(record, env=room.env, stdout=tape) as recorder:
        try:
            yield lambda: np.abs(np.fromfile(file, np.int16)) > 300
        finally:
            recorder.kill()


def test_it_answers_into_the_room_that_it_hears_does_not_hear_itself_and_stops_at_a_pause(store, news, tmp_path):
    (phrases := tmp_path / "phrases.toml").write_text(PHRASES)
    options = ["--no-camera", "--respond", "--transcripts", "--store", store, "--phrases", phrases]
    with (
        virtual_microphone() as room,
        recording(room, tmp_path / "tape") as loud,
        streaming(*options, env=room.env) as until,
    ):
        assert until(lambda event: True)["message"].startswith("Privacy mode local: no network")
        until(lambda event: event["type"] == "reading")
        room.play(news)
        told, events = len(loud()) + 4000, []
        answer = until(lambda event: event["type"] == "reply")
        assert (answer["tone"], "stolen" in answer["event"]) == ("gentle", True)
        until(lambda event: events.append(event) or (loud()[told:].any() and not loud()[-16_000:].any()))
        whole_reply = np.ptp(np.flatnonzero(loud()[told:]))
        assert whole_reply > 1.5 * 8000
        assert {event["type"] for event in events} <= {"reading", "leave", "visit", "status", "change"}
        assert not any(person["speaking"] for person in people(events))

        room.play(news)  # It hears again.
        told = len(loud()) + 4000
        until(lambda event: event["type"] == "reply")
        until(lambda event: loud()[told:].any())
        until.process.send_signal(signal.SIGUSR1)
        until(status("stream", "paused"))
        paused = len(loud())
        wait_for(lambda: len(loud()) > paused + 12_000)
        assert not loud()[paused + 8000 :].any()


def test_a_recording_is_answered_in_writing_under_the_lock_down_and_the_words_stay_in(store, news, tmp_path):
    printed = tmp_path / "printed"
    before = f"import sys; sys.stdout = open({str(printed)!r}, 'w')"
    flags = ("--respond", "--store", store, "--backend", "onnxruntime")
    traced = trace(tmp_path, "stream", "--input", news, *flags, before=before)
    assert traced == ([], [], {str(printed)})
    events = [json.loads(line) for line in printed.read_text().splitlines()]
    (unspoken,) = filter(status("reply", "unspoken"), events)
    assert "--transcripts" in unspoken["message"]
    assert [(each["tone"], each["reply"], each["event"]) for each in of_type(events, "reply")] == [
        ("gentle", None, None)
    ]
    assert "wallet" not in printed.read_text()


def test_in_aggregate_mode_it_speaks_and_tells_nothing_of_it(store, news, tmp_path):
    (phrases := tmp_path / "phrases.toml").write_text(PHRASES.replace(LONG, "Sorry."))
    options = ["--respond", "--privacy", "aggregate", "--store", store, "--phrases", phrases]
    with virtual_microphone() as room, recording(room, tmp_path / "tape") as loud:
        done = run("stream", "--input", news, *options, env=room.env)
        wait_for(lambda: loud().any())
    assert {(event["type"], event.get("source")) for event in done.events} == {
        *(("status", "privacy"), ("status", "backend"), ("aggregate", None))
    }


def test_a_python_stream_gives_the_reply_of_the_hosts_writer_which_heard_the_voice(store, news):
    turns = []
    replies = []
    options = {"store": store, "loudspeaker": "no such card", "transcripts": True, "writer_seconds": 30}
    events = edge_emotion.stream(input=news, respond=True, writer=lambda turn: turns.append(turn) or "Oh.", **options)
    events.on(edge_emotion.Reply, replies.append)
    events.run()
    assert [(each.reply, each.writer, each.id) for each in replies] == [("Oh.", "site", "p1")]
    assert [("stolen" in each.text, each.voice is not None) for each in turns] == [(True, True)]


def test_the_daemon_speaks_a_servers_reply_under_the_lock_down_and_logs_none_of_it(store, news, tmp_path):
    (phrases := tmp_path / "phrases.toml").write_text("version = 1")
    (settings := tmp_path / "settings.toml").write_text("respond = true")
    options = ["--config", settings, "--no-camera", "--transcripts", "--store", store, "--phrases", phrases]
    options += ["--log-dir", tmp_path / "log", "--writer-seconds", 30]
    with (
        virtual_microphone() as room,
        recording(room, tmp_path / "tape") as loud,
        chat_server(f"Sorry about the wallet. {LONG}") as writer,
        daemon(*options, "--writer-socket", writer.path, env=room.env) as process,
    ):
        client = process.connect()
        assert "goes to the writer" in client.until(status("privacy", "ok"))["message"]
        client.until(status("microphone", "ok", "silent"))
        room.play(news)
        told = len(loud()) + 4000
        assert client.until(lambda event: event["type"] == "reply")["reply"] == f"Sorry about the wallet. {LONG}"
        client.until(lambda event: loud()[told:].any())
        assert client.ask("stop_speaking")["ok"]
        stopped = len(loud())
        wait_for(lambda: len(loud()) > stopped + 12_000)
        assert not loud()[stopped + 6000 :].any()

        for file, text, complaint in (
            (phrases, "[sadd]", "Did you mean sad"),
            (settings, "version = 1", "Add --respond"),
        ):
            file.write_text(text)
            process.send_signal(signal.SIGHUP)
            assert complaint in client.until(status("settings", "rejected"))["message"]
        phrases.write_text(PHRASES)
        settings.write_text("respond = true")
        process.send_signal(signal.SIGHUP)
        assert "was read again" in client.until(status("settings", "ok"))["message"]
    logged = "".join(file.read_text() for file in (tmp_path / "log").iterdir())
    assert ('"enter"' in logged, "wallet" in logged, '"type":"reply"' in logged.replace(" ", "")) == (
        True,
        False,
        False,
    )
