"""A device's name, site, zone, release and fingerprint, in its log and in its answers."""

import json
import os
import shutil
import signal
from dataclasses import replace

import pytest

from edge_emotion import SettingsError, __version__
from edge_emotion.daemon.event_log import EventLog
from edge_emotion.daemon.fingerprint import fingerprint
from edge_emotion.errors import InputError
from edge_emotion.reports.device import Device
from edge_emotion.reports.local_time import machine_timezone, parse_timezone
from edge_emotion.reports.log_files import log_folders
from edge_emotion.reports.log_settings import read_device
from edge_emotion.runtime.bundle import shipped_folder
from edge_emotion.settings.loading import load_settings
from tests.support.daemon import daemon
from tests.support.logs import DEVICE, STARTED, visit, write
from tests.support.results import status
from tests.support.schema import check


def lines_of(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


@pytest.mark.parametrize("given", [{"name": "a/b"}, {"name": ".."}, {"name": "a\n"}, {"site": "#1"}, {"site": "a.b"}])
def test_a_name_that_could_change_a_topic_or_a_path_is_refused(given):
    with pytest.raises(SettingsError, match="such as"):
        load_settings(**given)
    with pytest.raises(ValueError, match="device"):
        Device.from_dict(DEVICE.to_dict() | given)


def test_the_fingerprint_follows_settings_and_models_but_not_names_paths_or_passwords(tmp_path):
    shutil.copy(shipped_folder() / "manifest.json", tmp_path)
    usual = fingerprint(load_settings())
    assert fingerprint(load_settings(name="k", site="München Süd", models=tmp_path, log_dir="log")) == usual
    assert fingerprint(load_settings(min_confidence=0.5)) != usual
    (tmp_path / "manifest.json").write_text("{}")
    assert fingerprint(load_settings(models=tmp_path)) != usual
    assert len({fingerprint(load_settings(camera=f"rtsp://me:{word}@cam/1")) for word in "ab"}) == 1


@pytest.mark.parametrize("setting", ["Asia/Tokyo", ":Asia/Tokyo", "/usr/share/zoneinfo/Asia/Tokyo"])
def test_the_machines_zone_is_named(monkeypatch, setting):
    monkeypatch.setenv("TZ", setting)
    assert machine_timezone() == "Asia/Tokyo"
    monkeypatch.setenv("TZ", "no such zone")
    assert parse_timezone(machine_timezone()) is not None
    assert parse_timezone("UTC+05:30").utcoffset(None).total_seconds() == 19_800


def test_each_file_begins_with_its_device_so_that_it_can_be_read_alone(tmp_path):
    log = EventLog(load_settings(log_dir=str(tmp_path), log_megabytes=0.1), DEVICE)
    log.take([STARTED, *map(visit, range(60))])
    log.close()
    log._thread.join()
    files = sorted(tmp_path.glob("events-*"))
    assert len(files) > 1
    for first, *rest in map(lines_of, files):
        assert (first["device"], [line for line in rest if "device" in line]) == (DEVICE.to_dict(), [])
    assert read_device(tmp_path) == read_device(files[-1]) == DEVICE


def test_logs_are_found_below_a_folder_each_once_and_a_folder_with_none_is_an_error(tmp_path):
    logs = [tmp_path / "a", tmp_path / "shop/b"]
    for log in logs:
        log.mkdir(parents=True)
        write(log, [STARTED])
    (tmp_path / "other").mkdir()
    (tmp_path / "other/results.jsonl").write_text("{}\n")
    assert log_folders([tmp_path, tmp_path / "shop/../a"]) == logs
    with pytest.raises(InputError, match="no event log"):
        log_folders([tmp_path, tmp_path / "other"])


@pytest.mark.slow
def test_the_daemon_names_itself_in_its_answer_and_its_log_and_follows_a_reload(tmp_path):
    config = tmp_path / "a.toml"
    config.write_text('name = "kiosk-3"\nsite = "München Süd"\nlog_dir = "log"\nmic = false')
    with daemon("--demo", "--loop", "--config", config, env={**os.environ, "TZ": "Asia/Tokyo"}) as process:
        client = process.connect()
        check(answer := client.ask("status"))
        before = Device.from_dict(answer["device"])
        config.write_text(config.read_text().replace("kiosk-3", "kiosk-4"))
        process.send_signal(signal.SIGHUP)
        client.until(status("settings", "ok"))
    assert before == Device("kiosk-3", "München Süd", "Asia/Tokyo", __version__, before.fingerprint)
    assert read_device(tmp_path / "log") == replace(before, name="kiosk-4")
    named = [line for line in lines_of(*tmp_path.glob("log/events-*")) if "device" in line]
    check(named[0])
    assert [(line["source"], line["device"]["name"]) for line in named] == [
        ("privacy", "kiosk-3"),
        ("settings", "kiosk-4"),
    ]
