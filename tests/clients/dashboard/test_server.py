"""The guards and the bounds, against our own server on loopback."""

import http.client
import json
import socket
from contextlib import ExitStack, closing
from email.message import Message

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_emotion import Aggregate, Status
from edge_emotion.clients.dashboard.broadcaster import BACKLOG, KEPT_AGGREGATES, Broadcaster
from edge_emotion.clients.dashboard.guard import Guard
from edge_emotion.clients.dashboard.handler import MAX_VIEWERS
from edge_emotion.clients.dashboard.site import notice_html
from edge_emotion.errors import SettingsError
from tests.support.dashboard import connected, person, reading, scripted_dashboard
from tests.support.results import run, wait_for

TOKEN = "a-token+of/enough=length"
UPGRADE = {"Upgrade": "websocket", "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==", "Sec-WebSocket-Version": "13"}
WAYS_IN = [("GET", "/", 200), ("GET", "/kiosk", 200), ("GET", "/events", 101), ("POST", "/pause", 200)]


@pytest.fixture(scope="module")
def server():
    with scripted_dashboard() as running:
        yield running


@pytest.fixture(scope="module")
def locked():
    with scripted_dashboard(token=TOKEN, names=["kiosk.example"]) as running:
        yield running


def ask(server, method="GET", path="/", body=None, **headers):
    with closing(http.client.HTTPConnection(*server.server_address, timeout=30)) as connection:
        connection.request(method, path, body, {**UPGRADE, **{k.replace("_", "-"): v for k, v in headers.items()}})
        with connection.getresponse() as answer:
            answer.text = answer.read().decode()
    return answer


@pytest.mark.parametrize(("method", "path", "fine"), WAYS_IN)
def test_other_sites_can_neither_read_nor_drive_it(server, method, path, fine):
    server.orders.clear()
    for foreign in (
        *({"Host": host} for host in ("other.example", "127.0.0.1.other.example", "localhost@other.example", "")),
        *({"Origin": origin} for origin in ("http://other.example", "null", "http://127.0.0.1:1")),
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "iframe"},
        {"Sec_Fetch_Site": "same-site"},
    ):
        assert ask(server, method, path, **foreign).status == 403, foreign
    assert not server.orders
    for own in ({"Origin": server.url[:-1]}, {"Host": "localhost:9", "Origin": "http://localhost:9"}):
        assert ask(server, method, path, **own).status == fine
    assert server.orders == ["pause"] * 2 * (method == "POST")


