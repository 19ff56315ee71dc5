import csv
import json
import shutil

import pytest

from edge_emotion import InputError, SettingsError
from edge_emotion.evaluation.corpora.corpus import Selection, read_corpus

CLEAN = "path,label,speaker\nclips/smile0.png,happy,Zoë\nclips/talk.wav,angry,Bo\n"
SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "bars": CLEAN.replace(",", " | "),
    "a byte-order mark": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows' code page": CLEAN.encode("cp1252"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "other spellings": CLEAN.replace("happy", " Happiness\xa0").replace("angry", "ANG"),
    "other headings": CLEAN.replace("path,label,speaker", "File name,Emotion,ACTOR"),
    "blank rows": "\n,,\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "a title": 'sep=;\nLobby, "May;;\n' + CLEAN.replace(",", ";"),
    "backslashes": CLEAN.replace("/", "\\"),
    "another machine's drive": CLEAN.replace("clips/", "C:\\Users\\me\\clips\\"),
    "two exports joined": CLEAN.replace("clips/talk", "path,label,speaker\nclips/talk"),
    "JSON Lines": '{"path": "clips/smile0.png", "label": "joy", "speaker": "Zoë"}\n\n'
    '{"Path": "clips/talk.wav", "label": "Anger", "speaker": "Bo"}',
}


def read(file, **selection):
    return read_corpus([file], Selection(**selection))


@pytest.mark.parametrize("form", SAVED)
def test_a_manifest_as_a_spreadsheet_saves_it_gives_the_clean_rows(manifest, tmp_path, form):
    corpus = read(manifest(SAVED[form]))
    assert [(row.path, row.truth, row.speaker) for row in corpus.rows] == [
        (f"{tmp_path}/clips/smile0.png", ("happy",), "zoë"),
        (f"{tmp_path}/clips/talk.wav", ("angry",), "bo"),
    ]
    assert not (corpus.missing or corpus.unlabelled or corpus.inexpressible)


def test_every_row_that_is_left_out_is_counted(manifest):
    rows = [
        "calm0.png,neutral,Test",
        "gone.png,sad,test",
        "calm1.png,,test",
        "calm2.png,Contempt,test",
        "calm3.png,sad,dev",
    ]
    file = manifest("path,label,split\n" + "".join(f"clips/{row}\n" for row in rows))
    corpus = read(file, split="test")
    assert [row.name for row in corpus.rows + corpus.missing] == ["clips/calm0.png", "clips/gone.png"]
    assert (corpus.unlabelled, corpus.inexpressible, corpus.not_selected) == (1, {"contempt": 1}, 1)
    assert read(file, split="test", map={"contempt": "Disgusted"}).rows[1].truth == ("disgust",)
    assert [row.name for row in read(file, split="valid").rows] == ["clips/calm3.png"]
    assert read(file, limit=1).not_selected == 1


def test_numbers_are_labels_only_once_they_are_mapped(manifest):
    file = manifest("Recording,Mood\nclips/talk.wav,3.0\n")
    column = {"path": "recording", "label": "Mood"}
    assert read(file, column=column).inexpressible == {"3": 1}
    assert read(file, column=column, map={"3": "happy"}).rows[0].truth == ("happy",)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "no rows"),
        ("a.wav,happy\n", "no header"),
        ('text,label\n"Oh no,sad\nFine,neutral\n', "line 2: a quote"),
        ("text,label\nFine,neutral\nWell, no,sad\n", "line 3, has more cells"),
        ('{"text": "a", "label": "sad"}\n{"text": \n', "not valid JSON"),
        ('{"text": "a", "label": "sad"}\n\n3\n', "line 3, is not an object"),
        (b"PK\x03\x04\0\0", "as CSV"),
        (b"RIFF\0\0\0\0WAVE", "use `analyze`"),
    ],
)
def test_a_manifest_that_cannot_be_understood_is_refused_with_the_cause(manifest, content, said):
    with pytest.raises(InputError, match=said):
        read(manifest(content))


def test_a_split_that_is_not_there_is_answered_with_those_that_are(manifest):
    with pytest.raises(SettingsError, match="Choose from: train"):
        read(manifest("text,label,split\nHi,neutral,train\n"), split="test")
    with pytest.raises(SettingsError, match="It has: label, path, speaker"):
        read(manifest(CLEAN), split="test")


def test_folders_give_the_label_the_split_and_the_speaker(media, tmp_path):
    for name in ("Happiness/a.png", "test/sad/bo/b.png", "train/al/ANG/c.png", "bored/d.png", "e.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(media / "clips/wall.png", tmp_path / name)
    corpus = read(tmp_path)
    assert [(*row.truth, row.columns.get("split"), row.speaker) for row in corpus.rows] == [
        ("happy", None, ""),
        ("sad", "test", "bo"),
        ("angry", "train", "al"),
    ]
    assert (corpus.inexpressible, corpus.unlabelled) == ({"bored": 1}, 1)


def test_merr_annotations_and_their_index_find_the_same_clips(manifest, media):
    labels = {"smile": "happy", "talk": "worried", "sample_9": "sad"}
    annotations = {name: {"AU_list": ["AU12"], "pseu_emotion": label, "text": "Hm."} for name, label in labels.items()}
    index = "".join(f"{name} 40 {label}\n" for name, label in labels.items())
    for file in (manifest(json.dumps(annotations, indent=1), "MERR.json"), manifest(index, "MERR.txt")):
        corpus = read(file, root=media)
        assert [row.path for row in corpus.rows] == [f"{media}/clips/smile.mp4"]
        assert ([row.name for row in corpus.missing], corpus.inexpressible) == (["sample_9"], {"worried": 1})


def test_meld_turns_have_their_context_and_are_joined_to_questions(manifest):
    turns = ["It\x92s mine.,Al,anger,7,10", "Whose is it?,Bo,neutral,7,9", "Hi!,Al,joy,8,0"]
    meld = manifest("Utterance,Speaker,Emotion,Dialogue_ID,Utterance_ID\n" + "\n".join(turns), "test_sent_emo.csv")
    questions = [
        {"video_id": f"{corpus}/video/{name}.mp4", "label": "anger", "label_set": ["anger", "joy"]}
        for corpus, name in (("MELD", "test_dia7_utt10"), ("DFEW", "200"))
    ]
    asked = read(manifest(json.dumps(questions), "ER_Wild.json"))
    for row in (read(meld).rows[0], *asked.rows):
        assert (row.text, row.context, row.truth) == ("It\u2019s mine.", ("Whose is it?",), ("angry",))
    assert [row.name for row in asked.missing] == ["DFEW/video/200.mp4"]


@pytest.mark.parametrize("stray", ['"Oh no', '"Well" she said', 'a 5" screen'])
def test_a_stray_quote_in_tab_separated_text_changes_no_other_row(manifest, stray):
    written = ['"She said ""hi"""', stray, "Fine", 'as tall as 6"', '"Two\nlines"']
    file = manifest("text\tlabel\n" + "".join(f"{text}\tsad\n" for text in written))
    assert [row.text for row in read(file).rows] == ['She said "hi"', stray, "Fine", 'as tall as 6"', "Two\nlines"]


def test_a_long_cell_is_read_and_the_hosts_limit_on_cells_is_left_alone(manifest):
    limit = csv.field_size_limit()
    (row,) = read(manifest(f'text,label,notes\nHi,sad,"{"x" * (limit + 1)}"  \n')).rows
    assert len(row.columns["notes"]) == limit + 1
    assert csv.field_size_limit() == limit
