"""Real sockets, with the server stepped by hand."""

import json
import socket
from contextlib import ExitStack, closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion.daemon import protocol
from edge_emotion.daemon.listener import Listener
from edge_emotion.daemon.server import MAX_CLIENTS, Server


class Bench(ExitStack):
    def __init__(self, path):
        super().__init__()
        self.path, self.obeyed = str(path), []
        self.server = self.enter_context(closing(Server(self.enter_context(closing(Listener(self.path, None))).socket)))

    def connect(self):
        client = self.enter_context(socket.socket(socket.AF_UNIX))
        client.connect(self.path)
        client.setblocking(False)
        self.serve()
        return client

    def serve(self):
        self.server.serve(list, lambda command: self.obeyed.append(command) or protocol.response(command, True))

    def publish(self, *numbers):
        self.server.publish([protocol.encode({"type": "reading", "n": n, "pad": "x" * 700}) for n in numbers], 0.0)

    def read(self, client):
        received, before = b"", None
        while received != before:
            before = received
            self.serve()
            with suppress(BlockingIOError, ConnectionResetError):
                received += client.recv(2**24)
        return [json.loads(line) for line in received.splitlines()]


@pytest.fixture
def bench(tmp_path):
    with Bench(tmp_path / "s") as bench:
        yield bench


def test_of_a_hundred_clients_half_stall_and_the_others_miss_nothing(bench):
    quick, stalled = [bench.connect() for _ in range(50)], [bench.connect() for _ in range(50)]
    for start in range(0, 1000, 50):
        bench.publish(*range(start, start + 50))
        for client in quick:
            assert [event["n"] for event in bench.read(client)] == list(range(start, start + 50))
    for client in stalled:
        events = bench.read(client)
        (notice,) = [event for event in events if event["type"] == "status"]
        numbers = [event["n"] for event in events if event is not notice]
        assert (notice["dropped"] + len(numbers), numbers[-1], sorted(numbers)) == (1000, 999, numbers)


@pytest.mark.parametrize("line", [b'{"command": "pause"}\n', b"pause\r\n", b'\xef\xbb\xbf {"command":"pause","x":1}\n'])
def test_a_request_is_taken_as_people_send_it_even_a_byte_at_a_time(bench, line):
    client = bench.connect()
    for byte in line:
        client.send(bytes([byte]))
        bench.serve()
    assert [(each["command"], each["ok"]) for each in bench.read(client)] == [("pause", True)]


@pytest.mark.parametrize("line", [b"{", b"[1]", b'{"command": []}', b'{"command": "reboot"}', b"\xff\x00", b"{}"])
def test_a_malformed_request_is_refused_and_the_client_stays(bench, line):
    client = bench.connect()
    client.send(line + b"\nstatus\n")
    assert [each["ok"] for each in bench.read(client)] == [False, True]


@given(st.binary(max_size=200) | st.text(max_size=50).map(lambda text: b'{"command": %s}' % text.encode()))
def test_no_bytes_break_the_parser(line):
    assert protocol.parse_request(line) in (None, *protocol.COMMANDS)


def test_an_oversized_request_is_refused_before_its_end(bench):
    client = bench.connect()
    client.send(b"x" * 5000)
    bench.serve()
    (refusal,) = bench.read(client)
    assert ("1024 bytes" in refusal["message"], bench.server.clients) == (True, 0)


def test_a_client_that_asks_and_hangs_up_is_obeyed_and_forgotten(bench):
    client = bench.connect()
    client.send(b"pause")
    client.close()
    for _ in range(3):
        bench.publish(1)
        bench.serve()
    assert (bench.obeyed, bench.server.clients) == (["pause"], 0)


def test_a_client_that_shuts_its_sending_side_still_gets_events(bench):
    client = bench.connect()
    client.shutdown(socket.SHUT_WR)
    bench.read(client)
    bench.publish(7)
    assert bench.read(client)[0]["n"] == 7


def test_one_client_past_the_limit_is_told_so(bench):
    last = [bench.connect() for _ in range(MAX_CLIENTS + 1)][-1]
    assert "limit" in bench.read(last)[0]["message"]
    assert bench.server.clients == MAX_CLIENTS
