import csv
import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_emotion import ModelError, Recognizer, analyze, read_text
from edge_emotion.outputs.text_reading import text_line
from edge_emotion.perception.words.languages import FELT, HEAD_FILE, LanguagesReader
from edge_emotion.runtime.bundle import shipped_folder
from tests.support.pulled import languages_store  # noqa: F401
from tests.support.results import run

pytestmark = pytest.mark.slow


@pytest.fixture
def store(languages_store):  # noqa: F811
    return languages_store


@pytest.mark.parametrize(
    ("text", "language", "label"),
    [
        ("Ich habe solche Angst", "de", "fear"),
        ("Estoy muy feliz, muchas gracias", "es", "happy"),
        ("Estou muito triste com a notícia", "pt", "sad"),
        ("Я в бешенстве, ненавижу это", "ru", "angry"),
        ("मुझे बहुत डर लग रहा है", "hi", "fear"),
        ("我今天非常开心", "zh", "happy"),
    ],
)
def test_a_pulled_language_is_named_and_read(store, text, language, label):
    reading = read_text(text, store=store)
    assert (reading.language, reading.label, tuple(reading.fine)) == (language, label, FELT)
    assert f"language {language}" in text_line(reading).plain
    schema = json.loads((shipped_folder().parent / "edge_emotion/events.schema.json").read_text())
    jsonschema.validate(json.loads(json.dumps(reading.to_dict())), schema)


@pytest.mark.parametrize(
    "text",
    [
        "Je suis très triste aujourd'hui",
        "Sono molto felice di vederti",
        "Ik ben heel erg bang",
        "Я дуже радий тебе бачити",
        "今日はとても悲しいです",
        "Nina furaha sana leo asubuhi",
        "xkcdq zzgrt plmwv",
    ],
)
def test_any_other_language_is_refused(store, text):
    assert read_text(text, store=store).reason == "unknown_language"


def test_english_reads_as_it_does_without_them(store, tmp_path):
    assert read_text("my card was stolen", store=store) == read_text("my card was stolen", store=tmp_path)


@settings(max_examples=40, deadline=None)
@given(text=st.text(st.characters(codec=None), max_size=40))
def test_any_text_gets_a_label_or_a_reason(languages_store, text):  # noqa: F811
    reading = read_text(f"Ich habe heute {text}", store=languages_store)
    assert (reading.label is None) != (reading.reason is None)
    json.dumps(reading.to_dict(), allow_nan=False)


def test_the_longest_text_is_read_in_parts(store):
    assert read_text("Ich habe solche Angst. " * 200, store=store).label == "fear"


def test_the_locked_down_command_reads_and_explains(store):
    done = run("text", "Ich habe heute solche Angst", "--explain", "--store", store, "--format", "jsonl")
    line = json.loads(done.stdout)
    assert (line["label"], line["weightiest"][0]) == ("fear", "Angst")


def test_pushed_words_in_another_language_reach_a_person(store):
    with Recognizer(store=store) as recognizer:
        recognizer.push_text("Estoy muy feliz, muchas gracias", time=0.0)
        readings = [event for event in recognizer.poll() if event.type == "reading"]
    assert readings[-1].people[0].label == "happy"


def test_a_damaged_head_is_named(store, tmp_path):
    (tmp_path / HEAD_FILE).write_bytes((shipped_folder() / HEAD_FILE).read_bytes()[:-500])
    with pytest.raises(ModelError, match=r"languages\.npz is missing or damaged"):
        LanguagesReader(store, folder=tmp_path)


@pytest.mark.real_data
def test_german_speech_is_heard_once_the_languages_are_pulled(store, data):
    with (data / "voices/emotion.csv").open() as lines:
        rows = [row for row in csv.DictReader(lines) if row["corpus"] == "emodb" and row["label"] == "neutral"]
    paths = [data / "voices" / row["path"] for row in rows[:3]]
    summaries = [analyze(path, words=True, transcripts=True, store=store) for path in paths]
    assert sum(read_text(each.transcript or "", store=store).language == "de" for each in summaries) >= 2


def test_a_larger_transcriber_that_is_not_pulled_says_how_to_get_it(store):
    with pytest.raises(ModelError, match="models pull words-small"):
        Recognizer(words=True, transcriber="small", store=store)
