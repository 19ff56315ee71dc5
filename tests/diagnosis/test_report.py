"""`doctor --report`"""

import os
import re
import unicodedata

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.cli.commands.doctor import doctor
from edge_emotion.diagnosis.report import machine, trials
from edge_emotion.diagnosis.report.page import report_page
from edge_emotion.diagnosis.report.scrubbing import scrubbed, shown_settings
from edge_emotion.events import Check
from edge_emotion.settings import Settings
from edge_emotion.settings.redaction import camera_name
from tests.support.devices import mjpeg_camera, virtual_microphone
from tests.support.results import run


def starting_with(folder, program):
    """An environment in which each Python process first runs this."""
    (folder / "sitecustomize.py").write_text(program)
    return {**os.environ, "PYTHONPATH": str(folder)}


def test_the_page_tells_of_the_devices_and_the_speed_and_not_of_the_site(tmp_path, smile):
    with mjpeg_camera(smile) as camera, virtual_microphone() as room:
        url = camera.url.replace("//", "//admin:hunter2@") + "?token=sesame"
        settings = f'camera = "{url}"\nallow_network = true\nlog_dir = "/srv/Acme Bank/log"\nbackend = "onnxruntime"'
        (tmp_path / "site.toml").write_text(settings)
        done = run("doctor", "--report", "--config", "site.toml", cwd=tmp_path, env=room.env)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["edge-emotion-report.md", "site.toml"]
    page = " ".join((tmp_path / "edge-emotion-report.md").read_text().split())
    assert re.search(r"ok camera: Reading camera http://\.+ It gives 640x480 at \d+ frames a second", page)
    assert re.search(r"FAILED microphone: .* only zeros.* It runs at \d+ Hz", page)
    assert re.search(r"ok onnxruntime speed: One talking face at 480p: [\d.]+% of a core", page)
    assert "log_dir (set)" in page
    assert not re.search("admin|hunter2|sesame|127.0.0.1|Acme", page)
    assert done.returncode == 1


def test_a_runtime_that_crashes_is_a_finding_and_the_rest_is_still_tried(tmp_path):
    (tmp_path / "onnxruntime.py").write_text("import os, resource\nresource.setrlimit(4, (0, 0))\nos.abort()\n")
    env = starting_with(tmp_path, "")
    run("doctor", "--report", tmp_path / "a.md", "--backend", "onnxruntime", "--camera", "/no/cam", "--no-mic", env=env)
    page = " ".join((tmp_path / "a.md").read_text().split())
    assert "These checks failed: models, camera, onnxruntime speed." in page
    assert re.search(r'crashed \(Aborted\), in "\S+/onnxruntime.py", line 3', page)


def test_an_install_without_pyav_is_checked_and_timed(tmp_path):
    env = starting_with(tmp_path, "import sys\nsys.modules['av'] = None\n")
    done = run("doctor", "--report", tmp_path / "a.md", "--backend", "onnxruntime", "--no-camera", "--no-mic", env=env)
    assert done.returncode == 0, done.stdout
    assert "no speech" in done.events[-1]["message"]
    done = run("stream", "--demo", env=env)
    assert (done.returncode, done.stderr.split()[-2:]) == (1, ["av", "pillow-heif"]), "it says how to add them"


def test_a_page_that_cannot_be_written_is_refused_before_anything_is_tried(tmp_path):
    done = run("doctor", "--report", tmp_path / "no/a.md")
    assert (done.returncode, done.stdout, "cannot be written" in done.stderr) == (1, "", True)


def test_after_ctrl_c_the_page_holds_what_was_found(tmp_path, monkeypatch):
    def interrupted(_):
        yield Check("lock-down", True, "It holds.")
        raise KeyboardInterrupt

    monkeypatch.setattr(trials, "try_everything", interrupted)
    assert CliRunner().invoke(doctor, ["--report", str(tmp_path / "a.md")]).exit_code == 1
    assert re.search(r"(?s)stopped before its end.*lock-down: It holds", (tmp_path / "a.md").read_text())


def test_a_ribbon_camera_is_also_tried_through_its_stack(monkeypatch):
    monkeypatch.setattr(trials, "list_cameras", lambda: [{"needs": "argus"}, {"needs": None}])
    monkeypatch.setattr(trials, "check_in_child", lambda _, settings: [Check("camera", True, settings.camera)])
    assert list(trials._try_ribbon_cameras(Settings())) == [Check("camera (argus)", True, "argus")]
    assert list(trials._try_ribbon_cameras(Settings(camera=1))) == []


def test_a_jetson_is_described_without_a_serial_number(tmp_path, monkeypatch):
    files = {
        "sys/firmware/devicetree/base/model": "NVIDIA Jetson Orin Nano Developer Kit\0",
        "etc/nv_tegra_release": "# R36 (release), REVISION: 4.3, GCID: 38968081, BOARD: generic\n",
        "var/lib/nvpmodel/status": "pmode:0001",
        "proc/cpuinfo": "CPU part\t: 0xd42\nSerial\t\t: 10000000c0ffee\n",
        "proc/asound/cards": " 0 [Mic   ]: USB-Audio - Desk Mic\n      Desk Mic c0ffee at usb-3610000.usb-2\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(machine, "ROOT", tmp_path)
    page = " ".join(report_page(Settings(), []).split())
    assert "board NVIDIA Jetson Orin Nano Developer Kit Jetson Linux R36 (release), REVISION: 4.3 " in page
    assert "Jetson power mode 1 processor 0xd42" in page
    assert "sound card 0 USB-Audio - Desk Mic" in page
    assert "c0ffee" not in page


@pytest.mark.parametrize(
    "camera",
    [
        "rtsp://admin:secret@secret.example:554/secret?secret",
        "http://[fd00::5ec]/secret",
        "rtspsrc location=rtsp://secret/ user-pw=secret ! decodebin",
        "/dev/v4l/by-id/usb-Cam_secret-video-index0",
        "/srv/a secret place/secret.mp4",
        "libcamera:/base/secret/imx708@1a",
        "the secret lobby",
    ],
)
def test_no_kind_of_camera_gives_its_place_away(camera):
    settings = Settings(camera=camera)
    page = report_page(settings, [Check("camera", False, f"Camera {camera_name(camera)} is missing.")])
    assert not re.search("secret|5ec", page)
    assert "is missing." in page


def test_a_users_folders_go_and_the_systems_stay():
    message = "Run /home/ada/env/bin/python on /dev/video0 and /dev/snd/pcmC0D0c, with /srv/Acme Bank/models/a.onnx."
    assert scrubbed(message, Settings(models="/srv/Acme Bank/models")) == (
        "Run .../python on /dev/video0 and /dev/snd/pcmC0D0c, with <models>/a.onnx."
    )


def test_numbers_and_choices_are_shown_and_texts_are_not():
    settings = Settings(camera=2, mic="Ada's headset", rotate=90, backend="litert", crisis_message="Ring 555 0100")
    shown = {"camera": "2", "mic": "(set)", "rotate": "90", "backend": "litert", "crisis_message": "(set)"}
    assert shown_settings(settings) == shown


@given(st.text() | st.sampled_from(["\n# A heading", "```\n<img src=x>", "\r\x1b[2J"]))
def test_a_devices_words_stay_in_their_code_block(message):
    page = report_page(Settings(), [Check("camera", True, message)])
    block = page.partition("## Checks\n\n")[2].partition("\n\n## Machine")[0]
    assert all(line.startswith("    ") for line in block.splitlines())
    assert all(each.isprintable() or unicodedata.category(each) == "Zs" for each in block.replace("\n", ""))
