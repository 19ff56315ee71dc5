"""The sender and the collector, joined by a link that the test breaks at will. Time is the test's own."""

import errno
import json
import os
import shutil
from collections import deque

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge_emotion import Aggregate, Status
from edge_emotion.clients.fleet import batches, collected_log
from edge_emotion.clients.fleet.collector import Collector
from edge_emotion.clients.fleet.protocol import COLLECTOR_TOPIC, Identity
from edge_emotion.clients.fleet.sender import LogSender
from edge_emotion.reports.device import Device
from edge_emotion.reports.erasures import encode_erased
from edge_emotion.reports.log_settings import encode_log_settings, read_device, read_log_settings
from edge_emotion.settings import Settings
from tests.support.logs import DAY, MORNING, line, report, run_of, visit, write

KIOSK = Identity("door", "München Süd")
DEVICE = Device("door", "München Süd", "Europe/Berlin", "0.3.0", "abc")


class Link:
    def __init__(self, root, **own):
        self.log = root / "log"
        self.fleet = root / "fleet"
        self.copy = self.fleet / KIOSK.folder_name
        self.log.mkdir()
        self.describe()
        self.now = 0.0
        self.under_way = deque()
        self.restart_collector(**own)
        self.restart_sender()

    def describe(self, **changes):
        (self.log / "log-settings.json").write_bytes(encode_log_settings(Settings(**changes), DEVICE))

    def publish(self, topic, payload):
        self.under_way.append((topic, payload.encode()))

    def restart_collector(self, **own):
        self.collector = Collector(Settings(log_dir=str(self.fleet), **own), self.publish)

    def restart_sender(self, identity=KIOSK, transcripts=False):
        self.sender = LogSender(identity, self.publish, True, transcripts)
        self.sender.take(COLLECTOR_TOPIC, b"online")

    def step(self):
        """Deliver one message, or let a minute pass. Returns whether there is more to do."""
        if self.under_way:
            topic, payload = self.under_way.popleft()
            (self.collector if topic.endswith("/sent") else self.sender).take(topic, payload)
            return True
        self.now += 61
        self.sender.tick(self.now, str(self.log), False)
        return bool(self.under_way)

    def settle(self):
        assert not all(self.step() for _ in range(5000)), "it never comes to rest"


def lines_in(folder):
    return [each for file in sorted(folder.glob("events-*")) for each in file.read_text().splitlines(keepends=True)]


def append(file, *events, **more):
    with file.open("a") as opened:
        opened.writelines(line(event, **more) for event in events)


@pytest.fixture
def link(tmp_path):
    return Link(tmp_path)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 500)


STEPS = ["step"] * 6 + ["visit", "visit", "new file", "lose", "repeat", "delay", "sender", "collector", "full disk"]


@settings(max_examples=20, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(STEPS), min_size=30, max_size=80))
def test_each_event_arrives_once_whatever_is_lost_repeated_or_restarted(tmp_path_factory, small_batches, steps):
    link = Link(tmp_path_factory.mktemp("link"))
    file = write(link.log, run_of(240, [visit(5.0), visit(20.0)]))

    def fail_after_the_lines(log, progress):
        if any(each.position != log.progress.get(name, each).position for name, each in progress.items()):
            raise OSError(errno.ENOSPC, "No space left on device")
        store(log, progress)

    store = collected_log.CollectedLog._store
    for second, step in enumerate(steps, 300):
        if step == "visit":
            append(file, visit(float(second)))
        elif step == "new file":
            file = write(link.log, [visit(float(second))])
        elif step in ("sender", "collector"):
            getattr(link, f"restart_{step}")()
        elif step == "full disk":
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(collected_log.CollectedLog, "_store", fail_after_the_lines)
                link.step()
        elif step == "step" or not link.under_way:
            link.step()
        elif step == "lose":
            link.under_way.popleft()
        elif step == "repeat":
            link.under_way.append(link.under_way[0])
        else:
            link.now += 61
            link.sender.tick(link.now, str(link.log), False)
            link.under_way.reverse()
    link.settle()
    assert lines_in(link.copy) == lines_in(link.log)


def test_nothing_is_sent_until_a_collector_is_there(link):
    write(link.log, [visit(5.0)])
    link.sender.take(COLLECTOR_TOPIC, b"offline")
    assert not link.step()


def test_a_line_that_is_half_written_waits_and_a_damaged_one_is_passed_over(link):
    whole, half = line(visit(5.0)), line(visit(50.0))
    file = write(link.log, [visit(5.0)])
    file.write_text(whole + "\0\0\n" + "x" * 250_000 + "\n" + half[:40])
    link.settle()
    assert lines_in(link.copy) == [whole]
    file.write_text(file.read_text() + half[40:])
    link.settle()
    assert lines_in(link.copy) == [whole, half]


