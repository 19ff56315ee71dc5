"""Lock this process down, for good: no network, no writing outside named paths, no core dumps."""

import os
import socket
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from edge_emotion.errors import PrivacyError
from edge_emotion.privacy import kernel, landlock, mounts, seccomp

DEVICES = {"/dev": landlock.WRITE}
"""Cameras, microphones and GPUs are opened for writing. One that is plugged in again is a new file, so the rule
has to be on the folder."""
DUMP_FILTER = Path("/proc/self/coredump_filter")


def lock_down(*, writable: Iterable[str | os.PathLike[str]] = (), strict: bool = False) -> tuple[str, ...]:
    """Take the network, core dumps and all writing but to devices and under `writable` from this whole process.

    It cannot be undone, and child processes inherit it. Call it early: on most kernels, threads that
    already run can still write files. Returns a sentence for each thing that is not enforced, so an empty
    result is a full lock. With `strict`, any such gap raises `PrivacyError`.
    """
    paths = [os.fspath(path) for path in ([writable] if isinstance(writable, str | os.PathLike) else writable)]
    for path in paths:
        if not os.path.exists(path):
            raise PrivacyError(f"{path} cannot be left writable, as it does not exist. Make it before locking down.")
    return apply_lock({**DEVICES, **dict.fromkeys(paths, landlock.CHANGE)}, strict=strict)


def apply_lock(
    rights: Mapping[str, int], network: bool = False, strict: bool = False, needs_groups: bool = False
) -> tuple[str, ...]:
    """`rights` are Landlock's, for each path. `network` leaves the network open, which is then no gap.

    `needs_groups` says that files must still be given to another group, which a user namespace would prevent.
    """
    sys.dont_write_bytecode = True
    gaps = [] if network else _lock_network()
    gaps += _empty_core_dumps()  # It writes to /proc, so it comes before the lock on writing.
    gaps += _lock_writes(rights, needs_groups)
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


def _lock_writes(rights: Mapping[str, int], needs_groups: bool) -> list[str]:
    try:
        if not landlock.is_available():
            return _lock_writes_by_mounts(rights, needs_groups)
        _close_shared_memory(rights, needs_groups)
        return _gap_for_threads(landlock.refuse_writes({os.devnull: landlock.CHANGE, **rights}))
    except OSError as error:
        return [f"Writing files is not restricted ({error.strerror})."]


def _close_shared_memory(rights: Mapping[str, int], needs_groups: bool) -> None:
    """Landlock cannot leave it out of a rule on /dev. Even with no namespace, that rule lets no file be made there."""
    is_wanted = any(Path(path).resolve().is_relative_to(mounts.SHARED_MEMORY) for path in rights)
    with suppress(OSError):
        if "/dev" in rights and not is_wanted and not mounts.is_read_only(mounts.SHARED_MEMORY):
            mounts.make_read_only(mounts.SHARED_MEMORY, needs_groups)


def _lock_writes_by_mounts(rights: Mapping[str, int], needs_groups: bool) -> list[str]:
    """For a kernel without Landlock, such as a Jetson's."""
    writable = [path for path, right in rights.items() if right == landlock.CHANGE]
    held = [path for path, right in rights.items() if right not in (landlock.CHANGE, landlock.WRITE)]
    try:
        mounts.make_all_read_only(writable, held, needs_groups)
    except OSError as error:
        # The system unit and a container allow no namespace, but may have made the mounts read-only themselves.
        if left := mounts.writable_mounts(but=writable):
            return [
                f"Writing files is not restricted{'' if '/' in left else ' in ' + ', '.join(left)}: the kernel has no"
                f" Landlock, and the mounts cannot be made read-only ({error.strerror}). The system unit needs neither."
            ]
        return []
    seccomp.refuse_mounting()
    return _gap_for_threads(kernel.other_threads())


def _gap_for_threads(count: int) -> list[str]:
    return [f"Writing files is not restricted for {count} threads that began before the lock-down."] if count else []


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
