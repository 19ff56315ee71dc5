"""SHA-256 without OpenSSL, which `hashlib` would keep in 4 MB of memory for the sake of a few checksums."""

import sys
from importlib import import_module

LARGE_BYTES = 10_000_000
"""OpenSSL is several times as fast as Python's own code, which is worth its memory for more than this."""
_PYTHONS_OWN = "_sha2" if sys.version_info >= (3, 12) else "_sha256"


def sha256(content: bytes) -> str:
    """The checksum, in hexadecimal."""
    prefers_openssl = "hashlib" in sys.modules or len(content) > LARGE_BYTES
    try:
        module = import_module("hashlib" if prefers_openssl else _PYTHONS_OWN)
    except ImportError:  # Some builds of Python have only OpenSSL's.
        module = import_module("hashlib")
    return module.sha256(content).hexdigest()
