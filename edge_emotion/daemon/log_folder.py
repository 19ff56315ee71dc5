"""The event log's folder: making it, locking it, and the limits that it remembers."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from edge_emotion.daemon.log_files import dated_files
from edge_emotion.daemon.permissions import group_id, share_with_group
from edge_emotion.errors import ServiceError
from edge_emotion.migrations.event_log import limits_in_evidence
from edge_emotion.reports.log_settings import LIMITS, read_log_settings
from edge_emotion.settings import Settings
from edge_emotion.settings.fields import UnsetLimit


def prepare_folder(folder: str, group: str | None) -> None:
    """A new folder is opened to the socket's group. One that is there keeps the permissions that it was given."""
    try:
        is_new = not os.path.isdir(folder)
        os.makedirs(folder, 0o700, exist_ok=True)
        if is_new and (readers := group_id(group)) is not None:
            share_with_group(Path(folder), readers, 0o750)
        cause = None if os.access(folder, os.W_OK | os.X_OK) else "Permission denied"
    except OSError as error:
        cause = error.strerror
    if cause:
        raise ServiceError(f"The event log cannot be kept in {folder}: {cause}. Choose a log_dir that may be written.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Whoever changes a log's files holds this lock, so that `erase` can run beside them. It is not re-entrant."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def with_remembered_limits(folder: Path, settings: Settings) -> Settings:
    """Fill in each limit that nobody set from the folder, so that a start without the settings deletes nothing."""
    remembered = read_log_settings(folder) or replace(Settings(), **_limits_in_evidence(folder))
    unset = [name for name in LIMITS if isinstance(getattr(settings, name), UnsetLimit)]
    return replace(settings, **{name: getattr(remembered, name) for name in unset})


def _limits_in_evidence(folder: Path) -> dict[str, Any]:
    files = dated_files(folder)
    size = 0
    for _, file in files:
        with suppress(OSError):
            size += file.stat().st_size
    defaults = {name: getattr(Settings, name) for name in LIMITS}
    return limits_in_evidence([began for began, _ in files], size / 1e6, defaults)


def replace_file(file: Path, content: bytes | Iterable[bytes], group: int | None, owner: int | None = None) -> None:
    """Write a file whole or not at all, open to the same readers as the events."""
    draft = file.with_name(".draft")
    draft.unlink(missing_ok=True)  # It is made anew, so that a link of that name cannot lead root elsewhere.
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as opened:
            opened.writelines([content] if isinstance(content, bytes) else content)
            opened.flush()
            with suppress(OSError):  # A FAT memory card has no owners.
                if owner is not None and owner != os.geteuid():
                    os.chown(opened.fileno(), owner, -1)
                if group is not None:
                    share_with_group(opened.fileno(), group, 0o640)
            os.fsync(opened.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
