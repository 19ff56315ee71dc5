"""Which cameras there are, and which of them is ours now: one that is plugged in again may get another index."""

import os
from pathlib import Path
from typing import Any

from edge_emotion.capture.camera import v4l2
from edge_emotion.errors import DeviceError
from edge_emotion.settings.redaction import camera_name

VIDEO_CLASS = Path("/sys/class/video4linux")


def list_cameras() -> list[dict[str, Any]]:
    """The kernel's capture devices. Each ribbon camera `needs` libcamera or argus. None is started."""
    cameras = []
    for node in sorted(VIDEO_CLASS.glob("video*"), key=lambda node: int(node.name[5:])):
        try:
            # A USB camera also has a node for metadata, which gives no pictures.
            if (node / "index").read_text().strip() != "0":
                continue
            name = (node / "name").read_text(errors="replace").strip()
        except OSError:
            continue  # Unplugged as we looked.
        path = f"/dev/{node.name}"
        flags = v4l2.capabilities(path)
        if v4l2.is_camera(name, flags):
            needs = v4l2.needed_stack(name, flags)
            cameras.append({"index": int(node.name[5:]), "name": name, "path": path, "needs": needs})
    return cameras


class CameraFinder:
    """Finds the wanted camera, and later the same one again by its name."""

    def __init__(self, wanted: int | str) -> None:
        self.wanted = 0 if wanted is True else wanted
        self._name: str | None = None
        self._others: list[tuple[int, str]] = []
        """The cameras that stood beside ours. One of the same make must not be taken for it: it looks elsewhere."""
        self.needs: str | None = None
        """`libcamera` or `argus`, if the one that was last found is a ribbon camera."""

    def find(self) -> int | str:
        """What to open now."""
        wanted = self.wanted
        cameras = list_cameras()
        if self._name is not None:
            alike = [each for each in cameras if each["name"] == self._name]
            found = [each for each in alike if (each["index"], each["name"]) not in self._others]
        elif isinstance(wanted, str) and "/" not in wanted and not os.path.exists(wanted):
            found = [each for each in cameras if wanted.casefold() in each["name"].casefold()]
        else:
            found = [each for each in cameras if wanted in (each["index"], each["path"])]
            if not found:
                return wanted
        if not found:
            raise DeviceError(
                f"Camera {self._name or camera_name(wanted)} is missing: none has that name. Plug it in, or run"
                " `edge-emotion devices`."
                + (
                    " A GStreamer pipeline needs a `!`, as in `videotestsrc ! queue`."
                    if str(wanted).endswith("src")
                    else ""
                )
            )
        self._name = found[0]["name"]
        self._others = [(each["index"], each["name"]) for each in cameras if each is not found[0]]
        self.needs = found[0]["needs"]
        return found[0]["index"]
