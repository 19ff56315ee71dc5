from tests.support.speech import speech_store, voice  # noqa: F401
