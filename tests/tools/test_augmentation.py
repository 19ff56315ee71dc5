"""The recipes make their batches in torch. They must be the inputs that the product makes."""

import numpy as np
import pytest

from edge_emotion.perception.voice import features
from edge_emotion.perception.voice.features import HOP, SAMPLE_RATE


@pytest.fixture
def tapes(torch, speech):
    from tools.voice.recordings import Recording, Recordings, voiced_frames
    from tools.voice.tapes import Tapes

    random = np.random.default_rng(0)
    voices = []
    for samples in (speech[:48_000], speech[20_000:36_000]):
        power = features.mel_power(samples)
        voices.append(Recording(samples.astype(np.float16), voiced_frames(power), float(power.sum(1).mean())))
    hiss = [random.normal(0, 0.1, SAMPLE_RATE).astype(np.float16)]
    room = (random.normal(0, 0.2, 4000) * np.linspace(1, 0, 4000)).astype(np.float32)
    torch.manual_seed(0)
    return Tapes(Recordings([{}, {}], voices, hiss, hiss, hiss, hiss, [room]), "cpu")


def test_a_clean_utterance_is_the_products_own_input(tapes):
    from tools.voice.augmentation import clean_utterances
    from tools.voice.excerpts import beginnings

    excerpts = beginnings(tapes, np.array([0, 1]))
    for row, window in enumerate(clean_utterances(excerpts, tapes).numpy()):
        samples = tapes.utterances.of_clips(excerpts.clips, excerpts.firsts, 240 * HOP)[row].numpy()
        power = features.mel_power(samples)[: excerpts.frames[row].item()]
        np.testing.assert_allclose(window, features.looped(features.log_mel(power)), atol=0.02)


def test_a_cut_holds_nothing_of_the_neighbouring_clips(torch):
    from tools.voice.tapes import Tape

    tape = Tape([np.full(3, value, np.float16) for value in (1, 2, 3)], "cpu")
    cut = tape.of_clips(torch.tensor([[1], [0]]), torch.tensor([[-1], [1]]), 5)
    assert cut.tolist() == [[0, 2, 2, 2, 0], [1, 1, 0, 0, 0]]


def test_the_gates_targets_lie_where_the_voice_is_loud(torch, tapes):
    from tools.voice.augmentation import voice_windows

    windows, voiced = voice_windows(torch.ones(24, 1, dtype=torch.long), 224, tapes)
    level = windows[:, 0].amax(1)
    assert windows.abs().max() <= 1.001
    assert level[voiced == 1].mean() > level[voiced == 0].mean() + 0.3


def test_the_teacher_reads_an_excerpt_alike_beside_a_longer_one(torch, tapes):
    from tools.voice.excerpts import beginnings
    from tools.voice.whisper import STEPS, WhisperLayers, pooled

    whisper = WhisperLayers("openai/whisper-tiny", (2,), tapes.device)
    both = beginnings(tapes, np.array([0, 1]))
    alone = whisper(both[1:], tapes)
    of_longer, of_shorter = pooled(whisper(both, tapes), both)
    of_alone = pooled(alone, both[1:])[0]
    assert alone.shape[1] == STEPS
    assert torch.dist(of_alone, of_shorter) < 0.6 * torch.dist(of_longer, of_shorter)
