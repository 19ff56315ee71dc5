"""Landlock rules that refuse every change to the file system outside named paths."""

import os
import stat
import struct
from collections.abc import Mapping

from edge_emotion.privacy import kernel

# The system calls, and their flags.
CREATE_RULESET = 444
ADD_RULE = 445
RESTRICT_SELF = 446
ASK_VERSION = 1
PATH_BENEATH = 1
ALL_THREADS = 8
ALL_THREADS_VERSION = 8
"""Before this version of Landlock, a rule binds only the calling thread and those that it starts."""

WRITE = 1 << 1
"""Write to files that exist."""
REMOVE = 1 << 5
MAKE_FILE = 1 << 8
"""Without `WRITE`, a file that is made stays empty."""
MAKE_SOCKET = 1 << 9
_REMOVE_OR_MAKE = 0b1_1111_1111 << 4
_MOVE = 1 << 13
_TRUNCATE = 1 << 14
CHANGE = WRITE | _REMOVE_OR_MAKE | _MOVE | _TRUNCATE


def version() -> int:
    return kernel.syscall(CREATE_RULESET, None, 0, ASK_VERSION)


def is_available() -> bool:
    try:
        return version() > 0
    except OSError:
        return False


def refuse_writes(but: Mapping[str, int]) -> int:
    """Returns how many running threads the rules do not bind. Raises `OSError` if the kernel has no Landlock."""
    known = version()
    handled = CHANGE & ~(_MOVE if known < 2 else 0) & ~(_TRUNCATE if known < 3 else 0)
    ruleset = kernel.syscall(CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    try:
        for path, rights in but.items():
            place = os.open(path, os.O_PATH)
            try:
                rights &= handled if stat.S_ISDIR(os.fstat(place).st_mode) else handled & (WRITE | _TRUNCATE)
                kernel.syscall(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, place), 0)
            finally:
                os.close(place)
        kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
        everywhere = known >= ALL_THREADS_VERSION
        kernel.syscall(RESTRICT_SELF, ruleset, ALL_THREADS if everywhere else 0)
    finally:
        os.close(ruleset)
    return 0 if everywhere else kernel.other_threads()