@pytest.mark.parametrize("erased", [0, 2])
def test_a_file_that_is_shortened_on_the_device_goes_on_where_it_was(link, erased):
    visits = [visit(100.0 * number) for number in range(6)]
    file = write(link.log, visits[:3])
    link.settle()
    file.write_text("".join(line(each) for each in visits if each is not visits[erased]))
    link.settle()
    assert lines_in(link.copy) == [line(each) for each in visits]


def test_what_was_erased_at_the_collector_stays_erased(link):
    file = write(link.log, [visit(0.0), visit(100.0)])
    link.settle()
    (link.copy / "draft").write_text(line(visit(0.0)))
    os.replace(link.copy / "draft", link.copy / file.name)
    (link.copy / "erased.json").write_bytes(encode_erased([(MORNING + 90, MORNING + 250)]))
    append(file, visit(200.0), visit(300.0))
    link.restart_sender()
    link.settle()
    assert lines_in(link.copy) == [line(visit(0.0)), line(visit(300.0))]


@pytest.mark.parametrize("harm", ["folder", "record"])
def test_a_folder_that_is_lost_or_has_lost_its_record_is_filled_again(link, harm):
    file = write(link.log, [visit(0.0)])
    link.settle()
    if harm == "folder":
        shutil.rmtree(link.copy)
    else:
        (link.copy / collected_log.NAME).write_text("{")
        link.restart_collector()
    append(file, visit(100.0))
    link.settle()
    assert lines_in(link.copy) == lines_in(link.log)


def test_a_device_that_moves_to_another_site_takes_no_visit_along(link):
    file = write(link.log, [visit(0.0)], device=DEVICE.to_dict())
    link.settle()
    for number, site in enumerate(["Ulm", "Bonn", KIOSK.site], 1):
        append(file, visit(100.0 * number))
        link.restart_collector()
        link.restart_sender(KIOSK._replace(site=site))
        link.settle()
    visits = {read_device(folder).site: report(folder).visits for folder in link.fleet.iterdir()}
    assert visits == {KIOSK.site: 2, "Ulm": 1, "Bonn": 1}


def test_events_expire_by_the_devices_limits_and_their_totals_stay(link):
    link.describe(log_days=2)
    files = [write(link.log, run_of(240, [visit(5.0)]), MORNING + day * DAY) for day in range(5)]
    link.settle()
    link.collector._logs[link.copy.name].tidy(MORNING + 4.5 * DAY)
    assert [file.name for file in sorted(link.copy.glob("events-*"))] == [file.name for file in files[3:]]
    append(files[0], visit(300.0))
    link.restart_sender()
    link.settle()
    assert report(link.copy).visits == 6


def test_only_a_limit_that_is_given_to_collect_changes_a_folders(link):
    link.describe(log_days=7)
    for own, days in [({}, 7), ({"log_days": 400}, 400), ({}, 400)]:
        link.restart_collector(**own)
        link.restart_sender()
        link.settle()
        assert read_log_settings(link.copy).log_days == days


@pytest.mark.parametrize(("sends", "keeps"), [(True, True), (True, False), (False, True)])
def test_words_arrive_only_if_both_sides_ask_for_them(link, sends, keeps):
    link.restart_collector(log_transcripts=keeps)
    link.restart_sender(transcripts=sends)
    write(link.log, [visit(0.0)], text="my secret")
    link.settle()
    assert ("my secret" in lines_in(link.copy)[0]) == (sends and keeps)


def test_in_aggregate_mode_no_earlier_visit_leaves_and_its_time_is_not_shown_as_empty(link):
    write(link.log, run_of(240, [visit(5.0)]))
    started = Status(0.0, "privacy", "ok", "Privacy mode aggregate")
    later = write(link.log, run_of(900, [Aggregate(900, 0, 12, None, None)], started), MORNING + DAY)
    link.describe(privacy="aggregate")
    link.settle()
    assert lines_in(link.copy) == later.read_text().splitlines(keepends=True)
    assert (report(link.copy).visits, read_log_settings(link.copy).privacy) == (12, "aggregate")


def test_a_wrong_message_is_refused_and_writes_nothing_outside_its_folder(link, tmp_path, capsys):
    write(link.log, [visit(0.0)])
    for _ in range(4):
        link.step()
    topic, payload = link.under_way.popleft()
    batch = json.loads(payload)
    changes = [{"file": "../../events-20260101T000000.000000Z.jsonl"}, {"version": 2}, {"end": [1]}, {"events": 5}]
    before = set(tmp_path.rglob("*"))
    for wrong in [b"", b"\xff", b"[]", b"[" * 100_000, *(json.dumps(batch | each).encode() for each in changes)]:
        link.collector.take(topic, wrong)
    link.collector.take("edge-emotion-log/../x/sent", payload)
    assert (set(tmp_path.rglob("*")), list(link.under_way)) == (before, [])
    assert "Update edge-emotion" in capsys.readouterr().err
    link.settle()
    assert lines_in(link.copy) == lines_in(link.log)
