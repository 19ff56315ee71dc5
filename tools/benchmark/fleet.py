"""Many simulated devices through one real Mosquitto into one real `collect`. Needs Mosquitto and the mqtt extra.

Each device has a synthetic log on disk, the product's own sender, and a connection of its own. There is no daemon.
"""

import os
import resource
import selectors
import tempfile
import time
from collections.abc import Sequence
from datetime import datetime, timezone
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from edge_emotion.clients.fleet.protocol import Identity
from edge_emotion.clients.fleet.sender import LogSender
from edge_emotion.daemon.log_files import file_name
from edge_emotion.daemon.protocol import encode
from edge_emotion.events import LABELS, Enter, Leave, Visit

PATIENCE_SECONDS = 900


@click.command()
@click.option("--devices", "counts", multiple=True, default=(100, 1000), show_default=True)
@click.option("--backlog", default=100, show_default=True, help="Visits that each device has logged at the start.")
@click.option("--live", default=3, show_default=True, help="Visits that each then logs, one at a time.")
def fleet(counts: Sequence[int], backlog: int, live: int) -> None:
    """Collect the logs of a fleet, compare every copy with its source, and measure `collect` and the broker."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    support = import_module("tests.support.bridges")
    for count in counts:
        port = support.free_port()
        with (
            tempfile.TemporaryDirectory() as root,
            support.mosquitto(port) as broker,
            support.collect(port, Path(root, "fleet")) as collector,
        ):
            devices = [_Device(Path(root), number, port) for number in range(count)]
            for title, rounds in (("backlog", [backlog]), ("live", [1] * live)):
                before = [_processor_seconds(each.pid) for each in (collector, broker)]
                for visits in rounds:
                    for device in devices:
                        device.log(visits)
                    _run_until_copied(devices)
                ours, theirs = (
                    _processor_seconds(each.pid) - was for each, was in zip((collector, broker), before, strict=True)
                )
                click.echo(
                    f"{count:,} devices, {title}: {3 * sum(rounds) * count:,} events;"
                    f" processor time {ours:.2f} s in collect and {theirs:.2f} s in the broker"
                )
            wrong = sum(device.copy.read_bytes() != device.file.read_bytes() for device in devices)
            peak = int(Path(f"/proc/{collector.pid}/status").read_text().split("VmHWM:")[1].split()[0])
            click.echo(f"{count:,} devices: {wrong} copies differ from their log; collect took {peak / 1024:.0f} MB")
            for device in devices:
                device.client.disconnect()


class _Device:
    def __init__(self, root: Path, number: int, port: int) -> None:
        from paho.mqtt.client import Client
        from paho.mqtt.enums import CallbackAPIVersion

        identity = Identity(f"kiosk-{number}", f"shop-{number // 6}")
        self._started = time.time()
        self._visits = 0
        self.file = root / "devices" / identity.name / file_name(self._started)
        self.file.parent.mkdir(parents=True)
        self.copy = root / "fleet" / identity.folder_name / self.file.name
        self.client = Client(CallbackAPIVersion.VERSION2, str(identity))
        self.sender = LogSender(identity, self.client.publish, readings=True, transcripts=False, tell=lambda note: None)
        self.client.on_message = lambda _client, _data, got: self.sender.take(got.topic, bytes(got.payload))
        self.client.connect("127.0.0.1", port, keepalive=PATIENCE_SECONDS)
        self.client.subscribe([(topic, 0) for topic in self.sender.topics])

    def log(self, visits: int) -> None:
        with self.file.open("ab") as opened:
            for _ in range(visits):
                self._visits += 1
                name = f"p{self._visits}"
                start = self._visits / 10
                visit = Visit(start, name, start, 20.0, True, 12.5, dict.fromkeys(LABELS, 0.143), 0.1, 0.2)
                at = datetime.fromtimestamp(self._started + start, timezone.utc).isoformat(timespec="milliseconds")
                opened.writelines(
                    encode({**each.to_dict(), "at": at})
                    for each in (Enter(start, name, None), visit, Leave(start, name))
                )

    def is_copied(self) -> bool:
        return self.copy.exists() and self.copy.stat().st_size >= self.file.stat().st_size


def _run_until_copied(devices: list[_Device]) -> None:
    """One thread serves all the connections. paho's own loop cannot, as it uses `select`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    waiting = devices
    with selectors.DefaultSelector() as selector:
        for device in devices:
            connection: Any = device.client.socket()
            selector.register(connection, selectors.EVENT_READ, device)
        while waiting := [device for device in waiting if not device.is_copied()]:
            if time.monotonic() > deadline:
                raise click.ClickException(f"The logs of {len(waiting)} devices never arrived.")
            time.sleep(0.5)
            while ready := selector.select(0):
                for key, _ in ready:
                    key.data.client.loop_read()
            for device in waiting:
                device.sender.tick(time.monotonic(), str(device.file.parent), aggregating=False)
                device.client.loop_write()


def _processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
