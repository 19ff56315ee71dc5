"""The example for voice agents, in a real pipecat pipeline."""

import asyncio
import runpy
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.slow
EXAMPLE = Path(__file__).parents[2] / "examples/pipecat_emotion.py"


def test_each_turns_note_reaches_the_context_ahead_of_its_words(speech):
    frames = pytest.importorskip("pipecat.frames.frames")
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.processors.aggregators.llm_context import LLMContext
    from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair
    from pipecat.tests.utils import run_test

    samples = (speech[:48_000] * 32_767).astype(np.int16)
    sound = [frames.InputAudioRawFrame(chunk.tobytes(), 16_000, 1) for chunk in samples.reshape(-1, 320)]
    words = frames.TranscriptionFrame("Hello there", "user", "", finalized=True)
    context = LLMContext()
    processor = runpy.run_path(str(EXAMPLE))["EmotionProcessor"]()
    pipeline = Pipeline([processor, LLMContextAggregatorPair(context).user()])
    down, _ = asyncio.run(run_test(pipeline, frames_to_send=[*sound, words], start_timeout=60))
    note, said = context.get_messages()
    assert (note["role"], "sounded neutral" in note["content"], said["content"]) == ("system", True, "Hello there")
    assert sum(isinstance(frame, frames.InputAudioRawFrame) for frame in down) == len(sound)
