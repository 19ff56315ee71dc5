"""The pulled voice, for tests. Import the fixtures that you need."""

import pytest

from edge_emotion.replies.speaking.speech import Voice, find_voice
from tests.support.pulled import store_with


@pytest.fixture(scope="session")
def speech_store():
    return store_with("speech")


@pytest.fixture(scope="session")
def voice(speech_store):
    return Voice(find_voice(None, speech_store))
