"""`daemon --check`, new models behind the same path, and a start after a rejected reload."""

import signal
from contextlib import closing

import pytest
from click.testing import CliRunner

from edge_emotion import SettingsError
from edge_emotion.cli.group import commands
from edge_emotion.daemon.configuration import Configuration, Origin
from edge_emotion.daemon.last_good import LastGood
from edge_emotion.runtime.bundle import shipped_folder
from edge_emotion.settings.loading import merge_settings, read_settings_file
from tests.support.daemon import daemon
from tests.support.results import status


def bundle(folder, damaged=False):
    folder.mkdir()
    for file in shipped_folder().iterdir():
        if damaged and file.name.startswith("expression."):
            (folder / file.name).write_bytes(b"cut short")
        elif file.name == "manifest.json":
            (folder / file.name).write_text(file.read_text() + " " * len(folder.name))
        else:
            (folder / file.name).symlink_to(file)
    return folder


def point(link, target):
    link.unlink(missing_ok=True)
    link.symlink_to(target)


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ('camera = "/dev/absent"\nlog_dir = "log"\nsocket = "run/s"', 0, "fingerprint"),
        ("windw = 2", 1, "Did you mean"),
        ("", 1, "is empty"),
        ('models = "damaged"', 1, "checksum"),
        ('phrases = "phrases.toml"', 1, "phrases.toml"),
        ('input = "absent.mp4"', 1, "absent.mp4"),
    ],
)
def test_check_exits_with_0_or_1_and_opens_no_device_socket_or_log(tmp_path, text, code, said):
    bundle(tmp_path / "damaged", damaged=True)
    (tmp_path / "phrases.toml").write_text("[crisis")
    (tmp_path / "a.toml").write_text(text)
    before = set(tmp_path.iterdir())
    done = CliRunner().invoke(commands, ["daemon", "--check", "--config", str(tmp_path / "a.toml")])
    assert (done.exit_code, said in done.output, set(tmp_path.iterdir())) == (code, True, before), done.output


def start(config, rejecting=None, **flags):
    """What a start would use. With `rejecting`, that is then done to the files, and a reload is rejected."""

    def merge(values):
        return merge_settings(config, flags, values)

    def load():
        values = read_settings_file(config)
        return Configuration(merge(values), Origin.of(merge(values), values))

    with closing(LastGood(str(config))) as last_good:
        configuration, rejection = last_good.for_start(load, merge)
        if rejecting:
            rejecting()
            assert last_good.keep(configuration) == ""
    return configuration.settings, rejection


def test_the_last_good_settings_yield_to_flags_and_stand_in_only_for_the_file_that_was_rejected(tmp_path):
    config = tmp_path / "a.toml"
    config.write_text('mask = [[0.5, 0, 0.5, 1]]\nlog_dir = "log"')
    start(config, lambda: config.write_text(""))
    settings, rejection = start(config, privacy="aggregate")
    assert (settings.mask, settings.privacy) == (((0.5, 0, 0.5, 1),), "aggregate")
    assert (settings.log_dir, "is empty" in rejection.message) == (str(tmp_path / "log"), True)
    config.write_text('privacy = "agregate"')
    with pytest.raises(SettingsError, match="agregate"):
        start(config)


def test_the_last_good_phrases_stand_in_for_an_emptied_file(tmp_path):
    config = tmp_path / "a.toml"
    config.write_text('respond = true\nphrases = "phrases.toml"\nmodels = "absent"')  # It never loads a model.
    (tmp_path / "phrases.toml").write_text("# Ring 116 123\n")
    start(config, lambda: (tmp_path / "phrases.toml").write_text(""))
    with open(start(config)[0].phrases) as phrases:
        assert phrases.read() == "# Ring 116 123\n"


@pytest.mark.slow
def test_a_repointed_link_is_loaded_and_a_damaged_one_stops_neither_the_daemon_nor_its_next_start(tmp_path):
    link = tmp_path / "current"
    point(link, bundle(tmp_path / "old"))
    config = tmp_path / "a.toml"
    config.write_text('models = "current"\nmic = false\nprofile = "eco"')
    arguments = ("--demo", "--loop", "--config", config)

    def reload(state):
        process.send_signal(signal.SIGHUP)
        return client.until(status("settings", state))["message"]

    def fingerprint():
        return client.ask("status")["device"]["fingerprint"]

    with daemon(*arguments) as process:
        client = process.connect()
        old = fingerprint()
        assert "Nothing changed" in reload("ok")
        point(link, bundle(tmp_path / "newer"))
        assert "the models' files" in reload("ok")
        newer = fingerprint()
        point(link, bundle(tmp_path / "damaged", damaged=True))
        assert "checksum" in reload("rejected")
        assert fingerprint() == newer != old
    with daemon(*arguments) as process:
        client = process.connect()
        assert "last good settings" in client.until(status("settings", "rejected"))["message"]
        assert fingerprint() == newer
        point(link, tmp_path / "old")
        reload("ok")
        assert fingerprint() == old
