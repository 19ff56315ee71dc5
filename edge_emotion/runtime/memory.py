"""Hand memory that is no longer used back to the system."""

import ctypes
import mmap
import sys
from contextlib import suppress

import numpy as np


def trim_heap() -> None:
    """glibc keeps what was freed in the middle of its heap until it is asked for it. Only glibc has this call."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)


def discard(array: np.ndarray) -> None:
    """Free the whole pages of a contiguous array that must stay allocated. On Linux, they read as zeros afterwards."""
    start = -(-array.ctypes.data // mmap.PAGESIZE) * mmap.PAGESIZE
    stop = (array.ctypes.data + array.nbytes) // mmap.PAGESIZE * mmap.PAGESIZE
    if sys.platform == "linux" and stop > start:
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(stop - start), mmap.MADV_DONTNEED)
