"""Why a device file may not be opened: its permissions, or the device policy of a unit or container."""

import errno
import os
from pathlib import Path


def refusal(node: str | os.PathLike[str], group: str) -> str | None:
    """The cause and the remedy, or None if nothing keeps us out. `group` is the one that such devices belong to.

    The kernel answers EACCES for the file's permissions and EPERM for a device policy, which no group can mend.
    """
    if not Path(node).is_char_device():
        return None
    try:
        os.close(os.open(node, os.O_RDWR | os.O_NONBLOCK))
    except PermissionError as error:
        if error.errno == errno.EACCES:
            return f"Join the {group} group with `sudo usermod -aG {group} $USER`, and log in again."
        return (
            "The device policy of its unit or container forbids it, as when the driver loads after the unit starts."
            " Run `sudo systemctl restart edge-emotion`, or give the container the device with --device."
        )
    except OSError:
        pass  # It is busy or gone, which whoever opens it next will say.
    return None
