"""A connection to an MQTT broker that reconnects by itself, and never blocks its user."""

import queue
import socket
import ssl
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.enums import CallbackAPIVersion

from edge_emotion.clients.address import Address
from edge_emotion.clients.relay import print_note
from edge_emotion.errors import ServiceError

KEEPALIVE_SECONDS = 15
LAST_RETRY_SECONDS = 4
GOODBYE_SECONDS = 1.0
MAX_UNSENT = 100
"""Messages that wait for a slow broker, beyond the kernel's buffer. More are dropped."""
MAX_KEPT = 100
"""Messages that wait out a broker's absence: a day of aggregates."""
MAX_UNCONFIRMED = 10
"""How many of those paho holds at a time. It sends 20 at once, so the availability never waits behind them."""
MAX_RECEIVED = 2000
MAX_RECEIVED_BYTES = 2_000_000
"""Messages that wait to be taken, and the size of one. Past either, a message is dropped."""


class Broker:
    """Publishes through paho's network thread, with a bound on what waits, and reports troubles once each."""

    def __init__(
        self, address: Address, name: str, login: tuple[str, str | None] | None, tls: ssl.SSLContext | None
    ) -> None:
        self._address = address
        self._tls = tls
        self._unsent: deque[paho.MQTTMessageInfo] = deque()
        self._kept: deque[tuple[str, str]] = deque(maxlen=MAX_KEPT)
        """Not in paho's queue, which refuses every message once it is full."""
        self._unconfirmed: list[paho.MQTTMessageInfo] = []
        self._available = False
        self._connections = 0
        self._announced: tuple[int, bool] | None = None
        """The connection on which the availability was last sent, and what it said."""
        self._announcement: paho.MQTTMessageInfo | None = None
        self._news: deque[str] = deque(maxlen=1)
        self._received: queue.Queue[tuple[str, bytes]] = queue.Queue(MAX_RECEIVED)
        self._trouble = ""
        self._mistake = ""
        self._has_worked = False
        self._dropped = 0
        self._client = client = paho.Client(CallbackAPIVersion.VERSION2, f"edge-emotion-{name}")
        client.reconnect_delay_set(1, LAST_RETRY_SECONDS)
        client.on_socket_open = self._on_socket_open
        client.on_connect = self._on_connect
        client.on_connect_fail = self._on_connect_fail
        client.on_disconnect = self._on_disconnect
        client.on_message = self._on_message
        if login:
            client.username_pw_set(*login)
        if tls:
            client.tls_set_context(tls)

    def start(self, availability_topic: str, listener_topic: str | None, topics: Sequence[str] = ()) -> None:
        """The first topic carries `set_available`, and the second says whether a listener is online.

        Messages on any of `topics` come out of `received`.
        """
        self._topics = [*topics, listener_topic] if listener_topic else topics
        self._availability_topic = availability_topic
        self._listener_topic = listener_topic
        self._client.will_set(availability_topic, "offline", qos=1, retain=True)
        self._client.connect_async(*self._address, KEEPALIVE_SECONDS)
        self._client.loop_start()

    def has_new_listener(self) -> bool:
        """Whether the broker or the listener has come back since the last call.

        Raises for a login or certificate that has never worked, which waiting will not mend.
        """
        if self._mistake and not self._has_worked:
            raise ServiceError(self._mistake)
        return bool(self._news and self._news.pop())

    def received(self, wait_seconds: float = 0.0) -> Iterator[tuple[str, bytes]]:
        """The topic and payload of each message that waits now, or else of one that comes in this time."""
        with suppress(queue.Empty):
            for _ in range(max(self._received.qsize(), 1)):
                yield self._received.get(timeout=wait_seconds)

    def publish(self, topic: str, payload: str, retain: bool = False) -> None:
        """Send a message at most once. It is dropped if the broker is away or too slow."""
        while self._unsent and _is_done(self._unsent[0]):
            self._unsent.popleft()
        if len(self._unsent) >= MAX_UNSENT:
            self._dropped += 1
        elif self._client.is_connected():
            if self._dropped and not self._unsent:
                print_note(f"The broker was too slow, and {self._dropped} messages were dropped.")
                self._dropped = 0
                self._news.append("caught up")
            self._unsent.append(self._client.publish(topic, payload, retain=retain))

    def deliver(self, topic: str, payload: str) -> None:
        """Send a message at least once. If the broker is away, it waits."""
        if len(self._kept) == MAX_KEPT:
            print_note(
                f"{MAX_KEPT} messages wait for the broker already, so the oldest, for {self._kept[0][0]}, was dropped."
            )
        self._kept.append((topic, payload))
        self.flush()

    def set_available(self, available: bool) -> None:
        """Say `online` or `offline` on the availability topic, now and at each new connection."""
        self._available = available
        self.flush()

    def flush(self) -> None:
        """Pass on what waits, as far as the broker keeps up. Call it often."""
        if not self._client.is_connected():
            return
        wanted = (self._connections, self._available)
        if wanted != self._announced and (self._announcement is None or _is_done(self._announcement)):
            self._announcement = self._announce("online" if self._available else "offline")
            self._announced = wanted if self._announcement.rc == paho.MQTT_ERR_SUCCESS else None
        self._unconfirmed = [message for message in self._unconfirmed if not _is_done(message)]
        while self._kept and len(self._unconfirmed) < MAX_UNCONFIRMED:
            message = self._client.publish(*self._kept[0], qos=1)
            if message.rc == paho.MQTT_ERR_QUEUE_SIZE:  # Its number is still in use. The next try gets another.
                return
            self._kept.popleft()
            self._unconfirmed.append(message)

    def _announce(self, availability: str) -> paho.MQTTMessageInfo:
        return self._client.publish(self._availability_topic, availability, qos=1, retain=True)

    def close(self, for_good: bool = False) -> None:
        """`for_good` takes the availability off the broker.

        The network thread is not joined: it may be waiting for a name server.
        """
        self._client.on_disconnect = None
        self.flush()
        with suppress(RuntimeError, ValueError):
            goodbye = self._announce("" if for_good else "offline")
            goodbye.wait_for_publish(GOODBYE_SECONDS)
        self._client.disconnect()

    def _on_socket_open(self, _client: Any, _data: Any, connection: Any) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Nagle would hold an event for 40 ms.
        self._answered = False

    def _on_connect(self, client: paho.Client, _data: Any, _flags: Any, reason: Any, _properties: Any) -> None:
        self._answered = True
        if reason.is_failure:
            self._tell(f"refused us: {reason}. Check --username and --password-file", reason != "Server unavailable")
            return
        self._has_worked = True
        self._trouble = ""
        print_note(f"Connected to the broker {self._address}.")
        for topic in self._topics:
            client.subscribe(topic)
        self._connections += 1  # Only now, so that whoever hears `online` is heard in turn.
        self._news.append("broker")

    def _on_connect_fail(self, *_: Any) -> None:
        error = sys.exc_info()[1]  # paho calls this while it handles the error, and does not pass it.
        if isinstance(error, ssl.SSLCertVerificationError):
            self._tell(f"is not trusted: {error.verify_message.rstrip('.')}. Check --ca-file and the host's name", True)
        else:
            hint = (
                " Check that the port is one for TLS" if isinstance(error, (ssl.SSLError, ConnectionResetError)) else ""
            )
            self._tell(f"cannot be reached: {getattr(error, 'strerror', None) or error}.{hint}".rstrip("."))

    def _on_disconnect(self, *_: Any) -> None:
        if not self._answered:
            self._tell(
                f"gave no MQTT answer. Check the port, and whether it wants {'--cert-file' if self._tls else '--tls'}"
            )
        elif not self._trouble:
            self._tell(
                "has hung up. If this goes on, see whether another device has the same name, or a second `collect` runs"
            )

    def _on_message(self, _client: Any, _data: Any, message: paho.MQTTMessage) -> None:
        if message.topic == self._listener_topic:
            if message.payload == b"online":
                self._news.append("listener")
        elif len(message.payload) <= MAX_RECEIVED_BYTES:
            with suppress(queue.Full):
                self._received.put_nowait((message.topic, bytes(message.payload)))

    def _tell(self, trouble: str, mistake: bool = False) -> None:
        message = f"The broker {self._address} {trouble}."
        if mistake and not self._has_worked:
            self._mistake = message
        elif trouble != self._trouble:
            print_note(f"{message} Trying again until it works.")
        self._trouble = trouble


def _is_done(message: paho.MQTTMessageInfo) -> bool:
    try:
        return message.is_published()
    except RuntimeError:  # It was lost with the connection.
        return True
