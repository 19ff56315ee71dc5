"""The words channel with the real models: Whisper, and text that a host pushes."""

import json
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import edge_emotion
from edge_emotion import InputError, Recognizer, SettingsError
from edge_emotion.perception.words.transcriber import Transcriber
from edge_emotion.privacy.transcripts import without_words
from tests.support.daemon import daemon
from tests.support.media import write_sound
from tests.support.pulled import words_store  # noqa: F401
from tests.support.results import of_type, people, run, someone, timeless
from tools.voice.clips import read_sound

SPOKEN = "my face is drawn"
BAD_NEWS = "my card was stolen"


@pytest.fixture(scope="module")
def store(words_store):  # noqa: F811
    return words_store


@pytest.fixture(scope="module")
def clip(speech, tmp_path_factory):
    """It ends as the speech does."""
    return write_sound(tmp_path_factory.mktemp("words") / "clip.wav", speech)


def test_a_file_gives_the_same_words_on_every_run_and_the_last_reading_has_them(store, clip):
    runs = [list(edge_emotion.stream(input=clip, words=True, transcripts=True, store=store)) for _ in range(2)]
    assert timeless(runs[0]) == timeless(runs[1])
    (said,) = of_type(runs[0], "transcript")
    assert (SPOKEN in said.text, said.id, people(runs[0])[-1].words is not None) == (True, "p1", True)


def test_a_summary_has_the_words_and_their_text_only_on_request(store, clip):
    (plain,) = run("analyze", clip, "--words", "--explain", "--store", store).events
    assert (plain["words"] is not None, "transcript" in plain, "drawn" in json.dumps(plain)) == (True, False, False)
    asked = edge_emotion.analyze(clip, words=True, transcripts=True, explain=True, store=store)
    assert SPOKEN in asked.transcript
    assert all(cue.text.lower() in asked.transcript.lower() for cue in asked.cues if cue.channel == "words")


@pytest.mark.parametrize("seconds", [1.15, 1.5, 1.95])
def test_turning_words_on_does_not_change_the_voice_channel(store, speech, tmp_path, seconds):
    short = write_sound(tmp_path / "short.wav", speech[: round(16_000 * seconds)])
    without = edge_emotion.analyze(short).voice
    assert edge_emotion.analyze(short, words=True, store=store).voice.scores == without.scores


def test_the_transcriber_itself_gives_no_words_for_silence_or_noise(store):
    transcriber, noise = Transcriber(store), np.random.default_rng(0).normal(0, 0.1, 32_000).astype(np.float32)
    assert [transcriber.transcribe(samples) for samples in (0 * noise, noise)] == [None, None]


def test_another_language_gives_no_words(store, data):
    assert Transcriber(store).transcribe(read_sound(min((data / "voices/emodb").iterdir()))) is None


def test_a_model_that_is_not_pulled_is_not_fetched(store, tmp_path):
    done = run("stream", "--demo", "--words", "--store", tmp_path)
    assert (done.returncode, "edge-emotion models pull words" in done.stderr, os.listdir(tmp_path)) == (1, True, [])


def test_transcripts_without_words_is_refused():
    with pytest.raises(SettingsError, match="--words"):
        edge_emotion.stream(demo=True, transcripts=True)


def test_the_daemon_serves_transcripts_but_does_not_log_them_unasked(store, clip, tmp_path):
    flags = ("--words", "--transcripts", "--explain", "--store", store, "--log-readings", "--log-dir", tmp_path)
    with daemon("--input", clip, "--loop", "--no-realtime", *flags) as process:
        client = process.connect()
        assert SPOKEN in client.until(lambda event: event["type"] == "transcript")["text"]
        client.until(someone(lambda person: person["words"]))
    events = [json.loads(line) for file in tmp_path.glob("events-*") for line in file.read_text().splitlines()]
    assert any(person["words"] for person in people(events))
    logged = "".join(file.read_text() for file in tmp_path.iterdir())
    assert [word for word in [SPOKEN, "above all", '"word"'] if word in logged] == []


