"""Files, standard input and arguments give the same text, however it was saved."""

import io
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import edge_emotion
from edge_emotion import InputError, SettingsError
from edge_emotion.settings.text_files import decode_argument, read_lines, read_secret, read_text_file

WESTERN = ["é", "Zoë", "£5", "€", "…", "“no”", "I can\u2019t", "Ça va", "Größe", "¿Qué?", "así…", "ÀÉ", "½ ° ±", ":)"]
ANY = [*WESTERN, "😭😭", "😊", "Я рад", "上", "我很生气"]


def piped(content, limit=100):
    return list(read_lines(io.BufferedReader(io.BytesIO(content)), limit))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["", "\n", "\r\n", "\r"])
def test_a_file_of_a_few_characters_is_read_as_it_was_written(tmp_path, encoding, end):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    for text in WESTERN if encoding == "cp1252" else ANY:
        content = (mark + text + end).encode(encoding)
        (tmp_path / "a.txt").write_bytes(content)
        assert read_text_file(tmp_path / "a.txt", "file", 100) == text + "\n"
        assert piped(content) == [text]


def test_a_piped_line_in_windows_code_page_does_not_spoil_the_others():
    lines = ["I\u2019m so happy 😀", "café", "£5"]
    content = b"\n".join([lines[0].encode("utf-8-sig"), lines[1].encode("cp1252"), lines[2].encode()])
    assert piped(content) == lines
    assert [decode_argument(os.fsdecode(line)) for line in content.split(b"\n")] == lines


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_one_accent_at_the_end_of_a_large_file_is_read(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("clip.wav,happy\n" * 800_000 + "Zoë.wav,sad\n", encoding)
    assert read_text_file(tmp_path / "a.csv", "file", 10**8).endswith("happy\nZoë.wav,sad\n")


@pytest.mark.parametrize("content", [b"", b"\n", b"\xef\xbb\xbf", b"\xff\xfe", b" \r\n"])
def test_an_emptied_settings_or_phrases_file_is_refused(tmp_path, content):
    (file := tmp_path / "site.toml").write_bytes(content)
    with pytest.raises(SettingsError, match=r"settings file .* is empty"):
        edge_emotion.stream(demo=True, config=file)
    with pytest.raises(SettingsError, match=r"phrases file .* is empty"):
        edge_emotion.reply("I want to kill myself.", phrases=file)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\n\ufeff"), min_size=1, max_size=12))
def test_utf8_is_never_taken_for_anything_else(text):
    assert piped(text.encode()) == [text]


@given(st.binary(min_size=3, max_size=12))
def test_any_bytes_give_text(content):
    assert piped(b"a" + content)[0].startswith("a")


@pytest.mark.parametrize("character", ["a", "é", "😀"])
def test_the_limit_of_a_line_is_in_characters(character):
    content = f"{character * 10}\n{character * 9000}\nnext".encode("utf-8-sig")
    whole, cut, following = piped(content, limit=10)
    assert (whole, len(cut), following) == (character * 10, 11, "next")


def test_a_secret_is_utf8_and_is_never_guessed(tmp_path):
    file = tmp_path / "password"
    file.write_bytes("pässword\r\n".encode("utf-8-sig"))
    assert read_secret(file, "password file", 100) == "pässword"
    file.write_bytes("pässword".encode("cp1252"))
    with pytest.raises(InputError, match="not UTF-8"):
        read_secret(file, "password file", 100)
