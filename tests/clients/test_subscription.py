import signal
import threading

from edge_emotion.clients import subscription
from edge_emotion.clients.subscription import Subscription
from tests.support.daemon import daemon
from tests.support.results import status


def until(lines, wanted):
    return next(filter(wanted, lines))


def test_a_daemon_that_does_not_come_is_reported_after_a_wait(tmp_path, monkeypatch):
    monkeypatch.setattr(subscription, "STARTUP_SECONDS", 0.3)
    assert until(Subscription(str(tmp_path / "s")), lambda line: "No daemon is running" in line["message"])


def test_it_outlasts_the_daemon_and_tells_the_mode_before_any_event(tmp_path, monkeypatch):
    link = Subscription(str(tmp_path / "s"))
    lines = iter(link)
    assert next(lines)["message"].startswith("Waiting for")
    with daemon("--demo", "--loop", path=tmp_path / "s") as process:
        first = until(lines, lambda line: not status("daemon", "lost")(line))
        assert (first["source"], first["privacy"], first["paused"]) == ("daemon", "local", False)
        assert (link.setup["camera"], link.setup["log_dir"]) == (True, None)
        until(lines, lambda line: line["type"] == "reading")
        with monkeypatch.context() as patch:
            patch.setattr(subscription, "ANSWER_SECONDS", 0.3)
            process.send_signal(signal.SIGSTOP)
            assert "no answer" in until(lines, status("daemon", "lost"))["message"]
            process.send_signal(signal.SIGCONT)
        until(lines, status("daemon", "ok"))
    assert "stopped" in until(lines, status("daemon", "lost"))["message"]

    with daemon("--demo", "--loop", "--privacy", "aggregate", path=tmp_path / "s") as process:
        process.connect().ask("pause")
        first = next(lines)
        assert (first["source"], first["privacy"], first["paused"]) == ("daemon", "aggregate", True)
        until(lines, status("stream", "paused"))
        threading.Timer(0.1, link.close).start()
        assert {line["type"] for line in lines} <= {"status"}
