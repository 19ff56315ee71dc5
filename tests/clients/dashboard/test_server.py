"""The guards and the bounds, against our own server on loopback."""

import csv
import http.client
import io
import json
import socket
from contextlib import ExitStack, closing
from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tornado.httputil import HTTPHeaders

from edge_emotion import Aggregate, Status, Visit
from edge_emotion.clients.dashboard import events_socket, sessions
from edge_emotion.clients.dashboard.broadcaster import BACKLOG, KEPT_AGGREGATES, Broadcaster
from edge_emotion.clients.dashboard.events_socket import MAX_VIEWERS
from edge_emotion.clients.dashboard.guard import Guard
from edge_emotion.clients.dashboard.notice import notice_html
from edge_emotion.clients.dashboard.server import MAX_CONNECTIONS
from edge_emotion.daemon.log_files import LogFiles
from edge_emotion.daemon.protocol import encode
from edge_emotion.errors import SettingsError
from tests.support.dashboard import connected, person, reading, scripted_dashboard, setup
from tests.support.results import run, wait_for

TOKEN = "a-token+of/enough=length"
UPGRADE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    "Sec-WebSocket-Version": "13",
}
WAYS_IN = [("GET", "/", 200), ("GET", "/kiosk", 200), ("GET", "/events", 101), ("POST", "/pause", 200)]
WAYS_IN += [("GET", "/history", 200), ("GET", "/history.csv", 404), ("POST", "/sign-out", 303)]


@pytest.fixture(scope="module")
def server():
    with scripted_dashboard() as running:
        yield running


@pytest.fixture(scope="module")
def locked():
    with scripted_dashboard(token=TOKEN, names=["kiosk.example"]) as running:
        yield running


def ask(server, method="GET", path="/", body=None, **headers):
    with closing(http.client.HTTPConnection(*server.address, timeout=30)) as connection:
        connection.request(method, path, body, {**UPGRADE, **{k.replace("_", "-"): v for k, v in headers.items()}})
        with connection.getresponse() as answer:
            answer.text = answer.read().decode()
    return answer


@pytest.mark.parametrize(("method", "path", "fine"), WAYS_IN)
def test_other_sites_can_neither_read_nor_drive_it(server, method, path, fine):
    server.orders.clear()
    for foreign in (
        *({"Host": host} for host in ("other.example", "127.0.0.1.other.example", "")),
        *({"Origin": origin} for origin in ("http://other.example", "null", "http://127.0.0.1:1")),
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "iframe"},
        {"Sec_Fetch_Site": "same-site"},
    ):
        assert ask(server, method, path, **foreign).status == 403, foreign
    assert ask(server, method, path, Host="localhost@other.example").status == 400
    assert not server.orders
    for own in ({"Origin": server.url[:-1]}, {"Host": "localhost:9", "Origin": "http://localhost:9"}):
        assert ask(server, method, path, **own).status == fine
    assert server.orders == ["pause"] * 2 * (path == "/pause")


