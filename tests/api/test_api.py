"""Python as a host program uses it: callbacks, async, several recognizers, errors, and the examples."""

import asyncio
import inspect
import json
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import edge_emotion
from edge_emotion import LABELS, Aggregate, EdgeEmotionError, Enter, InputError, Reading, Recognizer, errors, stream
from edge_emotion.pipeline.recording import DEMO
from tests.support.daemon import daemon
from tests.support.results import people, timeless


def test_callbacks_get_their_kind_in_order_and_may_close_the_stream():
    events, called = stream(demo=True), []
    events.on(Enter, called.append)
    events.on(Reading, called.append)
    events.on(Reading, lambda reading: reading.time >= 0.2 and events.close())
    events.run()
    assert [(each.type, each.time) for each in called] == [("enter", 0), *(("reading", t) for t in (0, 0.1, 0.2))]


def test_a_callback_that_raises_ends_the_run():
    events = stream(demo=True)
    events.on(Reading, lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        events.run()
    assert [event.type for event in events] == ["visit", "leave"]


@pytest.mark.parametrize(("kind", "callback"), [("change", print), (Enter, None), (Enter, asyncio.sleep)])
def test_a_callback_that_would_never_work_is_refused(kind, callback):
    with stream(demo=True) as events, pytest.raises(InputError):
        events.on(kind, callback)


def test_a_cancelled_wait_loses_no_event_and_callbacks_run_on_the_event_loops_thread():
    async def collect():
        async with stream(demo=True, duration=1) as events:
            events.on(Reading, lambda _: threads.add(threading.current_thread()))
            for _ in range(5):
                waiting = asyncio.ensure_future(anext(events))
                await asyncio.sleep(0)
                waiting.cancel()
            return [event async for event in events]

    threads = set()
    with stream(demo=True, duration=1) as events:
        assert timeless(asyncio.run(collect())) == timeless(events)
    assert threads == {threading.current_thread()}


def test_two_recognizers_in_one_process_give_what_each_gives_alone(neutral, smile, speech):
    def steps(frame, **settings):
        recognizer = Recognizer(**settings)
        for step in range(15):
            recognizer.push_frame(frame, time=step / 10)
            if frame is neutral:
                recognizer.push_audio(speech[step * 1600 :][:1600], 16_000, time=step / 10)
            yield recognizer.poll()

    def both():
        return [steps(neutral), steps(smile, profile="eco")]

    alone = [[event for polled in each for event in polled] for each in both()]
    in_turns = zip(*zip(*both(), strict=True), strict=True)
    with ThreadPoolExecutor(2) as threads:
        at_once = list(threads.map(list, both()))
    for way in (in_turns, at_once):
        assert [timeless(event for polled in each for event in polled) for each in way] == list(map(timeless, alone))
    assert people(alone[1])[-1].label == "happy" != people(alone[0])[-1].label


def test_every_error_class_is_under_the_base():
    kinds = [kind for _, kind in inspect.getmembers(errors, inspect.isclass)]
    assert InputError in kinds
    assert all(issubclass(kind, EdgeEmotionError) for kind in kinds)


MISTAKES = {
    "unknown setting": lambda: stream(colour="red"),
    "wrong type": lambda: Recognizer(threads="many"),
    "no settings file": lambda: Recognizer(config="/nonexistent/a.toml"),
    "no models": lambda: Recognizer(models="/nonexistent"),
    "no recording": lambda: stream(input="/nonexistent/a.mp4"),
    "no camera": lambda: stream(camera="/nonexistent/video", mic=False),
    "no media": lambda: edge_emotion.analyze(__file__),
    "null in a path": lambda: edge_emotion.analyze("a\0b"),
    "no path": lambda: edge_emotion.analyze(None),
    "no frame": lambda: Recognizer().push_frame(None, time=0),
    "no time": lambda: Recognizer().push_frame(np.zeros((64, 64), np.uint8), time=None),
    "no rate": lambda: Recognizer().push_audio(np.zeros(9), sample_rate="fast", time=0),
    "no text": lambda: edge_emotion.read_text(None),
    "no text to push": lambda: Recognizer().push_text(None, time=0),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_one_except_clause_catches_a_mistake(mistake):
    with pytest.raises(EdgeEmotionError):
        MISTAKES[mistake]()


def test_the_code_in_the_manual_runs(capsys):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8"))
    for block in blocks:
        exec(block.replace("demo=True)", "demo=True, duration=6.5, mic=False, profile='eco')"), {})
        assert capsys.readouterr().out, block
    assert blocks


def example(name, *arguments, **options):
    script = Path(__file__).parents[2] / "examples" / name
    done = subprocess.run([sys.executable, script, *arguments], capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_the_greeter_greets_answers_and_says_goodbye():
    said = example("kiosk_greeter.py", "--demo")
    assert (said[0][:5], any("smile" in line for line in said), said[-1]) == ("Hello", True, "Goodbye.")


def test_the_robot_waves_at_the_smile():
    waves = [float(line.split()[0]) for line in example("robot.py", DEMO) if line.endswith("wave")]
    assert any(5.3 < time < 8 for time in waves)


def test_the_daily_summary_reads_a_daemons_log_and_weighs_buckets_by_their_visitors(tmp_path):
    with daemon("--demo", "--privacy", "aggregate", "--log-dir", tmp_path, "--no-realtime", "--duration", 1) as process:
        process.wait(60)
    with (tmp_path / "events-20200101T000000Z.jsonl").open("w") as log:
        for visitors, label, at in ((5, "happy", "01T10:00"), (15, "sad", "02T00:01"), (6, "sad", "02T10:00")):
            bucket = Aggregate(900, 0, visitors, {each: float(each == label) for each in LABELS}, None)
            print(json.dumps({**bucket.to_dict(), "at": f"2020-01-{at}:00.000Z"}), file=log)
        log.write('{"schema": 1, "ty')
    first, second, today = example("daily_summary.py", tmp_path, env={**os.environ, "TZ": "UTC"})
    assert first == "2020-01-01: 20 visits, 25% happy, 75% sad (0 of 2 buckets held back)"
    assert second.startswith("2020-01-02: 6 visits, 100% sad")
    assert today.endswith("0 visits (1 of 1 buckets held back)")
