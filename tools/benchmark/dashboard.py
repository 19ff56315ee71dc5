"""python -m tools.benchmark.dashboard: from the daemon's socket to the page. Needs the `dev` extra and Chromium."""

import json
import socket
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from importlib import import_module
from urllib.parse import urlsplit

import click
import numpy as np

WARM_UP_SECONDS = 3
WATCH_THE_PAGE = """() => {
  window.drawn = {};
  const note = () => (drawn[document.body.dataset.time] ??= Date.now());
  new MutationObserver(note).observe(document.body, { attributeFilter: ["data-time"] });
}"""
STALLED_PAGE = (
    b"GET /events HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


def _relay(listening: socket.socket, daemon_path: str, sent: dict[float, float]) -> None:
    """Stands between the daemon and the dashboard, and notes when each reading is put on the socket."""
    with listening.accept()[0] as dashboard, socket.socket(socket.AF_UNIX) as daemon, suppress(OSError):
        daemon.connect(daemon_path)
        daemon.sendall(dashboard.recv(1024))
        for line in daemon.makefile("rb"):
            if (event := json.loads(line))["type"] == "reading":
                sent[event["time"]] = time.time()
            dashboard.sendall(line)


@click.command()
@click.option("--seconds", default=60.0, show_default=True)
def dashboard(seconds: float) -> None:
    """The time until a reading of the demo is in the page's document, beside a page that has stalled."""
    support, daemons = import_module("tests.support.dashboard"), import_module("tests.support.daemon")
    sent: dict[float, float] = {}
    with ExitStack() as stack:
        page = stack.enter_context(support.chromium()).new_page()
        daemon = stack.enter_context(daemons.daemon("--demo", "--loop", "--explain"))
        listening = stack.enter_context(socket.socket(socket.AF_UNIX))
        listening.bind(path := f"{stack.enter_context(tempfile.TemporaryDirectory())}/relay")
        listening.listen()
        threading.Thread(target=_relay, args=(listening, str(daemon.path), sent), daemon=True).start()
        url = stack.enter_context(support.dashboard_command(path)).url
        stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(url).port or 0))).sendall(STALLED_PAGE)
        page.goto(url)
        page.evaluate(WATCH_THE_PAGE)
        start = time.time() + WARM_UP_SECONDS
        time.sleep(WARM_UP_SECONDS + seconds + 1)
        drawn = {float(reading): at for reading, at in page.evaluate("drawn").items() if reading}
    # A reading that the next one overtook counts as drawn when that one was.
    delays = [
        min((at for later, at in drawn.items() if later >= reading), default=np.inf) - 1000 * began
        for reading, began in sent.items()
        if start <= began < start + seconds
    ]
    if not delays:
        raise click.ClickException("No reading came. Check that `edge-emotion daemon --demo` runs.")
    median, late, worst = np.percentile(delays, [50, 99, 100])
    click.echo(f"{len(delays)} readings: median {median:.0f} ms, 99th percentile {late:.0f} ms, worst {worst:.0f} ms")


if __name__ == "__main__":
    dashboard()