def test_a_page_may_be_linked_to_but_not_framed_and_may_load_nothing_from_outside(server):
    page = ask(server, Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")
    policy = page.headers["Content-Security-Policy"]
    assert page.status == 200 and "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and "Access-Control-Allow-Origin" not in page.headers


def test_only_its_own_files_and_orders_exist(server):
    server.orders.clear()
    for path in ("/../guard.py", "/%2e%2e/guard.py", "/pause", "/static/", "/dashboard.html", "/sign-out"):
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
    headers = HTTPHeaders({"Host": host})
    assert Guard("0.0.0.0", "0.0.0.0", TOKEN).knows_host(headers) == known


@pytest.mark.parametrize(("address", "names"), [("0.0.0.0", []), ("::", []), ("127.0.0.1", ["kiosk.example"])])
def test_letting_other_machines_in_needs_a_token(address, names):
    with pytest.raises(SettingsError, match="--token-file"):
        Guard(address, address, None, names)


def test_bad_options_are_named_with_their_remedy(tmp_path, server):
    (tmp_path / "empty").write_text("\n")
    (tmp_path / "notice.txt").write_text(r"{\rtf1\ansi\deff0 {\fonttbl {\f0 Helvetica;}}\f0 Welcome\par}")
    for arguments, code, words in [
        (("--notice", tmp_path / "notice.txt"), 2, "RTF file, and visitors would see its markup. Save it as plain"),
        (("--token-file", tmp_path / "empty"), 2, "16 to 512"),
        (("--notice", tmp_path / "absent"), 2, "Check its path"),
        (("--port", server.address[1]), 1, "another --port"),
    ]:
        done = run("dashboard", "--socket", tmp_path / "s", *arguments)
        assert (done.returncode, done.stdout) == (code, "") and words in done.stderr


def test_a_notice_may_be_pasted_from_the_manual_but_not_left_unfilled():
    expected = '<h1 dir="auto">Hello</h1><p dir="auto">One<br>two</p><p dir="auto">&lt;b&gt;</p>'
    assert notice_html("> **Hello**\r\n>\r\n> One\r\n> two\r\n>\r\n> <b>\r\n") == expected
    assert notice_html("Hello\nOne\ntwo\n\n\n<b>") == expected
    for bad in ("", "x" * 2001, "x\n" * 61, "%PDF-1.4", "<!DOCTYPE html><p>Hello", "Hello\nOperated by [name]."):
        with pytest.raises(SettingsError):
            notice_html(bad)


def open_websocket(server, **more):
    connection = socket.create_connection(server.address, timeout=30)
    headers = "".join(f"{name}: {value}\r\n" for name, value in (UPGRADE | more).items())
    connection.sendall(f"GET /events HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode())
    return connection


def receive_until(connection, wanted):
    received = b""
    while wanted not in received:
        more = connection.recv(65536)
        assert more, f"it hung up after {received[-200:]}"
        received += more


def signed_in(server, token=TOKEN):
    return ask(server, path=f"/?token={token}").headers["Set-Cookie"].split(";")[0]


def test_signing_out_ends_that_session_and_its_events_for_good_and_no_other():
    with scripted_dashboard(token=TOKEN) as server:
        leaving = signed_in(server)
        staying = signed_in(server)
        with open_websocket(server, Cookie=leaving) as ended, open_websocket(server, Cookie=staying) as kept:
            wait_for(lambda: server.broadcaster.viewers == 2)
            assert ask(server, "POST", "/sign-out", Cookie=leaving).status == 303
            server.tell(Status(1, "board", "hot", "After the sign-out."))
            receive_until(kept, b"After the sign-out.")
            assert b"After" not in b"".join(iter(lambda: ended.recv(65536), b""))
        assert [ask(server, Cookie=cookie).status for cookie in (leaving, staying)] == [401, 200]
    for token, statuses in ((TOKEN, [401, 200]), (TOKEN + "new", [401, 401])):
        with scripted_dashboard(server.address.port, token=token) as server:
            assert [ask(server, Cookie=cookie).status for cookie in (leaving, staying)] == statuses


@pytest.mark.parametrize("has_folder", [True, False])
def test_sessions_are_bounded_and_work_with_no_folder_to_keep_them_in(tmp_path, monkeypatch, has_folder):
    if not has_folder:
        (tmp_path / "state").touch()
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state"))
    monkeypatch.setattr(sessions, "MAX_SESSIONS", 3)
    store = sessions.Sessions(TOKEN)
    started = [store.start() for _ in range(5)]
    still_open = list(filter(store.use, started))
    assert (len(still_open), bool(store.fault)) == (3, not has_folder)
    store.end(still_open[0])
    assert list(filter(store.use, started)) == still_open[1:]


def test_a_ping_gets_a_pong_and_the_events_go_on(server):
    with open_websocket(server) as connection:
        receive_until(connection, b"heartbeat")
        connection.sendall(b"\x89\x82\0\0\0\0hi")
        receive_until(connection, b"\x8a\x02hi")
        server.tell(Status(1, "board", "hot", "Still here."))
        receive_until(connection, b"Still here.")


@pytest.mark.parametrize(
    ("wrong", "code"),
    [
        ({"Upgrade": "h2c"}, 400),
        ({"Connection": "keep-alive"}, 400),
        ({"Sec_WebSocket_Key": "x"}, 400),
        ({"Sec_WebSocket_Version": "99"}, 426),
    ],
)
def test_an_invalid_handshake_is_not_upgraded(server, wrong, code):
    assert ask(server, path="/events", **wrong).status == code


def test_a_page_that_takes_nothing_is_cut_off(monkeypatch):
    monkeypatch.setattr(events_socket, "STALL_SECONDS", 0.05)
    with scripted_dashboard() as server, open_websocket(server):
        wait_for(lambda: server.broadcaster.viewers)
        wait_for(lambda: server.tell({"type": "later", "text": "x" * 100_000}) or not server.broadcaster.viewers)


def test_connections_past_the_limit_are_refused_until_one_closes():
    with scripted_dashboard() as server, ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(server.address, 30)) for _ in range(MAX_CONNECTIONS + 1)]
        assert idle[-1].recv(1) == b""
        idle[0].sendall(b"GET /kiosk HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert stack.enter_context(idle[0].makefile("rb")).read().startswith(b"HTTP/1.1 200")
        assert ask(server).status == 200


def test_a_bad_request_leaves_no_token_in_the_log(locked, caplog, capfd):
    for method, path in [("PUT", "/"), ("GET", "/none"), ("GET", "/history")]:
        ask(locked, method, f"{path}?from=%ff&secret={TOKEN}", Authorization=f"Bearer {TOKEN}")
    assert (caplog.text, capfd.readouterr().err) == ("", "")


def log_visits(folder, day, count):
    """Visits of 30 s, around noon of that day."""
    files = LogFiles(folder, megabytes=100, days=1000)
    for number in range(count):
        end = datetime.combine(day, time(12, number)).astimezone()
        visit = Visit(60.0 * number + 32, f"p{number}", 60.0 * number, 30.0, True, 20.0, None, 0.0, 0.5)
        files.append(encode({**visit.to_dict(), "at": end.isoformat()}), end.timestamp())
    files.close()


def exported_visits(server, query=""):
    answer = ask(server, path=f"/history.csv{query}")
    assert answer.headers["Content-Disposition"].startswith("attachment")
    return sum(int(row["visits"]) for row in csv.DictReader(io.StringIO(answer.text.lstrip("\ufeff"))))


def test_today_and_earlier_days_are_read_from_the_log_with_no_daemon(tmp_path):
    today = date.today()
    earlier = today - timedelta(3)
    log_visits(tmp_path, earlier, 7)
    log_visits(tmp_path, today, 2)
    with scripted_dashboard(log_dir=str(tmp_path)) as server:
        queries = ["", f"?from={earlier}", f"?from={earlier}&to={today}", f"?from={today}&to={earlier}"]
        assert [exported_visits(server, query) for query in queries] == [2, 7, 9, 9]
        assert all("30 s" in ask(server, path=path).text for path in ("/history", "/history.html"))
        for query, words in [
            ("from=<b>", "no date"),
            ("from=0026-01-01", "four"),
            ("from=2020-01-01&to=2022-01-01", "366"),
        ]:
            answer = ask(server, path=f"/history?{query}")
            assert (answer.status, words in answer.text, "<b>" in answer.text) == (400, True, False)


def test_with_no_log_the_page_says_how_to_get_one(tmp_path):
    with scripted_dashboard() as server:
        assert "give the dashboard the same <code>--log-dir</code>" in ask(server, path="/history").text
        server.broadcaster.note_link(setup(), True)
        assert "keeps no event log" in ask(server, path="/history").text
        server.broadcaster.note_link(setup(log_dir=str(tmp_path / "<gone>")), True)
        assert "&lt;gone&gt;" in ask(server, path="/history").text


def test_pages_past_the_limit_are_refused_until_one_closes(server):
    wait_for(lambda: server.tell(reading()) or server.broadcaster.viewers == 0)
    with ExitStack() as stack:
        for _ in range(MAX_VIEWERS):
            stack.enter_context(open_websocket(server))
        wait_for(lambda: server.broadcaster.viewers == MAX_VIEWERS)
        assert [ask(server, path="/events").status, ask(server, "POST", "/pause").status] == [503, 200]
    wait_for(lambda: server.tell(reading()) or server.broadcaster.viewers == 0)


def taken(broadcaster, viewer):
    return [json.loads(message) for message in broadcaster.take(viewer)]


@given(st.integers(1, 5 * BACKLOG))
def test_a_stalled_page_holds_little_begins_afresh_and_costs_another_nothing(count):
    broadcaster, trouble = Broadcaster(), Status(0, "log", "failed", "Full.").to_dict()
    with broadcaster.viewer() as stalled, broadcaster.viewer() as lively:
        broadcaster.publish(trouble)
        taken(broadcaster, lively)
        for moment in range(count):
            broadcaster.publish({"type": "reading", "time": moment, "people": []})
            assert taken(broadcaster, lively) == [{"type": "reading", "time": moment, "people": []}]
        late = taken(broadcaster, stalled)
    assert len(late) <= BACKLOG and late[0] == {"type": "reset"} and late[-1]["time"] == count - 1
    assert trouble in late[:3]


def test_a_new_page_gets_the_statuses_that_still_hold_and_the_aggregates_but_no_person():
    broadcaster = Broadcaster()
    gone = [Status(0, "log", "failed", "").to_dict(), connected(), Status(0, "camera", "lost", "").to_dict()]
    totals = [Aggregate(end, 0, None, None, "too_few_visitors").to_dict() for end in range(200)]
    for event in [*gone, reading(person()), *totals, Status(1, "stream", "paused", "").to_dict()]:
        broadcaster.publish(event)
    with broadcaster.viewer() as viewer:
        told = [event.get("source", event["type"]) for event in taken(broadcaster, viewer)]
        assert told == ["reset", "daemon", "stream"] + ["aggregate"] * KEPT_AGGREGATES + ["heartbeat"]
        broadcaster.publish(connected("aggregate"))
        broadcaster.publish(reading(person()))
        assert [event["type"] for event in taken(broadcaster, viewer)] == ["status", "heartbeat"]


def test_a_restarted_dashboard_has_the_last_days_totals_from_the_log(tmp_path):
    now = datetime.now().astimezone()
    lines = [
        encode({**Aggregate(900, 0, visitors, None, None).to_dict(), "at": (now - timedelta(hours=age)).isoformat()})
        for visitors, age in [(5, 30), (6, 2), (7, 1)]
    ]
    (tmp_path / "events-20260101T000000.000000Z.jsonl").write_bytes(b"".join(lines) + b'{"type": "aggregate", "ti')
    broadcaster = Broadcaster()
    with broadcaster.viewer() as viewer:
        broadcaster.note_link(setup(log_dir=str(tmp_path)), True)
        for event in (connected("aggregate"), Aggregate(1800, 900, 8, None, None).to_dict(), connected("aggregate")):
            broadcaster.publish(event)
        assert [event["visitors"] for event in taken(broadcaster, viewer) if "visitors" in event] == [6, 7, 8]
