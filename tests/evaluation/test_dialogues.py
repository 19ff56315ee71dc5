import json

import pytest

from edge_emotion import InputError, SettingsError
from edge_emotion.evaluation.corpora.dialogue_files import read_dialogues
from edge_emotion.evaluation.dialogues import dialogue_lines, distinct, evaluate_dialogues, is_dialogues
from edge_emotion.settings import Settings

TURNS = ["My dog died, and I miss him.", "That's wonderful, I love it!", "He was old.", "I am sorry."]


def avamerg(label):
    turns = [
        {
            "dialogue_history": [{"utterance": each} for each in TURNS[:place]],
            "response": TURNS[place],
            "chain_of_empathy": {"speaker_emotion": label},
        }
        for place in (1, 3)
    ]
    return {"conversation_id": "hit:1_conv:2", "turns": turns}


FILES = {
    "one.json": json.dumps(avamerg("sad"), indent=2),
    "list.json": json.dumps([avamerg("Sad")]),
    "sad.csv": "Dialog_ID,Type,Actor,Text\nhit:1_conv:2,situation,none,A story\n"
    + "".join(f'hit:1_conv:2,utterance,{("speaker", "listener")[n % 2]},"{t}"\n' for n, t in enumerate(TURNS)),
    "test.csv": "conv_id,utterance_idx,context,prompt,speaker_idx,utterance,selfeval,tags\n"
    + "".join(
        f'hit:1_conv:2,{n},sad,"A story,1,{t.replace(",", "_comma_")},5|5,,a|b\n' for n, t in enumerate(TURNS, 1)
    ),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_dialogue(tmp_path, name, encoding):
    (tmp_path / name).write_text(FILES[name], encoding)
    assert (is_dialogues(tmp_path / name), is_dialogues(tmp_path)) == (True, True)
    (dialogue,) = read_dialogues(tmp_path)
    assert [(*each.turns, each.human, each.label) for each in dialogue.exchanges] == [
        (*TURNS[:2], "sad"),
        (*TURNS, "sad"),
    ]


def test_a_manifest_is_not_taken_for_dialogues(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nThe dialog id of the actor,sad\n")
    assert not any(map(is_dialogues, (tmp_path, tmp_path / "a.csv", tmp_path / "missing")))


def test_distinct_counts_unique_ngrams_within_replies():
    assert (distinct(["So sad.", "so, so sad"], 1), distinct(["So sad.", "so, so sad"], 2)) == (40, 66.67)


def test_suitability_follows_the_true_label_and_so_can_fail(tmp_path):
    results = {}
    for label in ("sad", "joyful"):
        (tmp_path / "d.json").write_text(json.dumps(avamerg(label)))
        results[label] = evaluate_dialogues(tmp_path / "d.json", Settings(), None, None, None)
    assert [each["human"]["suits"] for each in results.values()] == [0, 1]
    assert sorted(each["matches"] for each in results.values()) == [0, 1]
    assert results["joyful"]["emotion_accuracy"] == 0
    assert dialogue_lines(json.loads(json.dumps(results["sad"])))[0] == "1 dialogues, 2 replies"


@pytest.mark.parametrize(
    ("text", "split", "error", "complaint"),
    [
        (FILES["one.json"][:-9], None, InputError, "not valid JSON"),
        (FILES["one.json"].replace("response", "answer"), None, InputError, "dialogue 1"),
        (FILES["one.json"], "test", SettingsError, "Leave --split out"),
        (FILES["sad.csv"], "exam", InputError, "Choose train, valid or test"),
    ],
)
def test_what_cannot_be_scored_is_refused(tmp_path, text, split, error, complaint):
    (tmp_path / "d").write_text(text)
    with pytest.raises(error, match=complaint):
        evaluate_dialogues(tmp_path / "d", Settings(), split, None, None)


def test_on_real_dialogues_the_replies_suit_and_the_emotion_is_far_above_chance(data):
    result = evaluate_dialogues(data / "text/empathetic_dialogues", Settings(), "valid", 150, None)
    assert result["suits"] > 0.85
    assert result["emotion_accuracy"] > 0.3
