"""What people say at a kiosk. The floors follow `python -m tools.scoring.kiosk` on valid, not the targets."""

import numpy as np
import pytest

from edge_emotion import read_text
from edge_emotion.api.text import shared_reader
from edge_emotion.outputs.text_reading import text_line
from edge_emotion.perception.words.tokenizer import SPECIAL, Tokenizer
from edge_emotion.settings import Settings
from tools.text.lines import held_out_lines

LINES = held_out_lines("valid")


@pytest.fixture(scope="module")
def reader():
    return shared_reader(Settings())


def test_a_denied_emotion_is_seldom_given(reader):
    denied = [(kind.removeprefix("denied_"), text) for kind in LINES if "denied" in kind for text in LINES[kind]]
    assert np.mean([reader.read(text).label == emotion for emotion, text in denied]) < 0.15
    assert [read_text(text).label for text in ("I am not angry", "I don't feel lonely anymore")] == ["neutral"] * 2


@pytest.mark.parametrize(
    ("text", "label"), [("I have never been so furious", "angry"), ("I can't stop crying about it", "sad")]
)
def test_a_negation_that_denies_nothing_keeps_the_emotion(text, label):
    assert read_text(text).label == label


def test_most_sarcasm_is_not_happy_and_sincere_thanks_are(reader):
    assert np.mean([reader.read(text).label != "happy" for text in LINES["sarcasm"]]) >= 0.7
    thanks = [reader.read(text) for text in LINES["thanks"]]
    assert np.mean([each.label == "happy" and each.irony < 0.5 for each in thanks]) >= 0.85


def test_a_calm_complaint_is_scored_and_shown():
    reading = read_text("This is the third time I've tried and it still doesn't work.")
    assert reading.complaint > 0.5 > read_text("Two tickets please").complaint
    assert "a complaint" in text_line(reading).plain


@pytest.mark.parametrize(
    ("head", "kind"),
    [
        ("complaint", "complaint"),
        ("crisis", "crisis"),
        ("wants_person", "person"),
        ("wants_refund", "refund"),
        ("resolved", "resolved"),
        ("all_clear", "all_clear"),
    ],
)
def test_a_service_head_fires_on_its_kind_and_not_on_plain_requests(reader, head, kind):
    own, plain = ([getattr(reader.meaning(text), head) >= 0.5 for text in LINES[each]] for each in (kind, "request"))
    assert np.mean(own) >= 0.6
    assert np.mean(plain) <= 0.1


def test_the_embedding_follows_the_topic_and_not_the_emotion(reader):
    texts = ("I am furious, where can I park my car", "which way is the parking garage", "I am furious about this soup")
    asked, same_topic, same_emotion = (reader.meaning(text).embedding for text in texts)
    assert asked @ same_topic > asked @ same_emotion


@pytest.mark.parametrize(("word", "lookalike"), [("untied", "united"), ("braking", "barking"), ("causal", "casual")])
def test_a_real_word_is_not_taken_for_a_typo(reader, word, lookalike):
    assert not np.array_equal(reader.logits(word), reader.logits(lookalike))


def test_the_first_tokenizer_still_unswaps_every_word():
    vocabulary = [*SPECIAL, "united", "un", "##tied"]
    assert Tokenizer(vocabulary).tokens("untied") == [4]
    assert Tokenizer(vocabulary, ["untied"]).tokens("untied") == [5, 6]


@pytest.mark.parametrize(("emoji", "label"), [("💓", "happy"), ("🫶", "happy"), ("💔", "sad"), ("🤬", "angry")])
def test_an_emoji_is_read_as_people_use_it(emoji, label):
    assert read_text(emoji).label == label
