"""The pulled voice, for tests. Import the fixtures that you need."""

from dataclasses import replace

import pytest

from edge_emotion.replies.speaking.speech import Voice, find_voice
from edge_emotion.replies.speaking.tones import TONES
from tests.support.pulled import store_with


@pytest.fixture(scope="module")
def speech_store():
    """Piper draws new noise for each sentence. Without it, the tests of a module hear the same sound each time."""
    with pytest.MonkeyPatch.context() as patch:
        for name, tone in TONES.items():
            patch.setitem(TONES, name, replace(tone, variation=0.0))
        yield store_with("speech")


@pytest.fixture(scope="module")
def voice(speech_store):
    return Voice(find_voice(None, speech_store))
