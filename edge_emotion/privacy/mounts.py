"""A mount namespace of this process's own, in which folders are read-only. It does what Landlock cannot."""

import errno
import os
import re
import struct
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from edge_emotion.privacy import kernel

# The flags of the system calls.
NEW_MOUNTS = 0x00020000
NEW_USERS = 0x10000000
WORKING_FOLDER = -100
RECURSIVE = 0x8000
CLONE_TREE = 1
FROM_DESCRIPTOR = 4
READ_ONLY = 1
PRIVATE = 1 << 18
FOLLOWER = 1 << 19

SHARED_MEMORY = "/dev/shm"
KERNEL_FOLDERS = ("/dev", "/proc", "/sys")
"""They hold no ordinary files, but for those in shared memory."""

_held_folders: dict[str, int] = {}
"""Descriptors from before the namespace. Each still leads to its folder's writable mount."""


def make_all_read_only(but: Iterable[str], held: Iterable[str], needs_groups: bool) -> None:
    """Refuse every change to the file system outside `but`. Raises `OSError` if this process may have no namespace.

    The folders in `held` are read-only too, except under the name that `through_lock` gives. Devices can still be
    opened for writing.
    """
    paths = sorted(os.path.realpath(path) for path in but)
    with ExitStack() as on_failure, ExitStack() as stack:
        folders = {os.path.abspath(each): _closed_with(on_failure, os.open(each, os.O_PATH)) for each in held}
        # A disk that is mounted later would come in writable, so none comes in.
        _enter_namespace(PRIVATE, needs_groups)
        copies = [_closed_with(stack, _copy_of_mounts(path)) for path in paths]
        _set_attributes("/", READ_ONLY)
        for copy, path in zip(copies, paths, strict=True):
            kernel.syscall(kernel.MOVE_MOUNT, copy, b"", WORKING_FOLDER, os.fsencode(path), FROM_DESCRIPTOR)
        on_failure.pop_all()
    _held_folders.update(folders)
    with suppress(OSError):  # The working folder may now lie beneath one of the copies.
        os.chdir(os.getcwd())


def make_read_only(mount: str, needs_groups: bool) -> None:
    """Refuse every change to one mounted file system. Raises `OSError` if this process may have no namespace."""
    _enter_namespace(FOLLOWER, needs_groups)
    _set_attributes(mount, READ_ONLY)


def writable_mounts(but: Iterable[str]) -> list[str]:
    """Where files can be written outside `but`, whoever set the mounts up. Raises `OSError` if there is no /proc."""
    allowed = [os.path.realpath(path) for path in but]
    found = set()
    for line in Path("/proc/self/mountinfo").read_bytes().splitlines():
        escaped = line.split()[4]
        place = Path(os.fsdecode(re.sub(rb"\\(\d{3})", lambda octal: bytes([int(octal[1], 8)]), escaped)))
        ignored = allowed if place.is_relative_to(SHARED_MEMORY) else [*allowed, *KERNEL_FOLDERS]
        with suppress(OSError):  # What cannot be reached cannot be written.
            if not any(map(place.is_relative_to, ignored)) and not place.is_socket() and not is_read_only(place):
                found.add(str(place))
    return sorted(found)


def is_read_only(path: str | Path) -> bool:
    return bool(os.statvfs(path).f_flag & os.ST_RDONLY)


def through_lock(file: Path) -> Path:
    """The name under which a file in a held folder can be made or deleted. Any other file keeps its own."""
    descriptor = _held_folders.get(os.path.abspath(file.parent))
    return file if descriptor is None else Path(f"/proc/self/fd/{descriptor}/{file.name}")


def _closed_with(stack: ExitStack, descriptor: int) -> int:
    stack.callback(os.close, descriptor)
    return descriptor


def _copy_of_mounts(path: str) -> int:
    return kernel.syscall(kernel.OPEN_TREE, WORKING_FOLDER, os.fsencode(path), CLONE_TREE | RECURSIVE | os.O_CLOEXEC)


def _set_attributes(mount: str, attributes: int, propagation: int = 0) -> None:
    request = struct.pack("4Q", attributes, 0, propagation, 0)
    kernel.syscall(kernel.MOUNT_SETATTR, WORKING_FOLDER, os.fsencode(mount), RECURSIVE, request, len(request))


def _enter_namespace(propagation: int, needs_groups: bool) -> None:
    """Root may have a mount namespace by itself. Anyone else needs a user namespace around it."""
    try:
        kernel.syscall(kernel.architecture().unshare, NEW_MOUNTS)
    except PermissionError:
        if needs_groups:
            raise OSError(errno.EPERM, "socket_group must be the user's main group; start it with `sg GROUP`") from None
        if kernel.other_threads():
            raise OSError(errno.EINVAL, "threads began before the lock-down") from None
        _rehearse_user_namespace()
        _enter_user_namespace()
    # This comes before any other change, which would otherwise spread to the machine's own mounts.
    _set_attributes("/", 0, propagation)


def _enter_user_namespace() -> None:
    user, group = os.geteuid(), os.getegid()
    kernel.syscall(kernel.architecture().unshare, NEW_USERS | NEW_MOUNTS)
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        Path("/proc/self", name).write_text(text)


def _rehearse_user_namespace() -> None:
    """Try it in a child first. Ubuntu 24.04 lets a process in and then refuses the rest, and there is no way back."""
    child = os.fork()
    if child == 0:
        code = errno.EPERM
        try:
            _enter_user_namespace()
            _set_attributes("/", 0, PRIVATE)
            code = 0
        except OSError as error:
            code = error.errno or code
        finally:
            os._exit(code)
    if failure := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        raise OSError(failure, f"this user may have no namespace: {os.strerror(failure)}")
