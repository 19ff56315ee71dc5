import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import LABELS, InputError, ModelError, read_text
from edge_emotion.runtime.bundle import shipped_folder
from tests.support.results import COMMAND


def run(*arguments, given=b""):
    done = subprocess.run([*COMMAND, "text", *arguments], input=given, capture_output=True, timeout=60)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("I passed the exam and I could not be happier!", "happy"),
        ("my old cat died this morning", "sad"),
        ("I AM FURIOUS WITH THIS STUPID MACHINE", "angry"),
        ("im so scraed, somone is following me", "fear"),
        ("that smell is revolting", "disgust"),
        ("wow i never expected that", "surprise"),
        ("which platform does the train leave from", "neutral"),
        ("😭😭", "sad"),
        (":)", "happy"),
    ],
)
def test_written_transcribed_and_mistyped_text_gets_its_label(text, label):
    assert read_text(text).label == label


def test_a_negation_turns_the_sentiment():
    plain, negated = read_text("I am happy with this"), read_text("I am not happy with this")
    assert (plain.sentiment, negated.sentiment) == ("positive", "negative")
    assert plain.valence > 0 > negated.valence


def test_several_fine_labels_can_hold_at_once():
    assert {"gratitude", "love"} <= set(read_text("Thank you so much, I love it!").fine_labels)


def test_the_turns_before_change_the_reading():
    glad, grim = (read_text("it was yesterday", [turn, "When?"]) for turn in ("I got married!", "My father died."))
    assert glad.scores["happy"] > grim.scores["happy"]
    assert grim.situation != glad.situation


@pytest.mark.parametrize("text", ["", "  \t", "...", "1234", "\u200b"])
def test_no_words_give_no_label(text):
    assert read_text(text).to_dict().items() >= {"label": None, "scores": None, "reason": "no_words"}.items()


@pytest.mark.parametrize(
    "text",
    ["Je suis très triste aujourd'hui", "ich habe grosse angst", "Sono molto felice!", "Я очень рад", "我很生气"],
)
def test_another_language_is_not_guessed_at(text):
    reading = read_text(text, ["Hello, how are you today?"])
    assert (reading.label, reading.scores, reading.reason) == (None, None, "unknown_language")


def test_the_end_of_a_long_text_counts():
    dull = "The meeting is in room four on the second floor. " * 14
    assert read_text(dull + "I am terrified and shaking. " * 30).scores["fear"] > 5 * read_text(dull).scores["fear"]


@pytest.mark.parametrize(("text", "context"), [("a" * 5001, ()), (b"hello", ()), ("hello", [3]), ("hello", None)])
def test_what_is_not_a_text_or_is_too_long_is_refused(text, context):
    with pytest.raises(InputError):
        read_text(text, context)


@given(st.text(max_size=80), st.lists(st.text(max_size=20), max_size=2))
def test_any_text_gets_a_label_or_a_reason(text, context):
    reading = read_text(text, context)
    assert (reading.label is None) != (reading.reason is None)
    json.dumps(reading.to_dict(), allow_nan=False)
    if reading.scores:
        assert tuple(reading.scores) == LABELS
        assert sum(reading.scores.values()) == pytest.approx(1, abs=1e-3)
        assert (len(reading.fine), len(reading.situation_scores)) == (28, 32)


def test_a_bundle_from_before_the_text_model_uses_the_shipped_one(tmp_path):
    manifest = json.loads((shipped_folder() / "manifest.json").read_text())
    del manifest["models"]["text"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert read_text("what a day", models=tmp_path) == read_text("what a day")


def test_a_damaged_vocabulary_is_named(tmp_path):
    shutil.copytree(shipped_folder(), tmp_path, dirs_exist_ok=True)
    (tmp_path / "text.vocabulary.txt").write_text("[PAD]\n")
    with pytest.raises(ModelError, match=r"text\.vocabulary\.txt is damaged"):
        read_text("what a day", models=tmp_path)


def test_without_onnxruntime_the_error_says_that_no_other_back_end_will_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ModelError, match=r"onnxruntime alone, whatever `backend` says\..* install .*onnxruntime"):
        read_text("what a day", backend="litert")


def test_the_command_gives_what_python_gives():
    status, lines, _ = run("oh, great", "--context", "The last train has left.")
    expected = json.loads(json.dumps(read_text("oh, great", ["The last train has left."]).to_dict()))
    assert (status, lines) == (0, [expected])


def test_each_line_gets_one_result_even_an_empty_or_a_refused_one():
    status, lines, errors = run("--explain", given=b"the food was disgusting\n\n" + b"x" * 200_000 + b"\nthanks a lot")
    assert [line["reason"] for line in lines] == [None, "no_words", "too_long", None]
    assert lines[0]["weightiest"][0] == "disgusting"
    assert status == 1
    assert "line 3" in errors


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows_reads_as_a_clean_one(encoding):
    texts = ["I can\u2019t wait for the café to open", "how dare you"]
    _, lines, _ = run(given="".join(f"{text}\r\n" for text in texts).encode(encoding))
    assert [line["scores"] for line in lines] == [read_text(text).scores for text in texts]
