"""Loads all that the daemon would, but opens no device, no socket and no log."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from edge_emotion.daemon.permissions import group_id
from edge_emotion.errors import ModelError
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.settings import Settings
from edge_emotion.settings.loading import check_transcripts


def check_start(settings: Settings) -> None:
    """Raises the `EdgeEmotionError` that a start with these settings would."""
    check_transcripts(settings)
    group_id(settings.socket_group)
    pipeline = Pipeline(settings)
    if not settings.live:
        from edge_emotion.pipeline.recording import RecordingFeed

        RecordingFeed(settings, pipeline).close()
    if settings.respond:
        from edge_emotion.api.conversation import replier_for, shared_voice

        replier_for(settings)
        if settings.live or settings.voice:  # The replies to a recording need no voice.
            shared_voice(settings.voice, settings.store)


def check_start_apart(settings: Settings) -> None:
    """The same in another process, as the runtimes start threads, and this one has yet to be locked down."""
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as other_process:
            other_process.submit(check_start, settings).result()
    except BrokenProcessPool:
        raise ModelError("Loading the models ends the process. Point the `models` setting at others.") from None
