"""What a camera and a microphone share: a thread of their own, so that a driver that hangs stops nothing else."""

import threading
import time

from edge_emotion.errors import DeviceError, InputError


class Device:
    """One opening of a device. Times are those of `time.monotonic()`."""

    patience_seconds = 5.0
    """How long it may take to give its first delivery."""
    give_up_seconds = 5.0
    """After this long with no further delivery, it is closed and opened again."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.failure: str | None = None
        """Why it did not open, or has stopped."""
        self.started = False
        self.heard_from = time.monotonic()
        """When it last delivered; until it has started, when we began to open it."""
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name=type(self).__name__, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        try:
            self._capture()
        except (DeviceError, InputError) as error:
            self.failure = str(error)
        finally:
            self._wipe()

    def _capture(self) -> None:
        """Open the device, fill the ring until `_stop` is set, and release the device."""
        raise NotImplementedError

    def _wipe(self) -> None:
        raise NotImplementedError

    def waiting_for(self, now: float) -> str | None:
        """What holds up a device that is known to work and yet delivers nothing, as a message."""
        return None

    def advice(self, state: str) -> str | None:
        """A remedy for this state that only this device knows."""
        return None

    def stop(self) -> None:
        """Returns at once. The device is released as soon as its driver lets go."""
        self._stop.set()
        self._wipe()

    def released(self, timeout: float = 0.0) -> bool:
        self._thread.join(timeout)
        return not self._thread.is_alive()
