"""Run the collector until it is told to stop."""

import fcntl
import signal
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from edge_emotion.clients.fleet.collector import Collector
from edge_emotion.clients.fleet.protocol import COLLECTOR_TOPIC, LOCK_NAME, SENT_TOPICS
from edge_emotion.clients.mqtt.broker import Broker
from edge_emotion.daemon.log_folder import prepare_folder
from edge_emotion.errors import ServiceError
from edge_emotion.settings import Settings

NAME_ON_BROKER = "log:collector"
"""No device can have a colon in its name."""
WAIT_SECONDS = 0.1


def collect_logs(settings: Settings, open_broker: Callable[[str], Broker]) -> None:
    """SIGTERM and SIGINT end it between two messages."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    folder = str(settings.log_dir)
    prepare_folder(folder, settings.socket_group)
    with Path(folder, LOCK_NAME).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ServiceError(f"Another `collect` writes to {folder}. Stop it, or choose another --log-dir.") from None
        broker = open_broker(NAME_ON_BROKER)
        collector = Collector(settings, broker.publish)
        broker.start(COLLECTOR_TOPIC, None, SENT_TOPICS)
        with closing(broker):
            while not stop.is_set():
                broker.set_available(True)
                broker.has_new_listener()  # It raises if the login is refused.
                for topic, payload in broker.received(WAIT_SECONDS):
                    collector.take(topic, payload)
                    if stop.is_set():
                        return
                collector.tidy()
