"""The input that the benchmarks share: real webcam video at 640x480 and 30 frames a second, with real speech."""

from pathlib import Path

import av
import numpy as np

from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.perception.voice.features import SAMPLE_RATE
from tools.common.workspace import Workspace
from tools.voice.clips import read_sound

FRAME_RATE = 30


def webcam_frames(data: Path) -> list[np.ndarray]:
    frames = []
    for path in sorted((data / "clips/webcam").glob("*.mkv")):
        with MediaFile(path, sound=False) as file:
            frames += [packet.colour() for packet in file if isinstance(packet, Frame)]
    return frames


def reading_aloud(data: Path, seconds: float) -> np.ndarray:
    samples = np.concatenate([read_sound(row["path"]) for row in Workspace(data).rows("voices/read.csv")[:8]])
    return np.resize(samples, round(seconds * SAMPLE_RATE))


def write_clip(data: Path, file: Path) -> Path:
    """H.264 and AAC. The videos are silent, so the speech is someone else's."""
    frames = webcam_frames(data)
    speech = reading_aloud(data, len(frames) / FRAME_RATE)
    with av.open(str(file), "w") as output:
        video = output.add_stream("libx264", FRAME_RATE, {"preset": "veryfast"}, width=640, height=480)
        sound = output.add_stream("aac", 48_000, layout="mono")
        heard = av.AudioFrame.from_ndarray(speech[None], "flt", "mono")
        heard.sample_rate, heard.pts = SAMPLE_RATE, 0
        output.mux([*sound.encode(heard), *sound.encode()])
        for frame in frames:
            output.mux(video.encode(av.VideoFrame.from_ndarray(frame, "bgr24")))  # type: ignore[arg-type]
        output.mux(video.encode())
    return file


def repeat(clip: Path, seconds: float, file: Path) -> Path:
    """Write the clip again and again, without encoding it anew."""
    with av.open(str(file), "w") as output, av.open(str(clip)) as first:
        streams = [output.add_stream_from_template(stream) for stream in first.streams]
        length = (first.duration or 0) / av.time_base + 0.1
        for lap in range(max(round(seconds / length), 1)):
            with av.open(str(clip)) as source:
                for packet in source.demux():
                    if packet.dts is not None and packet.pts is not None and packet.time_base:
                        shift = round(lap * length / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = streams[packet.stream.index]
                        output.mux(packet)
    return file
