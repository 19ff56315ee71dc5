"""Each lock is set in a process of its own. Sockets are only made, never connected."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.privacy import kernel, seccomp
from tests.support.daemon import daemon
from tests.support.results import run, status

PRELUDE = """
import json, os, socket, sys, edge_emotion
from concurrent.futures import ThreadPoolExecutor
from edge_emotion.privacy import kernel, landlock, seccomp
def works(attempt, *arguments):
    try:
        attempt(*arguments)
    except PermissionError:
        return False
    return True
def show(*values):
    print(json.dumps(values))
"""
CORE_DUMPS = ("core dump", "core dump of a child process")
NO_LANDLOCK = "from edge_emotion.privacy import landlock; landlock.CREATE_RULESET = 9999"
"""The kernel answers as one without Landlock does."""


def python(code, cwd):
    root = str(Path(__file__).parents[2])
    program = f"import sys; sys.path.insert(0, {root!r})\n{PRELUDE}\n{code}"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_lock_down_leaves_only_unix_sockets_and_the_named_paths(tmp_path):
    (tmp_path / "ours").mkdir()
    (tmp_path / "old").write_text("kept")
    code = """
gaps = edge_emotion.lock_down(writable=["ours"], strict=True)
show(gaps, [works(socket.socket, family, socket.SOCK_DGRAM) for family in (1, 2, 10, 16, 17)],
     [works(open, path, "w") for path in ("ours/new", "new", "old", "/dev/shm/edge-emotion-test")],
     [works(os.remove, "old"), works(os.mkdir, "new"), works(os.rename, "ours/new", "moved")])
"""
    assert python(code, tmp_path) == [[], [True] + [False] * 4, [True] + [False] * 3, [False] * 3]
    assert (tmp_path / "old").read_text() == "kept"


@pytest.mark.parametrize("old_kernel", [False, True])
def test_a_thread_from_before_has_no_network_and_is_named_if_it_can_write(tmp_path, old_kernel):
    code = f"""
if {old_kernel}: landlock.version = lambda: 1
thread = ThreadPoolExecutor(1)
before = thread.submit(works, socket.socket).result()
gaps = edge_emotion.lock_down()
show(before, thread.submit(works, socket.socket).result(), thread.submit(works, open, "new", "w").result(), gaps)
"""
    before, network, writes, gaps = python(code, tmp_path)
    assert (before, network) == (True, False)
    assert writes == any("1 threads" in gap for gap in gaps)
    assert writes or not old_kernel


def test_a_child_could_dump_no_memory_and_locking_twice_leaves_no_gap(tmp_path):
    code = """
import subprocess
ask = lambda: int(subprocess.check_output(["cat", "/proc/self/coredump_filter"]), 16)
show(ask() > 0, edge_emotion.lock_down(), ask(), edge_emotion.lock_down())
"""
    assert python(code, tmp_path) == [True, [], 0, []]


def test_a_socket_from_before_is_named(tmp_path):
    ((gap,),) = python("early = socket.socket(); show(edge_emotion.lock_down()); early.close()", tmp_path)
    assert "descriptor 3" in gap


def test_the_python_api_never_locks_its_host_unasked(tmp_path):
    code = "list(edge_emotion.stream(demo=True, duration=1)); show(works(socket.socket), works(open, 'new', 'w'))"
    assert python(code, tmp_path) == [True, True]


def test_the_pipeline_runs_under_lock_down(tmp_path):
    code = "edge_emotion.lock_down(); show(*[event.type for event in edge_emotion.stream(demo=True, duration=1)])"
    assert "enter" in python(code, tmp_path)


@pytest.mark.parametrize("strict", [False, True])
def test_a_kernel_without_landlock_is_named_and_strict_refuses_to_start(strict):
    program = f"{NO_LANDLOCK}; from edge_emotion.cli.main import main; main()"
    command = [sys.executable, "-c", program, "stream", "--demo", "--duration", "1", *["--strict"] * strict]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "Writing files is not restricted" in done.stderr
    assert "Network" not in done.stderr
    assert (done.returncode, '"reading"' in done.stdout) == ((1, False) if strict else (0, True))


@pytest.mark.parametrize(("mode", "filters"), [("local", 1), ("aggregate", 1), ("open", 0)])
def test_the_kernel_shows_the_lock_on_every_thread_of_the_daemon(mode, filters):
    def count(file):
        return int(file.read_text().split("Seccomp_filters:")[1].split()[0])

    with daemon("--demo", "--loop", "--threads", 2, "--privacy", mode) as process:
        process.connect().until(status("input", "synthetic"))
        threads = [count(file) for file in Path(f"/proc/{process.pid}/task").glob("*/status")]
    assert len(threads) > 1
    assert set(threads) == {count(Path("/proc/self/status")) + filters}


def test_doctor_shows_that_the_lock_holds():
    done = run("doctor", "--privacy")
    assert done.returncode == 0
    assert {"TCP socket", "io_uring", "new file", *CORE_DUMPS} < {check["name"] for check in done.events if check["ok"]}


def test_doctor_fails_when_the_lock_does_nothing(tmp_path):
    code = "from edge_emotion.privacy import probe; probe.apply_lock = lambda *_: (); show(*probe._probe('.'))"
    assert {"TCP socket", "new file", *CORE_DUMPS} < {name for name, ok, _ in python(code, tmp_path) if not ok}


def verdict(program, architecture, number, argument):
    """Run a filter as the kernel would, so that the one for the other processor is tested too."""
    data = {seccomp.ARCHITECTURE: architecture, seccomp.NUMBER: number, seccomp.FIRST_ARGUMENT: argument}
    at = value = 0
    while True:
        operation, yes, no, operand = program[at]
        if operation == seccomp.RETURN:
            return operand
        value = data[operand] if operation == seccomp.LOAD else value
        at += 1 + (yes if {seccomp.IF_EQUAL: value == operand}.get(operation, value >= operand) else no)


@pytest.mark.parametrize("numbers", kernel.ARCHITECTURES.values())
@given(family=st.integers(0, 50))
def test_the_filter_refuses_exactly_what_it_should(numbers, family):
    program = seccomp.program(numbers)
    refused = {call for call in range(500) if verdict(program, numbers.audit, call, family) == seccomp.REFUSE}
    sockets = set() if family == socket.AF_UNIX else {numbers.socket, numbers.socketpair}
    assert refused == {425, 426, 427, 438, numbers.ptrace, numbers.process_vm_writev} | sockets
    assert verdict(program, 0x40000003, 1, family) == verdict(program, numbers.audit, 2**30 + 41, 1) == seccomp.REFUSE
