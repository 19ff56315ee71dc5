"""Seccomp filters, on every thread: one refuses all sockets but Unix ones, and one any change to the mounts."""

import ctypes
import errno
import socket
import struct

from edge_emotion.privacy import kernel

# The operations of classic BPF.
LOAD = 0x20
IF_EQUAL = 0x15
IF_AT_LEAST = 0x35
RETURN = 0x06
# Offsets in the kernel's `seccomp_data`.
NUMBER = 0
ARCHITECTURE = 4
FIRST_ARGUMENT = 16
# What a filter returns.
ALLOW = 0x7FFF0000
REFUSE = 0x00050000 | errno.EPERM

X32_CALLS = 0x40000000
SET_MODE_FILTER = 1
ALL_THREADS = 1

Instruction = tuple[int, int, int, int]
"""The operation, how far to jump if true and if false, and the operand."""


def network_program(numbers: kernel.Architecture) -> list[Instruction]:
    refuse = (RETURN, 0, 0, REFUSE)
    allow = (RETURN, 0, 0, ALLOW)
    # io_uring opens sockets without the socket call, and the others reach into a process that has a network.
    ways_round = [kernel.IO_URING_SETUP, kernel.IO_URING_ENTER, kernel.IO_URING_REGISTER]
    ways_round += [kernel.PIDFD_GETFD, numbers.ptrace, numbers.process_vm_writev]
    return [
        *_refusing(numbers, ways_round),
        *[(IF_EQUAL, 2, 0, numbers.socket), (IF_EQUAL, 1, 0, numbers.socketpair), allow],
        *[(LOAD, 0, 0, FIRST_ARGUMENT), (IF_EQUAL, 0, 1, socket.AF_UNIX), allow, refuse],
    ]


def mounts_program(numbers: kernel.Architecture) -> list[Instruction]:
    calls = [numbers.mount, numbers.umount, numbers.unshare, numbers.setns, kernel.MOVE_MOUNT, kernel.MOUNT_SETATTR]
    calls += [kernel.OPEN_TREE, kernel.OPEN_TREE_ATTR, kernel.FSOPEN, kernel.FSPICK]
    return [*_refusing(numbers, calls), (RETURN, 0, 0, ALLOW)]


def _refusing(numbers: kernel.Architecture, calls: list[int]) -> list[Instruction]:
    """The start of a program. For any other call it goes on, with the call's number loaded."""
    refuse = (RETURN, 0, 0, REFUSE)
    return [
        # The 32-bit interfaces have other numbers, so they are refused whole.
        *[(LOAD, 0, 0, ARCHITECTURE), (IF_EQUAL, 1, 0, numbers.audit), refuse],
        *[(LOAD, 0, 0, NUMBER), (IF_AT_LEAST, 0, 1, X32_CALLS), refuse],
        *[step for number in calls for step in ((IF_EQUAL, 0, 1, number), refuse)],
    ]


def refuse_network() -> None:
    """Raises `OSError` if the kernel cannot."""
    _install(network_program(kernel.architecture()))


def refuse_mounting() -> None:
    """Raises `OSError` if the kernel cannot."""
    _install(mounts_program(kernel.architecture()))


def _install(instructions: list[Instruction]) -> None:
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in instructions))
    kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
    header = struct.pack("HP", len(instructions), ctypes.addressof(code))
    if thread := kernel.syscall(kernel.architecture().seccomp, SET_MODE_FILTER, ALL_THREADS, header):
        raise OSError(errno.EBUSY, f"thread {thread} has a filter of its own")
