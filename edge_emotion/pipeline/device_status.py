"""One steady status for a camera or a microphone, from the device's own state and from faults in what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from edge_emotion.pipeline.outbox import Outbox


@dataclass(frozen=True)
class Fault:
    """Something that is wrong with a device that still delivers."""

    state: str
    message: str
    ok_message: str
    raise_seconds: float = 0.0
    """How long it must be found before it is reported."""
    clear_seconds: float = 0.0
    """How long it must be gone before `ok` is reported."""


class DeviceStatus:
    """Gives a status at each change. A dead device outranks any fault, and an earlier fault in the list a later one."""

    def __init__(self, source: str, faults: Sequence[Fault], outbox: Outbox) -> None:
        self._source = source
        self._faults = faults
        self._outbox = outbox
        self._present: set[Fault] = set()
        self._contradicted_since: dict[Fault, float] = {}
        self._is_dead = False
        self._reported: str | None = None

    def set_device_state(self, state: str, message: str) -> None:
        """Take the state of a live device, such as `lost`. A fault that is still present is reported for its `ok`."""
        self._is_dead = state != "ok"
        if self._is_dead or not self._present:
            self._report(state, message)
        else:
            self._report_worst_fault()

    def update(self, fault: Fault, time: float, found: bool | None) -> None:
        """Take a finding. Give one only for input that could show the fault, such as a face or speech.

        None says that the input is in doubt. Nothing changes then, and a finding must last anew.
        """
        if found is None or found == (fault in self._present) or self._is_dead:
            self._contradicted_since.pop(fault, None)
        elif time - self._contradicted_since.setdefault(fault, time) >= (
            fault.raise_seconds if found else fault.clear_seconds
        ):
            del self._contradicted_since[fault]
            self._present ^= {fault}
            if not self._present:
                self._report("ok", fault.ok_message)
        if self._present and not self._is_dead:
            self._report_worst_fault()

    def has(self, fault: Fault) -> bool:
        return fault in self._present

    def forget(self) -> None:
        """Say that the stream pauses. Statuses end with that, so whatever still holds after it is reported again."""
        self._reported = None
        self._contradicted_since.clear()

    def _report_worst_fault(self) -> None:
        worst = next(fault for fault in self._faults if fault in self._present)
        self._report(worst.state, worst.message)

    def _report(self, state: str, message: str) -> None:
        if state != self._reported:
            self._reported = state
            self._outbox.add_status(self._source, state, message)
