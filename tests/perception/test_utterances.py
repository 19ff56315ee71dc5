"""Which part of a window the voice model is given, for a scripted gate."""

from types import SimpleNamespace

import numpy as np
import pytest

from edge_emotion.perception import specs
from edge_emotion.perception.voice.features import BANDS, STEP_FRAMES, WINDOW_FRAMES
from edge_emotion.perception.voice.reader import STEP_SECONDS, VoiceReader
from edge_emotion.runtime.bundle import Bundle, Model

STEPS = WINDOW_FRAMES // STEP_FRAMES
SURE = 0.95
LIKELY = 0.6
SOFT = 0.3
NONE = 0.01


def listen(scores, since=-np.inf):
    """The reader, what it gives when these are the gate's last scores, and the voice model's inputs."""
    shipped = Bundle()
    voice = shipped.model(specs.VOICE)
    chances = np.pad(scores, (STEPS - len(scores), 0), constant_values=NONE)
    logits = np.log(chances / (1 - chances))
    given = []

    def run_voice(window):
        given.append(window[0, 0])
        return [np.zeros(7), np.zeros(7), np.array([9.0, 0, 0, 0]), np.zeros(1)]

    models = {
        "gate": Model(lambda window: [logits, logits], shipped.model(specs.GATE).calibration),
        "voice": Model(run_voice, voice.calibration),
    }
    # Each step is loud in a band of its own, which shows where it went.
    power = np.repeat(1e-9 + np.eye(STEPS, BANDS, 5) * np.tile([1, 0.1], STEPS // 2)[:, None], STEP_FRAMES, 0)
    times = (np.arange(WINDOW_FRAMES) / STEP_FRAMES - STEPS + len(scores)) * STEP_SECONDS
    reader = VoiceReader(SimpleNamespace(model=lambda spec: models[spec.name]))
    return reader, reader.listen(power, times, since=since), given


def steps_read(scores, since=-np.inf):
    """The places among the scores that the voice model hears. None if there is no speech."""
    _, speech, given = listen(scores, since)
    if speech is None:
        return None
    return sorted(set((given[0].argmax(0) - 5 - STEPS + len(scores)).tolist()))


def test_the_soft_start_and_end_of_an_utterance_are_read_with_it():
    assert steps_read([NONE, NONE, SOFT, *[SURE] * 5, SOFT, SOFT, NONE, NONE]) == list(range(1, 11))


def test_a_doubtful_sound_that_does_not_join_the_utterance_is_left_out():
    assert steps_read([SOFT, SOFT, NONE, NONE, NONE, *[SURE] * 5]) == list(range(4, 10))


def test_nothing_of_the_turn_before_is_read():
    assert steps_read([SOFT, SOFT, SOFT, *[SURE] * 5], since=2 * STEP_SECONDS) == list(range(2, 8))


@pytest.mark.parametrize(("sure_steps", "is_speech"), [(0, False), (1, False), (2, True)])
def test_a_voice_of_which_the_gate_is_never_sure_is_no_speech(sure_steps, is_speech):
    assert (steps_read([LIKELY] * 10 + [SURE] * sure_steps) is not None) == is_speech


@pytest.mark.parametrize(("scores", "steps"), [([LIKELY] * 3, 0), ([LIKELY, SURE, LIKELY], 3)])
def test_a_brief_sound_can_be_a_word_only_if_the_gate_is_sure_of_a_step(scores, steps):
    reader, _, _ = listen(scores)
    assert reader.gate.sum() == steps
