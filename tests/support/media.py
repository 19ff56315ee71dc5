"""Write small media files."""

from fractions import Fraction

import av
import numpy as np
import soxr


def write_sound(path, samples, codec="pcm_s16le", rate=16_000, **options):
    """`samples` are at 16 kHz, as (samples,) or (samples, 2)."""
    samples = soxr.resample(samples.astype(np.float32), 16_000, rate).reshape(-1, *(samples.shape[1:] or (1,)))
    layout = "mono" if samples.shape[1] == 1 else "stereo"
    with open(path, "wb") as opened, av.open(opened, "w", **options) as file:
        stream = file.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.T), "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        file.mux([*stream.encode(frame), *stream.encode()])
    return path


def write_video(path, pictures, times=None, codec="libx264", rotation=0, preset="ultrafast", **options):
    """Ten pictures a second, unless `times` says otherwise. `rotation` is the tag, in degrees anticlockwise."""
    with av.open(str(path), "w", **options) as file:
        stream = file.add_stream(codec, 10, {"crf": "18", "preset": preset} if codec == "libx264" else {})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for picture, time in zip(pictures, times or np.arange(len(pictures)) / 10, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "bgr24")
            frame.pts, frame.time_base = round(1000 * time), Fraction(1, 1000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path
