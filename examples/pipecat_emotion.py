"""A pipecat processor that tells a voice agent's language model how each turn sounded.

Put it between speech to text and the user's context aggregator:

    Pipeline([transport.input(), stt, EmotionProcessor(), aggregators.user(), llm, tts, transport.output(), ...])

Try it on a recording, with no services. This prints the messages that the language model would get:

    pip install pipecat-ai
    python examples/pipecat_emotion.py clip.wav    # 16-bit PCM
"""

import asyncio
import sys
import wave
from typing import Any

import numpy as np
from pipecat.frames.frames import (
    CancelFrame,
    EndFrame,
    Frame,
    InputAudioRawFrame,
    LLMMessagesAppendFrame,
    TranscriptionFrame,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

import edge_emotion


def note_on(utterance: edge_emotion.Utterance) -> str:
    """A voice shows expression and not feeling, so the note claims no more than that."""
    return (
        f"The user's voice sounded {utterance.label} in this turn (valence {utterance.valence:+.1f}, arousal"
        f" {utterance.arousal:+.1f}). That is an estimate. Let it shape your tone, and do not mention it."
    )


class EmotionProcessor(FrameProcessor):
    """Passes every frame on, and adds a message to the context for each turn that has a label."""

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self._recognizer = edge_emotion.Recognizer(**settings)
        self._seconds = 0.0
        """Time is counted in samples, so a network's jitter leaves no gaps in the sound."""
        self._closed = False

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, InputAudioRawFrame) and frame.num_frames and not self._closed:
            samples = np.frombuffer(frame.audio, np.int16).reshape(-1, frame.num_channels)
            await self._recognizer.push_audio_async(samples, frame.sample_rate, self._seconds)
            self._seconds += len(samples) / frame.sample_rate
        elif isinstance(frame, TranscriptionFrame):
            # The model may answer as soon as it has these words, so the turn's note must go ahead of them.
            await asyncio.to_thread(self._recognizer.flush)
        elif isinstance(frame, EndFrame | CancelFrame):
            self._closed = True
            await self._recognizer.close_async()
        for event in await asyncio.to_thread(self._recognizer.poll):
            if isinstance(event, edge_emotion.Utterance) and event.label:
                message = {"role": "system", "content": note_on(event)}
                await self.push_frame(LLMMessagesAppendFrame([message], run_llm=False))
        await self.push_frame(frame, direction)


async def main(path: str) -> None:
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.processors.aggregators.llm_context import LLMContext
    from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair
    from pipecat.tests.utils import run_test

    with wave.open(path) as file:
        rate = file.getframerate()
        chunks = iter(lambda: file.readframes(rate // 50), b"")
        frames = [InputAudioRawFrame(chunk, rate, file.getnchannels()) for chunk in chunks]
    context = LLMContext()
    await run_test(Pipeline([EmotionProcessor(), LLMContextAggregatorPair(context).user()]), frames_to_send=frames)
    for message in context.get_messages():
        print(message)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
