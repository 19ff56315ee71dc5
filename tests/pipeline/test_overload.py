"""The real pipeline on the demo sample, against a clock on which looking at a frame takes as long as we say."""

from edge_emotion.api.streaming import stream
from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.perception.face.reader import FaceReader
from edge_emotion.pipeline.pacing import Pace
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.pipeline.recording import DEMO, play
from edge_emotion.results import events_in
from edge_emotion.settings import Settings
from tests.support.media import write_video
from tests.support.results import of_type, timeless


class Clock:
    time = 0.0

    def monotonic(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds


def paced(monkeypatch, cost, path=DEMO):
    """Each event, with the time on the clock when it came."""
    clock, look, pipeline = Clock(), FaceReader.look, Pipeline(Settings())
    monkeypatch.setattr(FaceReader, "look", lambda *given: clock.sleep(cost(clock.time)) or look(*given))
    with MediaFile(path) as file:
        steps = play(file, pipeline, pace=Pace(pipeline.scheduler, clock))
        return [(event, clock.time) for step in steps for event in events_in(step)]


def ends_a_stream(event):
    return event.type in ("visit", "leave") or getattr(event, "state", None) == "disengaged"


def test_pacing_alone_changes_no_event(monkeypatch):
    with stream(input=DEMO) as events:
        fast = timeless(event for event in events if not ends_a_stream(event))
    assert timeless(event for event, _ in paced(monkeypatch, lambda now: 0.002)) == fast


def test_a_slow_recording_is_no_overload(monkeypatch, smile, tmp_path):
    timed = paced(monkeypatch, lambda now: 0.002, write_video(tmp_path / "slow.mkv", [smile] * 4, [0, 1, 2, 3]))
    readings = [(event, came) for event, came in timed if event.type == "reading"]
    assert len(readings) >= 30
    assert all(came - event.time < 0.1 and event.people[0].label == "happy" for event, came in readings)


def test_overload_lowers_rates_and_reports_drops_and_latency_does_not_grow(monkeypatch):
    timed = paced(monkeypatch, lambda now: 0.15)
    events = [event for event, _ in timed]
    assert max(came - event.time for event, came in timed if event.type == "reading") < 0.6
    assert of_type(events, "status")[0].state == "overloaded"
    dropped = [reading.dropped for reading in of_type(events, "reading")]
    assert dropped[-1] > 0
    assert dropped[-1] == dropped[-50], "at the lower rates, nothing more is dropped"
    assert "happy" in [change.label for change in of_type(events, "change")]


def test_rates_come_back_when_the_overload_ends(monkeypatch):
    events = [event for event, _ in paced(monkeypatch, lambda now: 0.15 if now < 4 else 0.002)]
    states = [status.state for status in of_type(events, "status")]
    assert (states[0], states[-1]) == ("overloaded", "ok")
