"""Show that the lock holds: a child process tries each forbidden thing before and after it locks itself.

Nothing is sent anywhere. A socket is only made and closed.
"""

import ctypes
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from edge_emotion.events import Check
from edge_emotion.privacy import kernel
from edge_emotion.privacy.lock import DEVICES, DUMP_FILTER, apply_lock


def check_privacy() -> list[Check]:
    with tempfile.TemporaryDirectory(prefix="edge-emotion-") as folder:
        child = subprocess.run([sys.executable, "-m", __name__, folder], capture_output=True, text=True)
    if child.returncode:
        cause = child.stderr.strip().rpartition("\n")[2] or f"exit status {child.returncode}"
        return [Check("lock-down", False, f"The test process failed ({cause}). Reinstall edge-emotion.")]
    return [Check(*each) for each in json.loads(child.stdout)]


def _works(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True


def _make_socket(family: int, kind: int) -> None:
    socket.socket(family, kind).close()


def _write(path: str, flags: int) -> None:
    os.close(os.open(path, os.O_WRONLY | flags))


def _dump_core() -> None:
    if kernel.prctl(kernel.PR_GET_DUMPABLE) == 0:
        raise PermissionError


def _dump_memory_of_child() -> None:
    """A child is dumpable whatever its parent is, so ask one which kinds of memory its dump would hold."""
    program = f"print(open({str(DUMP_FILTER)!r}).read())"
    child = subprocess.run([sys.executable, "-I", "-S", "-c", program], capture_output=True, text=True)
    if not DUMP_FILTER.exists() or child.stdout.strip() == "00000000":
        raise PermissionError


def _probe(folder: str) -> list[tuple[str, bool, str]]:
    internet = partial(_make_socket, socket.AF_INET, socket.SOCK_STREAM)
    child = [sys.executable, "-I", "-S", "-c", "import os, _socket; _socket.socket(); os._exit(0)"]

    def in_child() -> None:
        if subprocess.run(child, capture_output=True).returncode:
            raise PermissionError

    def new_file() -> None:
        _write(os.path.join(folder, f"{len(os.listdir(folder))}"), os.O_CREAT | os.O_EXCL)

    def in_thread(attempt: Callable[[], None]) -> None:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(attempt).result()

    network = {
        "TCP socket": internet,
        "UDP socket": partial(_make_socket, socket.AF_INET, socket.SOCK_DGRAM),
        "IPv6 socket": partial(_make_socket, socket.AF_INET6, socket.SOCK_STREAM),
        "socket in another thread": partial(in_thread, internet),
        "socket in a child process": in_child,
        "io_uring": lambda: os.close(kernel.syscall(kernel.IO_URING_SETUP, 1, ctypes.create_string_buffer(120))),
    }
    writing = {
        "new file": new_file,
        "writing to a file": partial(_write, os.path.join(folder, "0"), os.O_APPEND),
        "new file in another thread": partial(in_thread, new_file),
    }
    core = {"core dump": _dump_core, "core dump of a child process": _dump_memory_of_child}
    groups: dict[str, Any] = {"network": network, "writing": writing, "core": core}
    before = {name: _works(attempt) for group in groups.values() for name, attempt in group.items()}
    gaps = apply_lock(DEVICES)
    results = []
    for topic, group in groups.items():
        cause = " ".join(gap for gap in gaps if topic in gap.lower())
        for name, attempt in group.items():
            if cause or _works(attempt):
                results.append((name, False, cause or "It still works after the lock-down. Use the systemd unit."))
            else:
                results.append((name, True, f"refused{', and it worked before' if before[name] else ' even before'}"))
    return results


if __name__ == "__main__":
    print(json.dumps(_probe(sys.argv[1])))
