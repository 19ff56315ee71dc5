"""A spoken reply as a WAV file, or as an MP4 of the avatar."""

import io
import wave
from collections.abc import Iterable

import numpy as np

from edge_emotion.replies.speaking.speech import SAMPLE_RATE

VIDEO_SAMPLE_RATE = 44_100
"""Some players refuse AAC at lower rates."""
INDEX_BYTES_PER_SECOND = 3000
"""Room for the index at the start of a video. It needs less than half of this."""


def joined(sentences: Iterable[np.ndarray]) -> np.ndarray:
    """The sentences as one sound, after a moment of silence, as players often swallow the beginning."""
    return np.concatenate([np.zeros(SAMPLE_RATE // 5, np.float32), *sentences])


def wav_file(samples: np.ndarray) -> bytes:
    content = io.BytesIO()
    with wave.open(content, "wb") as sound:
        sound.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        sound.writeframes((samples * 32767).astype("<i2").tobytes())
    return content.getvalue()


def mp4_file(samples: np.ndarray, tone: str) -> bytes:
    """H.264 and AAC, with the index first, so that a browser plays it as it loads."""
    import av
    import soxr

    from edge_emotion.replies.speaking.avatar import FRAME_RATE, SIDE, frames

    sound = soxr.resample(samples, SAMPLE_RATE, VIDEO_SAMPLE_RATE).astype(np.float32)
    step = VIDEO_SAMPLE_RATE // FRAME_RATE
    content = io.BytesIO()
    index_bytes = INDEX_BYTES_PER_SECOND * (len(samples) // SAMPLE_RATE + 3)
    with av.open(content, "w", "mp4", options={"moov_size": str(index_bytes)}) as container:
        video = container.add_stream("libx264", FRAME_RATE, {"crf": "20", "preset": "veryfast"})
        video.codec_context.width = SIDE
        video.codec_context.height = SIDE
        video.codec_context.pix_fmt = "yuv420p"
        audio = container.add_stream("aac", VIDEO_SAMPLE_RATE, layout="mono")
        for index, picture in enumerate(frames(samples, SAMPLE_RATE, tone)):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
            if len(part := sound[index * step :][:step]):
                block = av.AudioFrame.from_ndarray(part[None], "fltp", "mono")
                block.sample_rate = VIDEO_SAMPLE_RATE
                block.pts = index * step
                container.mux(audio.encode(block))
        container.mux([*video.encode(), *audio.encode()])
    return content.getvalue()
