"""Which user of this machine is at the other end of a connection, and whether they could open the daemon's socket."""

import grp
import ipaddress
import os
import pwd
import stat
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from edge_emotion.clients.connection import socket_path
from edge_emotion.daemon.listener import SYSTEM_SOCKET

TCP_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
SERVICE_GROUP = "edge-emotion"
ROOT = 0


def user_of_peer(peer: tuple[Any, ...], ours: tuple[Any, ...]) -> int | None:
    """The user id that owns the other end of a TCP connection. None if no process of this machine has that end."""
    # A table that changes while it is read can leave a row out, so a miss is tried again.
    for table in TCP_TABLES * 2:
        is_ipv6 = table.name == "tcp6"
        wanted = f": {_as_listed(peer, is_ipv6)} {_as_listed(ours, is_ipv6)} "
        with suppress(OSError), table.open() as rows:
            for row in rows:
                if wanted in row:
                    user, _, inode = row.split()[7:10]
                    # A socket that its process has closed has no inode, and is listed as root's.
                    return int(user) if inode != "0" else None
    return None


def _as_listed(address: tuple[Any, ...], is_ipv6: bool) -> str:
    """The kernel prints an address as words of 32 bits in the machine's byte order."""
    packed = ipaddress.ip_address(address[0]).packed
    if is_ipv6 and len(packed) == 4:
        packed = ipaddress.IPv6Address(f"::ffff:{address[0]}").packed
    words = "".join(f"{word:08X}" for (word,) in struct.iter_unpack("=I", packed))
    return f"{words}:{address[1]:04X}"


class Permissions(NamedTuple):
    """The owner, group and mode of one file or folder."""

    owner: int
    group: int
    mode: int

    def allow(self, user: int, groups: list[int], right: int) -> bool:
        """`right` is the bit for others, such as `stat.S_IWOTH`."""
        shift = 6 if user == self.owner else 3 if self.group in groups else 0
        return bool(self.mode >> shift & right)


class SocketUsers:
    """The users who could open the daemon's socket. While it is absent, those who could when it was last there."""

    def __init__(self, socket: str | None) -> None:
        self._socket = socket
        self._chain: list[Permissions] = []
        """Of the socket, and then of each folder above it."""
        if socket_path(socket) == SYSTEM_SOCKET:
            with suppress(KeyError):  # A kiosk's browser may be up before the service is.
                self._chain = [Permissions(ROOT, grp.getgrnam(SERVICE_GROUP).gr_gid, 0o660)]

    def refresh(self) -> None:
        """Note the socket's permissions, if it is there."""
        path = Path(os.path.realpath(socket_path(self._socket)))
        with suppress(OSError):
            found = [each.stat() for each in (path, *path.parents)]
            if stat.S_ISSOCK(found[0].st_mode):
                self._chain = [Permissions(each.st_uid, each.st_gid, each.st_mode) for each in found]

    def __contains__(self, user: int | None) -> bool:
        if user in (ROOT, os.geteuid()):
            return True
        self.refresh()
        if user is None or not self._chain:
            return False
        socket, *folders = self._chain
        groups = groups_of(user)
        reaches_it = all(folder.allow(user, groups, stat.S_IXOTH) for folder in folders)
        return reaches_it and socket.allow(user, groups, stat.S_IWOTH)


def groups_of(user: int) -> list[int]:
    """As the system's user database has them. A user who is not in it has none."""
    try:
        entry = pwd.getpwuid(user)
    except KeyError:
        return []
    return os.getgrouplist(entry.pw_name, entry.pw_gid)
