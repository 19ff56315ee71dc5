"""A daemon under observation."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import click


@dataclass(frozen=True)
class Footprint:
    megabytes: float
    threads: int
    descriptors: int

    @classmethod
    def of(cls, pid: int) -> "Footprint":
        status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
        kilobytes = int(status["VmRSS"].split()[0])
        return cls(kilobytes * 1024 / 1e6, int(status["Threads"]), len(os.listdir(f"/proc/{pid}/fd")))

    def __str__(self) -> str:
        return f"{self.megabytes:.1f} MB, {self.threads} threads, {self.descriptors} descriptors"


@contextmanager
def running_daemon(socket: Path, *arguments: object, env: dict[str, str] | None = None) -> Iterator[int]:
    """Yields its process id. At the end, says how long SIGTERM took."""
    # Only root may look at the descriptors of a process that is locked down.
    mode = [] if os.geteuid() == 0 else ["--privacy", "open"]
    command = [sys.executable, "-m", "edge_emotion", "daemon", "--socket", str(socket), *mode, *map(str, arguments)]
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as process:
        try:
            while not socket.exists():
                if process.poll() is not None:
                    raise click.ClickException(f"This did not start: {' '.join(command)}")
                time.sleep(0.05)
            yield process.pid
        finally:
            asked = time.monotonic()
            process.terminate()
            click.echo(f"SIGTERM: exit status {process.wait()} after {time.monotonic() - asked:.2f} s")
