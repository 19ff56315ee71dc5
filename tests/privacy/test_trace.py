"""What a whole run does, as strace sees it: in an empty network, and with `CI` unset, which would quieten runtimes."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.pulled import words_store  # noqa: F401

ISOLATED = ["unshare", "--map-root-user", "--net"]
CHANGES = re.compile(r"O_WRONLY|O_RDWR|O_CREAT|^\d+ +(mkdir|rename|link|symlink|mknod|creat|truncate)")
NO_FILES = {os.devnull, "/proc/self/coredump_filter"}
"""The second is the kernel's switch that the lock-down turns."""
NO_SWITCH = "import os, edge_emotion; del os.environ['ORT_DISABLE_TELEMETRY']"
"""The runtime then does what it does in other programs."""


def trace(folder, *arguments, before="pass"):
    """The internet sockets that were asked for, those that were got, and the paths that were written."""
    if not shutil.which("strace") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("needs strace and network namespaces")
    (folder / "home").mkdir()
    program = f"{before}; from edge_emotion.cli.main import main; main()"
    strace = ["strace", "-f", "-e", "trace=socket,%file", "-e", "status=successful,failed"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder / "home"), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [*ISOLATED, *strace, "-o", folder / "trace", sys.executable, "-c", program, *map(str, arguments)]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    lines = (folder / "trace").read_text().splitlines()
    assert any("voice.int8." in line for line in lines), "the trace covers the run"
    asked = [line for line in lines if "AF_INET" in line]
    written = {line.split('"')[1] for line in lines if CHANGES.search(line) and " = -1 " not in line}
    return asked, [line for line in asked if " = -1 " not in line], written - NO_FILES


@pytest.mark.parametrize("mode", ["local", "open"])
def test_a_stream_asks_for_no_internet_socket_and_writes_no_file(tmp_path, mode, backend):
    assert trace(tmp_path, "stream", "--demo", "--privacy", mode, "--backend", backend) == ([], [], set())


def test_choosing_a_back_end_asks_for_no_internet_socket_and_writes_only_its_record(tmp_path):
    pytest.importorskip("ai_edge_litert")
    asked, _, written = trace(tmp_path, "stream", "--demo", "--duration", 0.2)
    (record,) = (tmp_path / "home/.cache/edge-emotion").iterdir()
    assert asked == []
    assert written - set(map(str, record.parents)) == {str(record)}


def test_the_daemon_writes_only_its_log(tmp_path):
    places = ["--socket", tmp_path / "s", "--log-dir", tmp_path / "log"]
    asked, _, written = trace(tmp_path, "daemon", "--demo", "--no-realtime", "--backend", "onnxruntime", *places)
    assert asked == []
    state = tmp_path / "home/.local/state/edge-emotion"
    assert list(state.iterdir()) == []
    assert written - set(map(str, (state, *state.parents))) == {
        str(tmp_path / "log"),
        str(tmp_path / "log/.draft"),
        *map(str, (tmp_path / "log").glob("events-*")),
    }


def test_the_same_trace_shows_sockets_and_files_when_the_protections_are_taken_out(tmp_path):
    _, got, written = trace(
        tmp_path, "stream", "--demo", "--realtime", "--privacy", "open", "--backend", "onnxruntime", before=NO_SWITCH
    )
    assert got
    assert any(path.startswith(str(tmp_path / "home")) for path in written)


def test_transcribing_asks_for_no_internet_socket_and_writes_no_file_even_with_no_lock(tmp_path, words_store):  # noqa: F811
    flags = ("--words", "--transcripts", "--explain", "--store", words_store, "--duration", 6, "--privacy", "open")
    assert trace(tmp_path, "stream", "--demo", "--backend", "onnxruntime", *flags) == ([], [], set())
    assert "model.bin" in (tmp_path / "trace").read_text()
