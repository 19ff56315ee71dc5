"""Conversations of two people who stand side by side, put together from their clips."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge_emotion.evidence import Sighting, VoiceActivity
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.pipeline.scheduler import Scheduler
from edge_emotion.pipeline.voice import VoiceStage
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.stopwatch import UNTIMED
from edge_emotion.settings import Settings
from tools.turns.clips import FRAME_RATE, Clip

CASES = ("still", "mouthing", "unseen")
"""The listener keeps still; the listener's lips move to other speech; the second person is out of view."""
TURNS = 6
LEAD_SECONDS = 1.0
FADE_SECONDS = 0.1
LIPS_SECONDS = 0.25
"""A speaker's own lips are kept for this long before and after their speech."""
STILL_JITTER = 0.0015
"""The key-point model's noise on the mouth of someone who keeps still."""
VOICE_HZ = 5


@dataclass(frozen=True)
class TrueTurn:
    person: int
    start: float
    end: float
    clip: Clip


@dataclass(frozen=True)
class Scene:
    turns: list[TrueTurn]
    sound: np.ndarray
    others: list[list[Clip]]
    """For each person, clips whose lips they can mouth while they listen."""

    @property
    def seconds(self) -> float:
        return len(self.sound) / SAMPLE_RATE

    @property
    def frame_times(self) -> np.ndarray:
        return np.arange(0, self.seconds, 1 / FRAME_RATE)

    def lips(self, person: int, mouthing: bool, delay: float, random: np.random.Generator) -> np.ndarray:
        """The gap between one person's lips in each frame, if the sound comes `delay` seconds late."""
        times = self.frame_times + delay
        clips = self.others[person]
        if mouthing:
            chosen = [clips[index] for index in random.integers(len(clips), size=4 * TURNS)]
            spoken = [np.interp(np.arange(c.start, c.end, 1 / FRAME_RATE), c.lip_times, c.gaps) for c in chosen]
            gaps = np.resize(np.concatenate(spoken)[random.integers(FRAME_RATE) :], len(times))
        else:
            gaps = clips[0].gaps[0] + random.normal(0, STILL_JITTER, len(times))
        for turn in self.turns:
            if turn.person == person:
                own = np.interp(times - turn.start + turn.clip.start, turn.clip.lip_times, turn.clip.gaps)
                share = (np.minimum(times - turn.start, turn.end - times) / LIPS_SECONDS + 1).clip(0, 1)
                gaps = share * own + (1 - share) * gaps
        return gaps + random.normal(0, clips[0].jitter, len(times))

    def sightings(self, case: str, delay: float, random: np.random.Generator) -> list[list[Sighting]]:
        """The faces in each frame. The first person is on the left."""
        people = range(1 if case == "unseen" else len(self.others))
        lips = [self.lips(person, case == "mouthing", delay, random) for person in people]
        return [
            [Sighting((0.1 + 0.5 * person, 0.3, 0.2, 0.3), gap, None) for person, gap in enumerate(gaps)]
            for gaps in zip(*lips, strict=True)
        ]


def conversation(clips: Sequence[Clip], random: np.random.Generator, varied: bool = False) -> Scene:
    """Two people take turns 0.3 s apart. If `varied`, the pauses vary, some speak twice, and the room is worse."""
    names = random.choice(sorted({clip.speaker for clip in clips}), 2, replace=False)
    own = [[clip for clip in clips if clip.speaker == name] for name in names]
    gains = 10 ** (random.uniform(-3, 3, 2) / 20)
    turns: list[TrueTurn] = []
    time = LEAD_SECONDS
    person = 0
    for _ in range(TURNS):
        choices = own[person]
        if turns and turns[-1].person == person:  # Someone who goes on after a breath keeps their manner.
            choices = [clip for clip in choices if clip.label == turns[-1].clip.label]
        clip = choices[random.integers(len(choices))]
        turns.append(TrueTurn(person, time, time + clip.end - clip.start, clip))
        time = turns[-1].end + (random.uniform(0.0, 0.42) if varied else 0.3)
        person = person if varied and random.random() < 0.35 else 1 - person
    sound = np.zeros(round((time + LEAD_SECONDS) * SAMPLE_RATE), np.float32)
    for turn in turns:
        times = np.arange(len(turn.clip.sound)) / SAMPLE_RATE
        fade = (np.minimum(times - turn.clip.start, turn.clip.end - times) / FADE_SECONDS + 1).clip(0, 1)
        kept = np.flatnonzero(fade)
        sound[kept + round((turn.start - turn.clip.start) * SAMPLE_RATE)] += (
            gains[turn.person] * (fade * turn.clip.sound)[kept]
        )
    return Scene(turns, _in_a_room(sound, random, varied), own)


def alone(clip: Clip) -> Scene:
    """One clip as it is."""
    return Scene([TrueTurn(0, clip.start, clip.end, clip)], clip.sound, [[clip]])


def _in_a_room(sound: np.ndarray, random: np.random.Generator, varied: bool) -> np.ndarray:
    if varied and random.random() < 0.4:
        echo = random.normal(0, 0.015, SAMPLE_RATE // 2) * np.exp(
            -np.arange(SAMPLE_RATE // 2) / random.uniform(500, 1200)
        )
        echo[0] = 1
        size = 1 << (len(sound) + len(echo)).bit_length()
        sound = np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(echo, size))[: len(sound)]
    below_db = random.uniform(15, 45) if varied else 40
    return (sound + random.normal(0, 0.05 * 10 ** (-below_db / 20), len(sound))).astype(np.float32)


def activities(sound: np.ndarray, bundle: Bundle) -> list[tuple[float, VoiceActivity | None]]:
    """What the product's voice stage tells the turn finder at each of its runs."""
    stage = VoiceStage(Settings(), bundle, Outbox(Scheduler({})), UNTIMED)
    block = SAMPLE_RATE // VOICE_HZ
    runs = []
    for first in range(0, len(sound), block):
        stage.sound.write(sound[first : first + block, None], SAMPLE_RATE, first / SAMPLE_RATE)
        # All the speech counts as an earlier turn's, so the voice model has nothing to read.
        activity, _ = stage.listen(stage.sound.end, since=np.inf)
        runs.append((stage.sound.end, activity))
    return runs
