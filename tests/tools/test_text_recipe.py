import json

import numpy as np
import pytest

from edge_emotion import InputError
from edge_emotion.perception.words.heads import FINE, PLACES
from tools.text.corpora import read_split, without_held_out
from tools.text.examples import chances, example
from tools.text.own import read_own

FIELDS = {"text": "Utterance", "labels": "feelings", "context": "before"}
RECORD = {"Utterance": "At last, it works", "feelings": {"relief": 0.9, "joy": 0.4}, "before": ["It broke."]}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORD) + "\n\n",
        '\ufeffUtterance;Feelings;before\r\nAt last, it works;"relief:0,9; Joy:0,4";It broke.\r\n;;\r\n',
        'utterance,before,joy,relief,anger\n"At last, it works",It broke.,0.4,0.9,\n',
    ],
)
def test_own_texts_are_read_from_the_fields_that_the_user_names(tmp_path, content):
    (tmp_path / "own").write_bytes(content.encode())
    (read,) = read_own(tmp_path / "own", FIELDS)
    assert (read.text, read.context, read.truth("emotion")) == ("At last, it works", ("It broke.",), "happy")
    assert read.target[PLACES["fine"]] == pytest.approx([RECORD["feelings"].get(name, 0) for name in FINE])


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("sentence,labels\nhello,joy\n", "--field text=NAME"),
        ("text,labels\nhello,joy\nbye,glee\n", "Line 3 .* labels \\(glee\\)"),
        ('{"text": "hello", "labels": {"joy": 7}}', "from 0 to 1"),
        ("", "has no rows"),
    ],
)
def test_own_texts_that_cannot_be_used_say_where_and_why(tmp_path, content, said):
    (tmp_path / "own").write_text(content)
    with pytest.raises(InputError, match=said):
        read_own(tmp_path / "own", {})


def test_a_small_set_is_drawn_by_its_share_and_not_by_its_size():
    examples = [example("a", "small", emotion="sad")] + [example("b", "large", emotion="happy")] * 99
    assert chances(examples, {"small": 1, "large": 3})[0] == pytest.approx(0.25)


def test_a_test_sentence_is_kept_out_of_training_whichever_set_brings_it(data):
    held_out = next(each.text for each in read_split(data, "test") if each.corpus == "intents" and len(each.text) > 40)
    examples = [example(held_out.upper() + " !", "own"), example("A sentence of no set at all", "own", [held_out])]
    assert [(each.text, each.context) for each in without_held_out(data, examples)] == [(examples[1].text, ())]


def test_a_head_learns_nothing_from_a_row_that_is_silent_on_it(torch):
    from tools.text.learning import loss

    targets = torch.from_numpy(example("fine", "own", grade="positive").target[None])
    logits = torch.zeros_like(targets, requires_grad=True)
    loss(logits, targets).backward()
    assert [head for head, place in PLACES.items() if logits.grad[0, place].any()] == ["grade", "known"]


def test_the_fine_bias_moves_a_shy_label_further_than_a_bold_one(torch):
    from tools.text.export import fit_fine_bias

    random = np.random.default_rng(0)
    truth = (random.random((3000, 2)) < 0.2).astype(float)
    shy, bold = fit_fine_bias(4 * truth - 2 + random.normal(size=truth.shape) - [1.5, 0], truth)
    assert shy - bold == pytest.approx(1.5, abs=0.3)


def test_every_template_expands_and_no_held_out_line_is_trained_on():
    from tools.text.lines import held_out_lines, training_lines

    held_out = {line.lower() for split in ("valid", "test") for kind in held_out_lines(split).values() for line in kind}
    texts = {each.text.lower() for each in training_lines([("Hello.",)], seed=0, draws=3)}
    assert len(texts) > 1200
    assert not [text for text in texts if set(text) & set("{}<>|")]
    assert not texts & held_out


@pytest.mark.parametrize(("text", "presumed"), [("what time is it", True), ("some days I want to die", False)])
def test_an_unlabelled_text_counts_as_no_crisis_unless_it_may_be_one(text, presumed):
    from tools.text.service import with_presumed_labels

    assert with_presumed_labels(example(text, "own")).has("crisis") == presumed


def test_the_restored_model_gives_in_a_packed_batch_what_the_shipped_one_gives(torch):
    from edge_emotion.perception.words.reader import WordsReader
    from edge_emotion.runtime.bundle import Bundle, shipped_folder
    from tools.text.restoring import restore
    from tools.text.windows import Windows

    model, vocabulary = restore(shipped_folder())
    windows, reader = Windows(vocabulary, "cpu"), WordsReader(Bundle())
    examples = [example("what a day", "own"), example("it was yesterday", "own", ["My father died."])]
    with torch.no_grad():
        logits = windows.run(model, [windows.as_written(each) for each in examples]).numpy()
    assert logits == pytest.approx(np.stack([reader.logits(each.text, each.context) for each in examples]), abs=0.8)
