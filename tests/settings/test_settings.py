import pytest

from edge_emotion import SettingsError
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import load_settings

TEXT = 'version = 1\n# café\nmic = "USB"\nwindow_seconds = 2\nthreads = 2\n'


def test_keywords_override_the_file_which_overrides_the_defaults(tmp_path):
    (tmp_path / "a.toml").write_text(TEXT, "utf-8")
    assert load_settings(tmp_path / "a.toml", threads=3) == Settings(mic="USB", window_seconds=2.0, threads=3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_saved_by_any_editor_reads_the_same(tmp_path, encoding, newline):
    (tmp_path / "a.toml").write_text(TEXT, encoding, newline=newline)
    assert load_settings(tmp_path / "a.toml") == Settings(mic="USB", window_seconds=2.0, threads=2)


def test_paths_in_a_file_are_relative_to_it_and_a_given_source_replaces_its_source(tmp_path):
    (tmp_path / "a.toml").write_text('input = "clip.mp4"')
    assert load_settings(tmp_path / "a.toml").input == str(tmp_path / "clip.mp4")
    assert load_settings(tmp_path / "a.toml", camera="1") == Settings(camera=1)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("camra", "camera"), ("window-seconds", "window_seconds"), ("window", "window_seconds"), ("Microphone", "mic")],
)
def test_a_misspelt_key_suggests_the_right_one(typed, meant):
    with pytest.raises(SettingsError, match=f"Did you mean '{meant}'"):
        load_settings(**{typed: 1})


@pytest.mark.parametrize(
    "given",
    [
        {"threads": 0},
        {"threads": 1.5},
        {"threads": True},
        {"duration": float("nan")},
        {"camera": -1},
        {"camera": ""},
        {"demo": "yes"},
        {"backend": "gpu"},
        {"max_people": 9},
        {"format": []},
        {"mask": [[0, 0, 640, 480]]},
        {"mask": [[0, 0, 1]]},
        {"mask": "left"},
    ],
)
def test_a_bad_value_is_named_with_what_is_allowed(given):
    with pytest.raises(SettingsError, match=f"{next(iter(given))} must be"):
        load_settings(**given)


@pytest.mark.parametrize(
    "given", [{"camera": 0, "demo": True}, {"input": "a", "demo": True}, {"camera": False, "mic": None}]
)
def test_sources_that_make_no_sense_together_are_refused(given):
    with pytest.raises(SettingsError):
        load_settings(**given)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mic = “USB”", "line 1.*straight quotes"),
        ("version = 2", "Upgrade"),
        ("[stream]\nthreads = 1", "no .section."),
        ("[camera]\nindex = 1", "camera in"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text, "utf-8")
    with pytest.raises(SettingsError, match=cause):
        load_settings(tmp_path / "a.toml")


def test_a_profile_sets_the_rates_that_are_not_named_beside_it(tmp_path):
    (tmp_path / "a.toml").write_text('profile = "eco"\nfollow_hz = 12')
    eco, accurate = load_settings(tmp_path / "a.toml"), load_settings(tmp_path / "a.toml", profile="accurate")
    assert eco.detect_hz < Settings().detect_hz < accurate.detect_hz
    assert (eco.follow_hz, accurate.follow_hz) == (12, 30)
