"""Live, the voice is read before a reading's frame comes, so that the frame does not wait for it."""

import subprocess
import sys

import pytest

from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.results import events_in
from edge_emotion.runtime.stopwatch import Stopwatch
from edge_emotion.settings import Settings
from tests.support.devices import mjpeg_camera, virtual_microphone
from tests.support.media import write_sound
from tests.support.results import of_type

STREAM_UNTIL_A_VOICE_IS_READ_AHEAD = """
import sys
import edge_emotion
from edge_emotion.pipeline.pipeline import Pipeline

calls = []
listen_ahead = Pipeline.listen_ahead
Pipeline.listen_ahead = lambda pipeline: calls.append(listen_ahead(pipeline))
with edge_emotion.stream(camera=sys.argv[1], duration=30) as events:
    for event in events:
        if calls and any(person.voice for person in getattr(event, "people", ())):
            print("read ahead")
            break
"""


def talk(frames, speech, ahead):
    """The utterances of a talking face, and how often the voice was read while a frame waited."""
    stopwatch = Stopwatch()
    pipeline = Pipeline(Settings(), timed=stopwatch)
    results = []
    waits = 0
    for index, block in enumerate(speech.reshape(-1, 1600)):
        results += pipeline.push_audio(block, 16_000, index / 10)
        if ahead:
            pipeline.listen_ahead()
        before = len(stopwatch.seconds["voice"])
        results += pipeline.push_frame(frames[index], (index + 1) / 10)
        waits += len(stopwatch.seconds["voice"]) - before
    results += pipeline.flush()
    return [(each.id, each.start, each.end) for each in of_type(events_in(results), "utterance")], waits


def test_a_frame_does_not_wait_for_a_voice_that_was_read_ahead_and_the_turns_are_the_same(demo_frames, speech):
    usual_turns, usual_waits = talk(demo_frames, speech, ahead=False)
    turns, waits = talk(demo_frames, speech, ahead=True)
    assert usual_waits > 10
    assert waits == 0
    assert turns == usual_turns != []


@pytest.mark.realtime
@pytest.mark.slow
def test_a_live_stream_reads_speech_ahead(smile, speech, tmp_path):
    sound = write_sound(tmp_path / "speech.wav", speech)
    with mjpeg_camera(smile) as camera, virtual_microphone() as room:
        command = [sys.executable, "-c", STREAM_UNTIL_A_VOICE_IS_READ_AHEAD, camera.url]
        with subprocess.Popen(command, env=room.env, stdout=subprocess.PIPE, text=True) as process:
            while process.poll() is None:
                room.play(sound)
            assert process.stdout.read() == "read ahead\n"