def test_every_thread_of_the_transcriber_begins_inside_the_lock(store):
    program = f"""
import os
from edge_emotion.cli import main
from edge_emotion.privacy import policy
lock = policy.apply_lock
policy.apply_lock = lambda *given: (print("threads", len(os.listdir("/proc/self/task"))), lock(*given))[1]
import sys; sys.argv[1:] = "stream --demo --duration 0.2 --words --threads 2 --store".split() + [{store!r}]
main.main()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert done.stdout.startswith(b"threads 1\n")


def calm(recognizer, frame, start, stop):
    for tick in range(start, stop):
        recognizer.push_frame(frame, tick / 10)
    return people(recognizer.poll())


def test_bad_news_shows_through_a_neutral_face_and_then_fades(neutral):
    recognizer = Recognizer()
    assert calm(recognizer, neutral, 0, 10)[-1].label == "neutral"
    recognizer.push_text(BAD_NEWS, 0.9)
    (person,) = people(recognizer.poll())
    assert (person.id, person.label in ("sad", "angry", "fear"), person.valence < 0) == ("p1", True, True)
    assert [(it.label, it.words) for it in calm(recognizer, neutral, 10, 60)[-1:]] == [("neutral", None)]


def test_flat_words_leave_a_smile_alone(smile):
    recognizer = Recognizer()
    calm(recognizer, smile, 0, 5)
    recognizer.push_text("the train leaves at nine", 0.5)
    assert {(it.label, it.conflict, it.words is None) for it in calm(recognizer, smile, 5, 15)} == {
        ("happy", False, False)
    }


def test_text_alone_is_a_person_with_no_box_and_starts_no_thread():
    recognizer, threads = Recognizer(), threading.active_count()
    recognizer.push_text("this is wonderful, thank you so much", time=100.0)
    events = recognizer.poll()
    assert [(person.box, person.label) for person in people(events)] == [(None, "happy")]
    assert (threading.active_count(), "wonderful" in json.dumps(timeless(events))) == (threads, False)


def test_with_two_faces_text_goes_to_the_id_that_is_named_or_to_neither(neutral):
    recognizer, two = Recognizer(), np.hstack([neutral, neutral])
    calm(recognizer, two, 0, 5)
    recognizer.push_text(BAD_NEWS, 0.5, id="p2")
    recognizer.push_text(BAD_NEWS, 0.5)
    assert [(it.id, it.words is None) for it in calm(recognizer, two, 5, 8)[-3:]] == [
        ("p1", True),
        ("p2", False),
        ("p3", False),
    ]


@pytest.mark.parametrize(
    ("text", "given"), [(None, {}), (b"x", {}), ("x" * 5001, {}), ("hello", {"id": "p9"})], ids=range(4)
)
def test_text_that_cannot_be_used_changes_nothing(text, given):
    recognizer = Recognizer()
    with pytest.raises(InputError):
        recognizer.push_text(text, 50.0, **given)
    recognizer.push_text("", 1.0)
    assert people(recognizer.poll()) == []


def test_aggregate_mode_lets_no_transcript_out():
    recognizer = Recognizer(privacy="aggregate", transcripts=True, explain=True, bucket_seconds=1)
    for time in (0.0, 2.0):
        recognizer.push_text(BAD_NEWS, time)
    assert {event.type for event in recognizer.poll()} == {"aggregate"}


def test_what_the_log_keeps_has_the_words_label_and_none_of_the_words():
    recognizer = Recognizer(transcripts=True, explain=True)
    recognizer.push_text("the lift is terrifying", 0.0)
    events = recognizer.poll()
    kept = list(without_words(events))
    assert json.dumps(timeless(events)).count("terrifying") == 3, "in the transcript, a cue and the explanation"
    assert ("terrifying" in json.dumps(timeless(kept)), people(kept)[0].words) == (False, people(events)[0].words)
