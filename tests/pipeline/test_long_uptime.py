"""A stream that has run for over a year reads as a new one does."""

import numpy as np
import pytest

from edge_emotion.perception.voice.features import HOP
from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.settings import Settings
from tests.support.results import of_type, people

DAYS_400 = 400 * 86_400


def age(timeline, seconds):
    """Make a timeline that holds a little silence look as if it had been given this much more."""
    timeline._received += seconds * 16_000
    timeline._samples.written += seconds * 16_000
    timeline._mel.written += seconds * 16_000 // HOP
    timeline.end += seconds


def test_after_400_days_of_unbroken_sound_a_click_is_found_at_its_time():
    timeline = SoundTimeline()
    block = np.zeros((160, 1), np.float32)
    timeline.write(block, 16_000, 0)
    age(timeline, DAYS_400)
    # At this age a running sum of seconds is rounded at every block, by up to 4 ns.
    for index in range(1, 20_000):
        timeline.write(block, 16_000, DAYS_400 + index / 100)
    block[40] = 1
    timeline.write(block, 16_000, DAYS_400 + 200)
    assert timeline.samples(DAYS_400 + 200, DAYS_400 + 200.01).argmax() == 40
    assert timeline.start == pytest.approx(0, abs=1e-7)


@pytest.mark.slow
def test_a_stream_whose_clock_begins_at_400_days_gives_the_voice_to_the_lips(demo_frames, speech):
    def read(start):
        pipeline = Pipeline(Settings())
        pipeline.push_audio(np.zeros(16_000, np.float32), 16_000, 0)
        age(pipeline.voice.sound, start)
        pipeline.advance_paused(start + 1)
        events = []
        for index, frame in enumerate(demo_frames[:45]):
            time = start + 1 + index / 10
            events += pipeline.push_audio(speech[1600 * index :][:1600], 16_000, time)
            events += pipeline.push_frame(frame, time)
        assert len(of_type(events, "reading")) == 45
        return people(events)

    new, old = read(0), read(DAYS_400)
    assert sum(person.speaking and person.box is not None for person in old) > 20
    assert [(each.id, each.label, each.speaking) for each in old] == [
        (each.id, each.label, each.speaking) for each in new
    ]


def test_buckets_of_any_length_follow_each_other_after_400_days():
    pipeline = Pipeline(Settings(privacy="aggregate", bucket_seconds=1.1))
    pipeline.advance_paused(DAYS_400)
    buckets = pipeline.advance(DAYS_400 + 22)
    assert [round(bucket.time - bucket.start, 3) for bucket in buckets] == [1.1] * 20
    assert [bucket.start for bucket in buckets[1:]] == [bucket.time for bucket in buckets[:-1]]
