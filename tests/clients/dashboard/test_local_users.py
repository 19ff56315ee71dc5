"""With no token, the dashboard admits whoever the kernel would let open the daemon's socket, and nobody else."""

import os
import pwd
import socket
import tempfile
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import pytest

from edge_emotion.clients.dashboard.local_users import user_of_peer
from tests.support.dashboard import scripted_dashboard

NOBODY = pwd.getpwnam("nobody")


@contextmanager
def acting_as(user):
    os.setegid(user.pw_gid)
    os.seteuid(user.pw_uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)


@pytest.fixture
def path():
    """A socket that listens, in a folder that other users could reach."""
    if os.geteuid() != 0:
        pytest.skip("needs root, to act as another user")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as listening:
        listening.bind(f"{folder}/s")
        listening.listen(100)
        yield Path(folder) / "s"


def status_for_nobody(server, request):
    """The socket is given to that user. Acting as them would also take the rights of the server's thread away."""
    with socket.socket() as connection:
        os.fchown(connection.fileno(), NOBODY.pw_uid, NOBODY.pw_gid)
        connection.settimeout(60)
        connection.connect(server.address)
        connection.sendall(f"{request} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        return int(connection.recv(100).split()[1])


def nobody_can_open(path):
    with socket.socket(socket.AF_UNIX) as caller, acting_as(NOBODY):
        return caller.connect_ex(str(path)) == 0


def test_another_user_can_neither_read_nor_end_a_pause(path):
    with scripted_dashboard(socket_path=str(path)) as server:
        reads = [f"GET {page}" for page in ("/", "/kiosk?token=x", "/events", "/history", "/history.csv")]
        for request in (*reads, "POST /resume", "POST /pause", "POST /"):
            assert status_for_nobody(server, request) == 403, request
        assert server.orders == []


def test_it_admits_exactly_those_whom_the_kernel_lets_open_the_socket(path):
    owners = [(1, 1), (1, NOBODY.pw_gid), (NOBODY.pw_uid, 1)]
    verdicts = set()
    with scripted_dashboard(socket_path=str(path)) as server:
        for owner, mode, folder_mode in product(owners, (0o600, 0o660, 0o644, 0o606), (0o700, 0o750, 0o755)):
            for each, its_mode in ((path, mode), (path.parent, folder_mode)):
                os.chown(each, *owner)
                each.chmod(its_mode)
            admitted = status_for_nobody(server, "GET /kiosk") == 200
            assert admitted == nobody_can_open(path), (owner, oct(mode), oct(folder_mode))
            verdicts.add(admitted)
    assert verdicts == {True, False}


def test_the_sockets_group_stays_admitted_while_the_daemon_is_away(path):
    os.chown(path, 0, NOBODY.pw_gid)
    path.chmod(0o660)
    path.parent.chmod(0o755)
    with scripted_dashboard(socket_path=str(path)) as server:
        server.users.refresh()
        path.unlink()
        assert status_for_nobody(server, "GET /kiosk") == 200
    with scripted_dashboard(socket_path=str(path)) as never_saw_it:
        assert status_for_nobody(never_saw_it, "GET /kiosk") == 403


@pytest.mark.parametrize(
    ("host", "called"), [("127.0.0.1", "127.0.0.1"), ("127.0.0.1", "::ffff:127.0.0.1"), ("::1", "::1")]
)
def test_a_caller_is_known_until_it_hangs_up_and_is_then_not_taken_for_root(host, called):
    with socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as listening:
        caller = socket.create_connection((called, listening.getsockname()[1]))
        accepted, peer = listening.accept()
        with accepted:
            assert user_of_peer(peer, accepted.getsockname()) == os.geteuid()
            caller.close()
            assert user_of_peer(peer, accepted.getsockname()) is None