def test_a_page_may_be_linked_to_but_not_framed_and_may_load_nothing_from_outside(server):
    page = ask(server, Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")
    policy = page.headers["Content-Security-Policy"]
    assert page.status == 200 and "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and "Access-Control-Allow-Origin" not in page.headers


def test_only_its_own_files_and_orders_exist(server):
    server.orders.clear()
    for path in ("/../guard.py", "/%2e%2e/guard.py", "/pause", "/static/", "/dashboard.html"):
        assert ask(server, path=path).status == 404
    assert [ask(server, "POST", "/status").status, ask(server, "PUT", "/pause").status] == [404, 405]
    assert [ask(server, "POST", "/pause", Content_Length=size).status for size in ("-1", "9" * 5000)] == [413, 413]
    assert not server.orders


@pytest.mark.parametrize(("method", "path", "fine"), WAYS_IN)
def test_with_a_token_nothing_is_had_without_it(locked, method, path, fine):
    locked.orders.clear()
    name, kept = ask(locked, path=f"/?token={TOKEN}").headers["Set-Cookie"].split(";")[0].split("=")
    open_page = ask(locked, path="/sign-in")
    assert "Set-Cookie" not in open_page.headers and TOKEN not in kept
    for wrong in (
        {},
        {"Authorization": f"Bearer {TOKEN[:-1]}"},
        {"Authorization": "Bearer é"},
        {"Cookie": f"{name}=0"},
    ):
        refusal = ask(locked, method, path + "?token=wrong", **wrong)
        assert refusal.status == ask(locked, method, path, **wrong).status == 401
        assert "Set-Cookie" not in refusal.headers
    assert not locked.orders
    assert ask(locked, method, path, Authorization=f"Bearer {TOKEN}", Host="kiosk.example").status == fine
    assert ask(locked, method, path, Cookie=f"other=1; {name}={kept}").status == fine
    assert ask(locked, method, path, Cookie=f"{name}={kept}", Origin="http://other.example").status == 403


@pytest.mark.parametrize(
    ("host", "known"),
    [("192.0.2.7:80", True), ("[2001:db8::7]", True), (socket.gethostname(), True), ("other.example", False)],
)
def test_beyond_loopback_it_answers_to_addresses_and_its_own_name(host, known):
    (headers := Message())["Host"] = host
    assert Guard("0.0.0.0", "0.0.0.0", TOKEN).knows_host(headers) == known


@pytest.mark.parametrize(("address", "names"), [("0.0.0.0", []), ("::", []), ("127.0.0.1", ["kiosk.example"])])
def test_letting_other_machines_in_needs_a_token(address, names):
    with pytest.raises(SettingsError, match="--token-file"):
        Guard(address, address, None, names)


def test_bad_options_are_named_with_their_remedy(tmp_path, server):
    (tmp_path / "empty").write_text("\n")
    for arguments, code, words in [
        (("--token-file", tmp_path / "empty"), 2, "16 to 512"),
        (("--notice", tmp_path / "absent"), 2, "Check its path"),
        (("--port", server.server_address[1]), 1, "another --port"),
    ]:
        done = run("dashboard", "--socket", tmp_path / "s", *arguments)
        assert (done.returncode, done.stdout) == (code, "") and words in done.stderr


def test_a_notice_may_be_pasted_from_the_manual_but_not_left_unfilled():
    expected = '<h1 dir="auto">Hello</h1><p dir="auto">One two</p><p dir="auto">&lt;b&gt;</p>'
    assert notice_html("> **Hello**\r\n>\r\n> One\r\n> two\r\n>\r\n> <b>\r\n") == expected
    assert notice_html("Hello\nOne two\n\n\n<b>") == expected
    for bad in ("", "x" * 2001, "Hello\nOperated by [name]."):
        with pytest.raises(SettingsError):
            notice_html(bad)


def test_pages_past_the_limit_are_refused_until_one_closes(server):
    request = "GET /events HTTP/1.1\r\nHost: localhost\r\n" + "".join(f"{k}: {v}\r\n" for k, v in UPGRADE.items())
    wait_for(lambda: server.tell(reading()) or server.broadcaster.viewers == 0)
    with ExitStack() as stack:
        for _ in range(MAX_VIEWERS):
            stack.enter_context(socket.create_connection(server.server_address)).sendall(f"{request}\r\n".encode())
        wait_for(lambda: server.broadcaster.viewers == MAX_VIEWERS)
        assert [ask(server, path="/events").status, ask(server, "POST", "/pause").status] == [503, 200]
    wait_for(lambda: server.tell(reading()) or server.broadcaster.viewers == 0)


def taken(viewer):
    return [json.loads(message) for message in viewer.take(0)]


@given(st.integers(1, 5 * BACKLOG))
def test_a_stalled_page_holds_little_begins_afresh_and_costs_another_nothing(count):
    broadcaster, trouble = Broadcaster(), Status(0, "camera", "lost", "Lost.").to_dict()
    with broadcaster.viewer() as stalled, broadcaster.viewer() as lively:
        broadcaster.publish(trouble)
        taken(lively)
        for time in range(count):
            broadcaster.publish({"type": "reading", "time": time})
            assert taken(lively) == [{"type": "reading", "time": time}]
        late = taken(stalled)
    assert len(late) <= BACKLOG and late[:2] == [{"type": "reset"}, trouble] and late[-1]["time"] == count - 1


def test_a_new_page_gets_the_statuses_that_still_hold_and_the_aggregates_but_no_person():
    broadcaster = Broadcaster()
    gone = [Status(0, "log", "failed", "").to_dict(), connected(), Status(0, "camera", "lost", "").to_dict()]
    totals = [Aggregate(time, 0, None, None, "too_few_visitors").to_dict() for time in range(200)]
    for event in [*gone, reading(person()), *totals, Status(1, "stream", "paused", "").to_dict()]:
        broadcaster.publish(event)
    with broadcaster.viewer() as viewer:
        told = [event.get("source", event["type"]) for event in taken(viewer)]
        assert told == ["reset", "daemon", "stream"] + ["aggregate"] * KEPT_AGGREGATES
        broadcaster.publish(connected("aggregate"))
        broadcaster.publish(reading(person()))
        assert [event["type"] for event in taken(viewer)] == ["status"]
