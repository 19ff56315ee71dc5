"""Lock this process down, for good: no network, no writing outside named paths, no core dumps."""

import os
import socket
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from edge_emotion.errors import PrivacyError
from edge_emotion.privacy import kernel, landlock, seccomp

DEVICES = {"/dev": landlock.WRITE}
"""Cameras, microphones and GPUs are opened for writing. One that is plugged in again is a new file, so the rule
has to be on the folder."""
DUMP_FILTER = Path("/proc/self/coredump_filter")


def lock_down(*, writable: Iterable[str | os.PathLike[str]] = (), strict: bool = False) -> tuple[str, ...]:
    """Take the network, core dumps and all writing but to devices and under `writable` from this whole process.

    It cannot be undone, and child processes inherit it. Call it early: on an older Landlock, threads that
    already run can still write files. Returns a sentence for each thing that is not enforced, so an empty
    result is a full lock. With `strict`, any such gap raises `PrivacyError`.
    """
    paths = [os.fspath(path) for path in ([writable] if isinstance(writable, str | os.PathLike) else writable)]
    for path in paths:
        if not os.path.exists(path):
            raise PrivacyError(f"{path} cannot be left writable, as it does not exist. Make it before locking down.")
    return apply_lock({**DEVICES, **dict.fromkeys(paths, landlock.CHANGE)}, strict=strict)


def apply_lock(rights: Mapping[str, int], network: bool = False, strict: bool = False) -> tuple[str, ...]:
    """`rights` are Landlock's, for each path. `network` leaves the network open, which is then no gap."""
    sys.dont_write_bytecode = True
    gaps = [] if network else _lock_network()
    gaps += _empty_core_dumps()  # It writes to /proc, so it comes before the lock on writing.
    gaps += _lock_writes(rights)
    gaps += _lock_core_dumps()
    if gaps and strict:
        raise PrivacyError(f"{' '.join(gaps)} Mend that, or turn `strict` off to run with what can be enforced.")
    return tuple(gaps)


def _lock_network() -> list[str]:
    # Listed first, as /proc/self may be closed to us afterwards.
    gaps = [f"The network is not closed: descriptor {each} is a socket from before." for each in _network_sockets()]
    try:
        seccomp.refuse_network()
    except OSError as error:
        return [f"Network sockets are not refused: the seccomp filter cannot be set ({error.strerror})."]
    return gaps


def _network_sockets() -> list[int]:
    found = []
    for name in os.listdir("/proc/self/fd") if os.path.isdir("/proc/self/fd") else []:
        with suppress(OSError):  # Not a socket.
            opened = socket.socket(fileno=int(name))
            found += [int(name)] if opened.family not in (socket.AF_UNIX, socket.AF_NETLINK) else []
            opened.detach()
    return found


def _lock_writes(rights: Mapping[str, int]) -> list[str]:
    try:
        free_threads = landlock.refuse_writes({os.devnull: landlock.CHANGE, **rights})
    except OSError as error:
        return [
            f"Writing files is not restricted: Landlock cannot be used ({error.strerror}). It needs Linux 5.13,"
            " with landlock in the kernel's lsm= list."
        ]
    if free_threads:
        return [f"Writing files is not restricted for {free_threads} threads that began before the lock-down."]
    return []


def _empty_core_dumps() -> list[str]:
    """Leave all memory out of a dump.

    This is for child processes, such as GStreamer's. Starting a program makes it dumpable again, and a collector
    such as Ubuntu's apport ignores the size limit, but the filter is inherited.
    """
    try:
        if int(DUMP_FILTER.read_text(), 16):
            DUMP_FILTER.write_text("0")
    except FileNotFoundError:
        # A kernel that is built without core dumps has no filter.
        return [] if DUMP_FILTER.parent.is_dir() else ["Core dumps of child processes are not off (there is no /proc)."]
    except OSError as error:
        return [f"Core dumps of child processes are not off ({error.strerror})."]
    return []


def _lock_core_dumps() -> list[str]:
    try:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # A dump that is piped to a collector ignores that limit. This also keeps the user's other programs out.
        kernel.prctl(kernel.PR_SET_DUMPABLE, 0)
    except (ImportError, OSError) as error:
        return [f"Core dumps are not fully off ({getattr(error, 'strerror', error)})."]
    return []
