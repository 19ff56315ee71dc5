"""Each lock is set in a process of its own. Sockets are only made, never connected."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.privacy import kernel, seccomp
from tests.support.daemon import daemon
from tests.support.results import run, status, wait_for

PRELUDE = """
import errno, json, os, socket, sys, edge_emotion
from concurrent.futures import ThreadPoolExecutor
from edge_emotion.privacy import kernel, landlock, seccomp
def works(attempt, *arguments):
    try:
        attempt(*arguments)
    except OSError as error:
        assert error.errno in (errno.EPERM, errno.EACCES, errno.EROFS, errno.EXDEV), error
        return False
    return True
def show(*values):
    print(json.dumps(values))
"""
CORE_DUMPS = ("core dump", "core dump of a child process")
NO_LANDLOCK = "from edge_emotion.privacy import landlock; landlock.CREATE_RULESET = 9999"
"""The kernel answers as one without Landlock does."""
AS_NOBODY = """
import edge_emotion.privacy.lock, encodings.ascii, resource, subprocess
os.setgroups([44]), os.setgid(65534), os.setuid(65534), kernel.prctl(kernel.PR_SET_DUMPABLE, 1)
"""
"""Only root needs no user namespace. What is needed is imported first, as this user may not be able to read it."""


@pytest.fixture(params=["", AS_NOBODY], ids=["this user", "nobody"])
def user(request):
    if request.param and os.geteuid():
        pytest.skip("needs root, to become another user")
    return request.param


@pytest.fixture
def folder():
    """One in which any user may do anything."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        (root / "ours").mkdir()
        (root / "old").write_text("kept")
        for path in (root, root / "ours", root / "old"):
            path.chmod(0o777)
        yield root


def python(code, cwd):
    root = str(Path(__file__).parents[2])
    program = f"import sys; sys.path.insert(0, {root!r})\n{PRELUDE}\n{code}"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("kernel_is", ["", NO_LANDLOCK], ids=["with Landlock", "without"])
def test_lock_down_leaves_only_unix_sockets_devices_and_the_named_paths(folder, user, kernel_is):
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as shared:
        os.chmod(shared.name, 0o666)
        code = f"""{user}\n{kernel_is}
before = works(open, {shared.name!r}, "r+")
gaps = edge_emotion.lock_down(writable=["ours"], strict=True)
show(gaps, [works(socket.socket, family, socket.SOCK_DGRAM) for family in (1, 2, 10, 16, 17)],
     [before, works(open, "ours/new", "w"), works(open, "/dev/zero", "wb")],
     [works(open, "new", "w"), works(open, "old", "r+"), works(os.truncate, "old", 0), works(os.remove, "old"),
      works(os.mkdir, "new"), works(os.rename, "ours/new", "moved"), os.system("echo > child 2>&-") == 0,
      works(open, {shared.name!r}, "r+"), works(open, "/dev/shm/edge-emotion-test", "w")])
"""
        assert python(code, folder) == [[], [True] + [False] * 4, [True] * 3, [False] * 9]
        shared.write(b"The machine's own mounts are as they were.")
    assert (folder / "old").read_text() == "kept"


def test_read_only_mounts_cannot_be_undone_and_leave_a_named_working_folder_writable(folder, user):
    code = f"""{user}\n{NO_LANDLOCK}
import struct
os.chdir("ours")
gaps = edge_emotion.lock_down(writable=["."])
undo = (kernel.MOUNT_SETATTR, -100, b"/", 0, struct.pack("4Q", 0, 1, 0, 0), 32)
show(gaps, works(open, "new", "w"), works(kernel.syscall, *undo), works(open, "../new", "w"),
     edge_emotion.lock_down(writable=["."]), edge_emotion.lock_down())
"""
    *first, again, (narrower,) = python(code, folder)
    assert (first, again) == ([[], True, False, False], [])
    assert f"not restricted in {folder}/ours:" in narrower


def test_without_landlock_the_sockets_folder_takes_no_file_and_the_daemon_still_does_its_work(tmp_path):
    path = tmp_path / "s"
    options = ["--demo", "--loop", "--strict", "--no-keep-pause", "--socket", path, "--log-dir", tmp_path / "log"]
    program = f"{NO_LANDLOCK}; from edge_emotion.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", program, "daemon", *map(str, options)]) as process:
        try:
            wait_for(lambda: list(tmp_path.glob("log/events-*")))
            with pytest.raises(OSError, match="Read-only"):
                Path(f"/proc/{process.pid}/root{tmp_path}/frame.png").touch()
            path.unlink()
            wait_for(path.exists)
            process.send_signal(signal.SIGUSR1)
            wait_for(Path(f"{path}.paused").exists)
        finally:
            process.terminate()
    assert (process.returncode, os.listdir(tmp_path)) == (0, ["log"])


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
def test_a_kernel_without_landlock_and_namespaces_is_named_and_strict_refuses_to_start(strict):
    no_namespaces = "from edge_emotion.privacy import seccomp; seccomp.refuse_mounting()"
    program = f"{NO_LANDLOCK}; {no_namespaces}; from edge_emotion.cli.main import main; main()"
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
    program = seccomp.network_program(numbers)
    refused = {call for call in range(500) if verdict(program, numbers.audit, call, family) == seccomp.REFUSE}
    sockets = set() if family == socket.AF_UNIX else {numbers.socket, numbers.socketpair}
    assert refused == {425, 426, 427, 438, numbers.ptrace, numbers.process_vm_writev} | sockets
    assert verdict(program, 0x40000003, 1, family) == verdict(program, numbers.audit, 2**30 + 41, 1) == seccomp.REFUSE
