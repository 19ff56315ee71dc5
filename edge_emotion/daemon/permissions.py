"""Let the operators' group use the daemon's socket and read its log."""

import grp
import os
from pathlib import Path

from edge_emotion.errors import ServiceError


def group_id(group: str | None) -> int | None:
    try:
        return grp.getgrnam(group).gr_gid if group else None
    except KeyError:
        raise ServiceError(f"There is no group {group}. Make it, or change socket_group.") from None


def share_with_group(path: Path | int, group: int, mode: int) -> None:
    # The system unit forbids chown. There the group is right already.
    if os.stat(path).st_gid != group:
        os.chown(path, -1, group)
    os.chmod(path, mode)
