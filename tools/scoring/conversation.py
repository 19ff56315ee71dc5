"""python -m tools.scoring.conversation: whom the device answers, and how it takes an interruption.

Recorded speech is mixed in a virtual room with café noise, on source time, with no camera. It needs the pulled models.
"""

import random
from functools import cache, partial

import numpy as np

from edge_emotion import reply, synthesize
from edge_emotion.settings import Settings
from tools.common.workspace import Workspace
from tools.scoring.command import scoring_command
from tools.scoring.figures import Figures, share
from tools.scoring.virtual_room import RATE, VirtualRoom, at_level, reverberated, trimmed
from tools.voice.clips import read_sound

VISITOR_DB = -25.0
CAFE_DB = -48.0
SCENES = 4
REQUESTS = 5
HALLS = ("EmptyApartmentBedroom", "SpokaneWomansClub", "TerrysTypingRoom", "UndergroundCarPark")
"""The responses in which most of the sound is reverberation."""


def _requests(space: Workspace, split: str, count: int) -> list[np.ndarray]:
    """Spoken orders for coffee. Those are all in `test`, so the other splits have the start of a read sentence."""
    corpus, seconds = ("barista", 8) if split == "test" else ("librispeech", 2)
    rows = [row for row in space.rows("speech/plain.csv", split) if row["corpus"] == corpus]
    random.Random(0).shuffle(rows)
    return [at_level(trimmed(trimmed(read_sound(row["path"]))[: seconds * RATE]), VISITOR_DB) for row in rows[:count]]


def _talk(space: Workspace, split: str, seconds: float, seed: int) -> np.ndarray:
    rows = [row for row in space.rows("everyday/natural.csv", split) if row["corpus"] == "avspeech"]
    clips = [at_level(read_sound(row["path"]), VISITOR_DB) for row in random.Random(seed).sample(rows, 20)]
    return np.resize(np.concatenate(clips), round(seconds * RATE))


def _responses(space: Workspace) -> dict[str, np.ndarray]:
    return {file.stem: read_sound(str(file)) for file in sorted((space.data / "voices/rooms").glob("*.flac"))}


def _add_cafe(space: Workspace, room: VirtualRoom) -> None:
    room.add(at_level(read_sound(str(space.data / "everyday/places/cafe.opus"))[: 60 * RATE], CAFE_DB))


def background(space: Workspace, settings: Settings, split: str) -> Figures:
    """Talk 20 dB down is on from the start. The time leaves out the work, which `tools.benchmark.replies` times."""
    requests = iter(_requests(space, split, SCENES * REQUESTS))
    answered, waits, stray, seconds = [], [], 0, 0.0
    for scene in range(SCENES):
        room = VirtualRoom(store=settings.store)
        room.add(0.1 * _talk(space, split, 80, scene))
        room.run(6)
        stray += len(room.of_type("reply"))
        for _ in range(REQUESTS):
            request = next(requests)
            start, end = room.time, room.time + len(request) / RATE
            room.add(request)
            room.run(end - start + 4)
            times = [time - end for time, _ in room.of_type("reply", start)]
            answered.append(sum(time <= 1.5 for time in times) == 1 and times[0] > -0.3)
            waits += times[:1]
            stray += sum(time > 1.5 for time in times)
        seconds += room.time
    yield "requests with one reply within 1.5 s", share(answered)
    yield "median wait, s", f"{np.median(waits):.2f}"
    yield "replies to the talk", f"{stray} in {seconds:.0f} s"


def announcements(space: Workspace, settings: Settings, split: str) -> Figures:
    """As loud as a visitor, across a hall."""
    responses = _responses(space)
    answered = []
    for index, sentence in enumerate(_requests(space, split, 2 * len(HALLS))):
        room = VirtualRoom(store=settings.store)
        _add_cafe(space, room)
        room.add(at_level(reverberated(sentence, responses[HALLS[index % len(HALLS)]]), VISITOR_DB), 2)
        room.run(len(sentence) / RATE + 4)
        answered.append(bool(room.of_type("reply")))
    yield "announcements answered", share(answered)


def interruptions(space: Workspace, settings: Settings, split: str) -> Figures:
    """The device says the emergency message, up to 1 s late. After 3 to 5 s of it, a visitor talks."""
    message = synthesize(reply("Call an ambulance"), store=settings.store)
    responses = _responses(space)
    dice = random.Random(split)
    for below_db in (20, 10, 0):
        waits, heard_itself, answered = [], [], []
        for response, request in zip(responses.values(), _requests(space, split, len(responses)), strict=True):
            room = VirtualRoom(None, response, VISITOR_DB - below_db, dice.uniform(0.1, 1.0), store=settings.store)
            _add_cafe(space, room)
            room.run(1.5)
            room.play(*message)
            room.run(dice.uniform(3, 5))
            heard_itself.append(bool(room.interruptions() or room.of_type("reply")))
            start = room.time
            room.add(request)
            room.run(len(request) / RATE + 1.5)
            waits.append(min(room.interruptions(start), default=np.inf) - start)
            answered.append(bool(room.of_type("reply", start)))
        yield f"echo {below_db} dB under the visitor: stopped by itself", share(heard_itself)
        yield f"echo {below_db} dB under the visitor: noticed within 0.3 s", share(np.array(waits) < 0.31)
        yield f"echo {below_db} dB under the visitor: waits, s", " ".join(f"{wait:.1f}" for wait in waits)
        yield f"echo {below_db} dB under the visitor: answered", share(answered)


def own_words(space: Workspace, settings: Settings, split: str) -> Figures:
    """The host pushes no playback, and the echo is as loud as a visitor, or 10 or 20 dB less."""
    speak = cache(partial(synthesize, store=settings.store))
    turns = ("My wallet was stolen", "Call an ambulance", "Where is the lift?", "I got the job!")
    answered = []
    for index, response in enumerate([None, *_responses(space).values()]):
        room = VirtualRoom(speak, response, VISITOR_DB - index % 3 * 10, 0.5, False, store=settings.store)
        room.run(1.5)
        room.recognizer.push_text(turns[index % len(turns)], room.time)
        room.run(0.3)
        while room.speaking and room.time < 15:
            room.run(0.5)
        room.run(2.5)
        answered.append(len(room.of_type("reply")) > 1)
    yield "replies that it answered itself", share(answered)


if __name__ == "__main__":
    scoring_command(background, announcements, interruptions, own_words)()
