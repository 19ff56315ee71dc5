"""Tell systemd when starting the daemon again cannot help."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from edge_emotion.daemon.systemd.notify import Notifier
from edge_emotion.errors import ModelError, SettingsError
from edge_emotion.outputs.escaping import printable

BOOT_SECONDS = 120
"""So soon after boot, a GPU's driver or a disk may still be on its way."""


@contextmanager
def giving_up_on_lasting_faults() -> Iterator[None]:
    """Under systemd, bad settings or models end the process with the status that its unit does not restart."""
    try:
        yield
    except (ModelError, SettingsError) as error:
        if "NOTIFY_SOCKET" not in os.environ or time.monotonic() < BOOT_SECONDS:
            raise
        Notifier().send(STATUS=error)
        print(f"Error: {printable(str(error))} Then restart the service.", file=sys.stderr, flush=True)
        sys.exit(os.EX_CONFIG)
