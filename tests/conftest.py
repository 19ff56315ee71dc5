import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from edge_emotion import ModelError
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.pipeline.recording import DEMO
from edge_emotion.runtime import choice
from edge_emotion.runtime.backends import open_backend
from tests.support.groups import markers_for

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Plain `pytest` leaves out the slow tests. With a path, `-k` or `-m`, it runs all that is asked for."""
    if config.args_source == config.ArgsSource.TESTPATHS and not (config.option.markexpr or config.option.keyword):
        config.option.markexpr = "not slow"


def pytest_report_header(config):
    return "Slow tests are left out. `pytest tests` runs them too." if config.option.markexpr == "not slow" else []


def pytest_itemcollected(item):
    for marker in markers_for(item.path, item.fixturenames):
        item.add_marker(marker)


def refusing_skips(report):
    """CI has everything that a test can need, so there a skip is a failure."""
    if report.skipped and os.environ.get("EDGE_EMOTION_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refusing_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refusing_skips((yield))


@pytest.fixture(scope="session", autouse=True)
def own_state_folder(tmp_path_factory):
    """The pauses and sign-ins of tests stay out of the home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session", autouse=True)
def own_cache_folder(tmp_path_factory):
    """It holds a record in which the back ends tie, so that `auto` takes the same one on every processor."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
        with pytest.MonkeyPatch.context() as trials:
            trials.setattr(choice, "_trial", lambda name: 0.05)
            choice.fastest_first.cache_clear()
            choice.fastest_first()
        yield


@pytest.fixture(params=["onnxruntime", "litert", "openvino"])
def backend(request):
    try:
        return open_backend(request.param).name
    except ModelError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def data():
    if "EDGE_EMOTION_DATA" not in os.environ:
        pytest.skip("EDGE_EMOTION_DATA is not set to the folder of real data")
    return Path(os.environ["EDGE_EMOTION_DATA"])


@pytest.fixture(scope="session")
def demo_frames():
    """Ten a second. The face talks until 4.5 s, smiles around 6.5 s and is surprised around 9.3 s."""
    with MediaFile(DEMO, sound=False) as file:
        return [packet.colour() for index, packet in enumerate(file) if isinstance(packet, Frame) and index % 3 == 0]


@pytest.fixture(scope="session")
def neutral(demo_frames):
    return demo_frames[2]


@pytest.fixture(scope="session")
def smile(demo_frames):
    return demo_frames[64]


@pytest.fixture(scope="session")
def speech():
    """The first five seconds of the demo's sound, mono at 16 kHz."""
    with MediaFile(DEMO, picture=False) as file:
        return np.concatenate([packet.samples[:, 0] for packet in file])[:80_000]
