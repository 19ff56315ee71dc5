"""Closing a recognizer, using it from asyncio, and giving it times from two clocks."""

import asyncio
import gc
import json
import weakref

import numpy as np
import pytest

from edge_emotion import InputError, Recognizer
from tests.support.results import of_type, people, timeless

SILENCE = np.zeros(1600, np.float32)


def test_closing_lets_everyone_leave_and_a_last_poll_gives_that(smile):
    with Recognizer() as recognizer:
        recognizer.push_frame(smile, 0)
        assert people(recognizer.poll())
    assert recognizer.poll()[-1].type == "leave"
    recognizer.close()
    assert recognizer.poll() == []
    with pytest.raises(InputError, match="closed"):
        recognizer.push_frame(smile, 1)


def test_closing_gives_the_last_bucket_once(smile):
    recognizer = Recognizer(privacy="aggregate", min_visitors=2)
    recognizer.push_frame(np.hstack([smile, smile]), 0)
    assert recognizer.poll() == []
    recognizer.close()
    recognizer.close()
    assert [(event.type, event.visitors) for event in recognizer.poll()] == [("aggregate", 2)]


def test_a_person_gives_the_object_that_stands_in_the_readings_json(smile):
    recognizer = Recognizer(explain=True)
    recognizer.push_frame(smile, 0)
    (reading,) = of_type(recognizer.poll(), "reading")
    assert [reading.people[0].to_dict()] == json.loads(json.dumps(reading.to_dict()))["people"]


def test_asyncio_gets_the_same_events_and_a_cancelled_wait_loses_none(smile):
    with Recognizer() as plain:
        for tick in range(8):
            plain.push_frame(smile, tick / 10)
        plain.push_audio(SILENCE, 16_000, 0.8)

    async def feed(recognizer):
        async with recognizer:
            await asyncio.gather(*(recognizer.push_frame_async(smile, tick / 10) for tick in range(8)))
            await recognizer.push_audio_async(SILENCE, 16_000, 0.8)
            with pytest.raises(InputError, match="backwards"):
                await recognizer.push_frame_async(smile, 0)
        with pytest.raises(InputError, match="closed"):
            await recognizer.push_text_async("hello", 1)

    async def main():
        recognizer = Recognizer()
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(anext(recognizer), 0.01)
        feeding = asyncio.create_task(feed(recognizer))
        events = [event async for event in recognizer]
        await feeding
        return events

    assert timeless(asyncio.run(main())) == timeless(plain.poll())


@pytest.mark.parametrize(("frames", "sound"), [(5000, 1.8e9), (1.8e9, 5000), (0, 90_000), (500, 0)])
def test_sound_on_another_clock_is_refused_and_the_frames_are_still_read(smile, frames, sound):
    recognizer = Recognizer()
    for tick in range(3):
        recognizer.push_frame(smile, frames + tick / 10)
        with pytest.raises(InputError, match="different clocks"):
            recognizer.push_audio(SILENCE, 16_000, sound + tick / 10)
    assert [person.label for person in people(recognizer.poll())] == ["happy"] * 3


@pytest.mark.parametrize(("frames", "sound"), [(5000, 1.8e9), (1.8e9, 5000), (0, 500)])
def test_frames_on_another_clock_are_refused(smile, frames, sound):
    recognizer = Recognizer()
    recognizer.push_audio(SILENCE, 16_000, sound)
    with pytest.raises(InputError, match="different clocks"):
        recognizer.push_frame(smile, frames)


def test_frames_and_sound_may_both_go_on_after_a_day_of_nothing(smile):
    recognizer = Recognizer()
    for time in (0, 86_400, 86_400.1, 86_400.2):
        recognizer.push_audio(SILENCE, 16_000, time)
        recognizer.push_frame(smile, time)
    assert len(of_type(recognizer.poll(), "enter")) == 2


def test_frames_that_lag_by_some_seconds_get_one_status(smile):
    recognizer = Recognizer()
    for tick in range(3):
        recognizer.push_audio(SILENCE, 16_000, 10 + tick / 10)
        recognizer.push_frame(smile, tick / 10)
    recognizer.push_frame(smile, 10.3)
    assert [status.state for status in of_type(recognizer.poll(), "status")] == ["late", "ok"]


def test_closing_frees_the_models_without_the_garbage_collector(smile):
    gc.disable()
    try:
        with Recognizer() as recognizer:
            recognizer.push_frame(smile, 0)
            recognizer.push_text("What a lovely day", 0)
            models = weakref.ref(recognizer._pipeline._hearing.words._models)
        assert models() is None
    finally:
        gc.enable()
