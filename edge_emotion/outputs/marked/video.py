"""Writes pictures and sound as an MP4 file that any player opens: H.264 and AAC."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import Any

import av
import numpy as np
import soxr

from edge_emotion.capture.conditioning import replace_bad_samples, to_float
from edge_emotion.capture.packets import Sound

TICKS_PER_SECOND = 90_000
SAMPLE_RATE = 48_000
GAP_SECONDS = 0.1
"""Sound that comes later than this after the sound before it keeps its own time, and so stays with the picture."""
BT601 = 6
"""FFmpeg's number for the colour space to which it converts."""
FALLBACK_RATE = 30


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """FFmpeg writes through calls back into Python. An interrupt in one of those would be printed, and lost."""
    came: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM)
    handlers = {stop: signal.signal(stop, lambda number, _: came.append(number)) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        if came:
            signal.raise_signal(came[0])


class VideoWriter:
    """Each picture keeps its own time, so a variable frame rate is kept. Memory does not grow with length."""

    def __init__(self, file: Any, size: tuple[int, int], frame_rate: float | None, with_sound: bool) -> None:
        """`file` must be able to write and seek. `size` is a width and a height, both even."""
        self._container = av.open(file, "w", format="mp4")
        rate = Fraction(frame_rate or FALLBACK_RATE).limit_denominator(1001)
        self._video: Any = self._container.add_stream("libx264", rate, {"crf": "20", "preset": "veryfast"})
        encoder = self._video.codec_context
        encoder.width, encoder.height = size
        encoder.pix_fmt = "yuv420p"
        encoder.colorspace = BT601
        encoder.time_base = Fraction(1, TICKS_PER_SECOND)
        self._tick = -1
        self._audio: Any = self._container.add_stream("aac", SAMPLE_RATE, layout="stereo") if with_sound else None
        self._resampler: soxr.ResampleStream | None = None
        self._source_rate = 0
        self._samples_written = 0

    def add_picture(self, picture: np.ndarray, time: float) -> None:
        frame = av.VideoFrame.from_ndarray(picture, "bgr24")
        self._tick = max(round(time * TICKS_PER_SECOND), self._tick + 1)
        frame.pts = self._tick
        frame.time_base = Fraction(1, TICKS_PER_SECOND)
        self._mux(self._video.encode(frame))

    def add_sound(self, sound: Sound) -> None:
        """Mono and stereo are kept. More channels are mixed into one."""
        samples = to_float(sound.samples)
        replace_bad_samples(samples)
        if samples.shape[1] != 2:
            samples = np.repeat(samples.mean(1, keepdims=True), 2, 1)
        position = round(sound.time * SAMPLE_RATE)
        delay = self._resampler.delay() if self._resampler else 0.0
        gap = position - self._samples_written - delay > GAP_SECONDS * SAMPLE_RATE
        if self._resampler is None or sound.sample_rate != self._source_rate or gap:
            self._flush_resampler()
            self._resampler = soxr.ResampleStream(sound.sample_rate, SAMPLE_RATE, 2)
            self._source_rate = sound.sample_rate
            self._samples_written = max(self._samples_written, position)
        self._encode_sound(self._resampler.resample_chunk(np.ascontiguousarray(samples)))

    def _flush_resampler(self) -> None:
        if self._resampler:
            self._encode_sound(self._resampler.resample_chunk(np.zeros((0, 2), np.float32), last=True))

    def _encode_sound(self, samples: np.ndarray) -> None:
        if len(samples):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.clip(-1, 1).T), "fltp", "stereo")
            frame.sample_rate = SAMPLE_RATE
            frame.pts = self._samples_written
            frame.time_base = Fraction(1, SAMPLE_RATE)
            self._samples_written += len(samples)
            self._mux(self._audio.encode(frame))

    @_interrupts_deferred()
    def _mux(self, packets: list[av.Packet]) -> None:
        self._container.mux(packets)

    @_interrupts_deferred()
    def finish(self) -> None:
        self._mux(self._video.encode())
        if self._audio:
            self._flush_resampler()
            self._mux(self._audio.encode())
        self._container.close()

    @_interrupts_deferred()
    def abandon(self) -> None:
        with suppress(Exception):  # Whatever went wrong has been reported, and the file is thrown away.
            self._container.close()
