import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from edge_emotion.perception.voice.timeline import SoundTimeline
from edge_emotion.perception.words.utterances import KEEP_SECONDS, MAX_SECONDS, Utterances
from tests.support.script import speech


def pieces(talk, hertz=5):
    """`talk` says for each tenth of a second whether it is loud. The gate opens late and closes late."""
    samples = np.repeat(talk, 1600) * np.resize(np.float32([0.1, -0.1]), 1600 * len(talk))
    sound, found = SoundTimeline(KEEP_SECONDS), []
    utterances = Utterances(sound)
    for tick in range(1, len(talk) + 1):
        sound.write(samples[1600 * (tick - 1) : 1600 * tick, None].astype(np.float32), 16_000, (tick - 1) / 10)
        if tick % (10 // hertz) == 0:
            heard = any(talk[max(tick - 5, 0) : tick]) and sum(talk[max(tick - 29, 0) : tick]) >= 4
            found.append(utterances.follow(tick / 10, speech(tick / 10) if heard else None))
    return list(filter(None, [*found, utterances.finish()]))


def test_an_utterance_has_the_times_of_its_speech():
    (piece,) = pieces([0] * 50 + [1] * 20 + [0] * 20)
    assert np.allclose((piece.start, piece.end), (5.0, 7.0), atol=0.03)


def test_long_talk_is_cut_at_a_short_pause():
    first, second = pieces([0] * 50 + [1] * 70 + [0] * 2 + [1] * 60)
    assert np.allclose((first.end, second.start), (12.0, 12.2), atol=0.03)


@examples(max_examples=15)
@given(st.lists(st.tuples(st.integers(6, 300), st.integers(0, 30)), min_size=1, max_size=4), st.sampled_from([2, 5]))
def test_all_speech_is_in_exactly_one_piece_of_bounded_length(runs, hertz):
    talk = [each for loud, quiet in runs for each in [1] * loud + [0] * quiet]
    found = pieces(talk, hertz)
    assert abs(sum(np.count_nonzero(piece.samples) for piece in found) - 1600 * sum(talk)) <= len(found)
    assert max(len(piece.samples) for piece in found) <= (MAX_SECONDS + 0.5) * 16_000


def test_a_word_too_brief_for_the_voice_channel_is_still_cut():
    sound = SoundTimeline(KEEP_SECONDS)
    utterances = Utterances(sound)
    samples = np.zeros(4 * 16000, np.float32)
    samples[32000:37000] = np.random.default_rng(0).uniform(-0.3, 0.3, 5000)
    pieces = []
    for tick in range(1, 41):
        sound.write(samples[(tick - 1) * 1600 : tick * 1600, None], 16_000, (tick - 1) / 10)
        pieces.append(utterances.follow(tick / 10, None, brief=23 <= tick <= 27))
    (piece,) = filter(None, pieces)
    assert (piece.start, piece.end) == pytest.approx((2.0, 2.31), abs=0.03)
