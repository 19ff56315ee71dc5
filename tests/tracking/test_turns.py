"""Where turns end and whose they are, on scripted lips and voices, and then on real ones."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from edge_emotion import Recognizer
from edge_emotion.evidence import Speech
from edge_emotion.settings import Settings
from edge_emotion.tracking.speakers import MEMORY_SECONDS, SpeakerTracker
from edge_emotion.tracking.tracker import Tracker
from edge_emotion.tracking.turns.delay import SoundDelay
from edge_emotion.tracking.turns.finder import MAX_TURN_SECONDS, TurnFinder
from tests.support.results import of_type
from tests.support.script import activity, evidence, face, syllables

SOUNDS = {"left": "happy", "right": "angry"}
PITCHES = {"left": 220.0, "right": 110.0}
ALTERNATING = [("left", 1.0, 3.0), ("right", 3.3, 5.3), ("left", 5.6, 7.6), ("right", 7.9, 9.9)]


class Talk:
    """Plays a script of (who, start, end). A run of the voice reads all the speech since the last turn ended."""

    def __init__(self, script, in_view=("left", "right"), delay=0.0, given_delay=None, pitches=PITCHES, lips=None):
        self.script = script
        self.tracker = Tracker(Settings())
        self.finder = TurnFinder(SoundDelay(given_delay))
        self.speakers = SpeakerTracker(self.tracker, self.finder, lambda turn: self.run(turn.since, turn.until))
        self.turns = []
        self.readings = []
        lips = lips or self.who
        for tick in range(round(10 * script[-1][2]) + 10):
            time = tick / 10
            for frame in (time - 0.05, time):
                gaps = {
                    name: 0.05 * syllables(frame + delay + 0.04) * (lips(frame + delay) == name) for name in in_view
                }
                self.tracker.see(frame, [face(0.1 if name == "left" else 0.7, mouth=gap) for name, gap in gaps.items()])
            steps = activity(time, self.who, lambda when: pitches.get(self.who(when), 100.0))
            self.turns += [(time, each) for each in self.speakers.hear(time, steps, self.run(self.finder.since, time))]
            self.readings.append(self.tracker.update(time)[1])

    def who(self, time):
        return next((name for name, start, end in self.script if start <= time < end), None)

    def run(self, since, time):
        heard = [each for each in np.arange(max(since, time - 2), time, 0.08) if self.who(each)]
        if len(heard) < 5 or heard[-1] < time - 0.48:
            return None
        return Speech(0.08 * len(heard), heard[0], heard[-1], evidence(SOUNDS[self.who(heard[-1])]))

    @property
    def ids(self):
        return [spoken.speaker.id for _, spoken in self.turns]


def test_turns_that_are_close_together_each_go_to_their_speaker_in_time():
    talk = Talk(ALTERNATING)
    assert talk.ids == ["p1", "p2", "p1", "p2"]
    for (time, spoken), (name, start, end) in zip(talk.turns, ALTERNATING, strict=True):
        assert (spoken.turn.start, spoken.turn.end) == pytest.approx((start, end), abs=0.05)
        assert time - end <= 0.61
        assert {speech.emotion.scores.argmax() for _, speech in spoken.runs} == {evidence(SOUNDS[name]).scores.argmax()}


def test_one_persons_voice_never_shows_in_anothers_reading():
    heard = {
        (person.id, person.voice.label) for people in Talk(ALTERNATING).readings for person in people if person.voice
    }
    assert heard - {("p1", None), ("p2", None)} == {("p1", "happy"), ("p2", "angry")}


def test_the_lips_alone_tell_two_like_voices_apart():
    assert Talk(ALTERNATING, pitches={}).ids == ["p1", "p2", "p1", "p2"]


def test_a_speaker_out_of_view_takes_over_from_a_face_and_hands_back():
    talk = Talk(ALTERNATING, in_view=["left"])
    assert [spoken.speaker.motion is not None for _, spoken in talk.turns] == [True, False, True, False]


def test_with_no_camera_a_change_of_voice_ends_the_turn():
    assert [round(spoken.turn.start, 0) for _, spoken in Talk(ALTERNATING, in_view=[]).turns] == [1, 3, 6, 8]


def test_someone_who_takes_a_breath_has_one_turn():
    assert Talk([("left", 1.0, 3.0), ("left", 3.2, 5.0)]).ids == ["p1"]


def test_a_late_decision_corrects_the_early_one():
    talk = Talk([("right", 1.0, 5.0)], lips=lambda time: "left" if time < 1.5 else "right")
    assert [person.speaking for person in talk.readings[15]] == [True, False]
    assert talk.ids == ["p2"]
    assert [person.voice is not None for person in talk.readings[49]] == [False, True]


@pytest.mark.parametrize("delay", [-0.4, -0.2, 0.0, 0.2, 0.4])
def test_the_delay_of_the_sound_is_measured_and_allowed_for(delay):
    talk = Talk(ALTERNATING, delay=delay)
    assert talk.ids[-2:] == ["p1", "p2"]
    assert talk.finder.delay.measured == pytest.approx(delay, abs=0.05)


def test_a_delay_that_is_given_holds_from_the_first_turn():
    talk = Talk(ALTERNATING, delay=0.4, given_delay=0.4)
    assert (talk.ids, talk.finder.delay.measured) == (["p1", "p2", "p1", "p2"], None)


def test_nothing_of_a_voice_is_kept_for_long():
    talk = Talk([("left", 1.0, 3.0)])
    assert talk.tracker.tracks[0].talker.voice
    talk.speakers.hear(3.1 + MEMORY_SECONDS, None, None)
    assert (talk.tracker.tracks[0].talker.voice, list(talk.speakers._past)) == (None, [])
    assert not talk.finder.log.speech_steps(0).size


@examples(max_examples=10)
@given(st.lists(st.tuples(st.integers(4, 200), st.integers(0, 12)), min_size=1, max_size=3))
def test_all_speech_is_in_exactly_one_turn_of_bounded_length(runs):
    talk = [each for loud, quiet in runs for each in [True] * loud + [False] * quiet]
    finder = TurnFinder(SoundDelay())
    turns = []
    for tick in range(2, len(talk) + 12, 2):
        finder.hear(tick / 10, activity(tick / 10, lambda time: 0 <= 10 * time < len(talk) and talk[int(10 * time)]))
        while turn := finder.next_ended([]):
            turns.append(turn)
    assert sum(turn.voice.seconds for turn in turns) == pytest.approx(sum(talk) / 10, abs=0.12 * len(runs))
    assert all(one.end <= one.until == other.since <= other.start for one, other in pairwise(turns))
    assert max(turn.end - turn.start for turn in turns) <= MAX_TURN_SECONDS + 0.3


def test_a_recognizer_gives_an_utterance_within_six_tenths_of_a_second(speech, demo_frames):
    sound = np.r_[speech, np.zeros(16_000, speech.dtype)]
    with Recognizer() as recognizer:
        for tenth in range(60):
            recognizer.push_audio(sound[1600 * tenth :][:1600], 16_000, tenth / 10)
            recognizer.push_frame(demo_frames[min(tenth, 49)], tenth / 10)
            if tenth == 30:
                recognizer.push_text("my giraffe is lost", 3.0)
        utterances = of_type(recognizer.poll(), "utterance")
    assert (utterances[0].start, utterances[-1].end) == pytest.approx((0.8, 4.9), abs=0.3)
    assert all(each.id == "p1" and each.face and each.voice and each.time - each.end <= 0.6 for each in utterances)
    assert any(each.words for each in utterances)
    assert "giraffe" not in str([each.to_dict() for each in utterances])


@pytest.mark.parametrize(("case", "floor"), [("still", 0.9), ("mouthing", 0.75), ("unseen", 0.8)])
def test_real_turns_go_to_their_speakers(data, tmp_path_factory, case, floor):
    from edge_emotion.pipeline.pipeline import Pipeline
    from tools.common.workspace import Workspace
    from tools.scoring.speakers import utterances_in
    from tools.turns.clips import clips_of
    from tools.turns.scenes import conversation
    from tools.turns.scoring import right_turns

    clips = clips_of(Workspace(data, tmp_path_factory.getbasetemp()), "grid", "valid")
    random = np.random.default_rng(0)
    right = []
    for scene in [conversation(clips, random) for _ in range(6 if case == "mouthing" else 2)]:
        found = utterances_in(Pipeline(Settings()), scene.sound, scene.sightings(case, 0.0, random))
        right += right_turns(scene, case, found)
    assert np.mean(right) >= floor
