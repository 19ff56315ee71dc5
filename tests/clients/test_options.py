import pytest

from edge_emotion import InputError, SettingsError
from edge_emotion.clients.address import parse_address
from edge_emotion.clients.mqtt.credentials import read_password, tls_context


@pytest.mark.parametrize(
    ("text", "meant"), [("hub", "hub:1883"), (" Hub.example:88/ ", "hub.example:88"), ("[::1]:7", "[::1]:7")]
)
def test_an_address_is_taken_as_people_type_it(text, meant):
    assert str(parse_address(text, 1883)) == meant


@pytest.mark.parametrize(
    "text", ["", ":1", "a:0", "a:x", "a:70000", "a b", "a..b", "::1", "ws://a", "a/b", "u:secret@a"]
)
def test_what_is_no_address_is_refused_and_no_password_is_echoed(text):
    with pytest.raises(SettingsError) as refusal:
        parse_address(text, 1883)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("content", [b"a b", b"a b \n", b"a b\r\n \r\n", b"\xef\xbb\xbfa b\r\n"])
def test_a_password_file_is_read_as_editors_save_it(tmp_path, content):
    (tmp_path / "p").write_bytes(content)
    assert read_password(tmp_path / "p") == "a b"


@pytest.mark.parametrize(
    "content",
    [None, b"", b"user\npassword\n", b"a\x00b", b"a\0", b"a" * 70_000],
    ids=lambda content: repr(content)[:20],
)
def test_a_file_that_holds_no_password_or_certificate_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "p").write_bytes(content)
    path = str(tmp_path / "p")
    for read in (read_password, lambda path: tls_context(path, None, None)):
        with pytest.raises(InputError, match=path):
            read(path)
