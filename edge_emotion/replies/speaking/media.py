"""A spoken reply as a WAV file, or as an MP4 of the avatar."""

import os
import wave
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from edge_emotion.errors import InputError
from edge_emotion.replies.speaking.speech import SAMPLE_RATE

VIDEO_SAMPLE_RATE = 44_100
"""Some players refuse AAC at lower rates."""


def check_target(file: Path) -> Path:
    """Check that a file can be written, before the work of making it. Returns its folder."""
    folder = Path(os.path.realpath(file)).parent
    if not folder.is_dir():
        raise InputError(f"{file} cannot be written, as there is no folder {folder}. Make it, or choose another.")
    if os.path.exists(file) and not os.path.isfile(file):
        raise InputError(f"{file} is not a plain file. Give the name of a file to write.")
    return folder


@contextmanager
def _whole(file: Path) -> Iterator[str]:
    """Give a temporary path to write to, which replaces `file` only once it is complete."""
    target = os.path.realpath(file)
    partial = os.path.join(os.path.dirname(target), f".reply-{os.getpid()}.partial")
    try:
        yield partial
        os.replace(partial, target)
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}. Check the disk and the folder.") from None
    finally:
        with suppress(OSError):
            os.unlink(partial)


def joined(sentences: Iterable[np.ndarray]) -> np.ndarray:
    """The sentences as one sound, after a moment of silence, as players often swallow the beginning."""
    return np.concatenate([np.zeros(SAMPLE_RATE // 5, np.float32), *sentences])


def write_audio(file: Path, samples: np.ndarray) -> None:
    with _whole(file) as partial, open(partial, "wb") as opened, wave.open(opened, "wb") as sound:
        sound.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        sound.writeframes((samples * 32767).astype("<i2").tobytes())


def write_video(file: Path, samples: np.ndarray, tone: str) -> None:
    """H.264 and AAC, with the index first, so that a browser plays it as it loads."""
    import av
    import soxr

    from edge_emotion.replies.speaking.avatar import FRAME_RATE, SIDE, frames

    sound = soxr.resample(samples, SAMPLE_RATE, VIDEO_SAMPLE_RATE).astype(np.float32)
    step = VIDEO_SAMPLE_RATE // FRAME_RATE
    with _whole(file) as partial, av.open(partial, "w", "mp4", options={"movflags": "faststart"}) as container:
        video = container.add_stream("libx264", FRAME_RATE, {"crf": "20", "preset": "veryfast"})
        video.width = SIDE
        video.height = SIDE
        video.pix_fmt = "yuv420p"
        audio = container.add_stream("aac", VIDEO_SAMPLE_RATE, layout="mono")
        for index, picture in enumerate(frames(samples, SAMPLE_RATE, tone)):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
            if len(part := sound[index * step :][:step]):
                block = av.AudioFrame.from_ndarray(part[None], "fltp", "mono")
                block.sample_rate = VIDEO_SAMPLE_RATE
                block.pts = index * step
                container.mux(audio.encode(block))
        container.mux([*video.encode(), *audio.encode()])
