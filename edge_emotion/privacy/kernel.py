"""System calls that Python has no wrapper for."""

import ctypes
import os
import platform
import struct
import sys
from dataclasses import dataclass

PR_GET_DUMPABLE = 3
PR_SET_DUMPABLE = 4
PR_SET_NO_NEW_PRIVS = 38


@dataclass(frozen=True)
class Architecture:
    """The numbers that differ between processors. Calls from 424 up are the same on all."""

    audit: int
    socket: int
    socketpair: int
    prctl: int
    seccomp: int
    ptrace: int
    process_vm_writev: int
    unshare: int
    setns: int
    mount: int
    umount: int


ARCHITECTURES = {
    "x86_64": Architecture(0xC000003E, 41, 53, 157, 317, 101, 311, 272, 308, 165, 166),
    "aarch64": Architecture(0xC00000B7, 198, 199, 167, 277, 117, 271, 97, 268, 40, 39),
}
IO_URING_SETUP = 425
IO_URING_ENTER = 426
IO_URING_REGISTER = 427
OPEN_TREE = 428
MOVE_MOUNT = 429
FSOPEN = 430
FSPICK = 433
PIDFD_GETFD = 438
MOUNT_SETATTR = 442
OPEN_TREE_ATTR = 467


def architecture() -> Architecture:
    # A 32-bit Python on a 64-bit kernel, as on some Raspberry Pi systems, has other numbers than the machine's.
    bits = 8 * struct.calcsize("P")
    machine = platform.machine()
    if sys.platform != "linux" or bits != 64 or machine not in ARCHITECTURES:
        raise OSError(0, f"it needs 64-bit Linux on x86-64 or aarch64, not {bits}-bit {sys.platform} on {machine}")
    return ARCHITECTURES[machine]


def syscall(number: int, *arguments: object) -> int:
    """Bytes and buffers are passed as a pointer. Raises `OSError`."""
    architecture()
    call = ctypes.CDLL(None, use_errno=True).syscall
    call.restype = ctypes.c_long
    result = call(*(ctypes.c_long(each) if isinstance(each, int) else each for each in (number, *arguments)))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, value: int = 0) -> int:
    return syscall(architecture().prctl, option, value, 0, 0, 0)


def other_threads() -> int:
    return len(os.listdir("/proc/self/task")) - 1
