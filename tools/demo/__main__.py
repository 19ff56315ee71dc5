"""python -m tools.demo: draw and voice the sample. It needs `pip install piper-tts`."""

import av
import cv2
import numpy as np
import soxr
from huggingface_hub import hf_hub_download

from edge_emotion.evidence import ramp
from edge_emotion.pipeline.recording import DEMO
from tools.demo.face import SIDE, Pose, draw_face

VOICE = ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
WIDTH, HEIGHT, FRAME_RATE, SAMPLE_RATE, SECONDS = 640, 480, 30, 16_000, 14
LINES = {0.8: "Hello. My face is drawn, and my voice is made by a machine.", 11.2: "Now try it with your own camera."}
SMILE, WONDER = (5.2, 7.8), (8.2, 10.4)


def _speech() -> np.ndarray:
    from piper import PiperVoice

    voice = PiperVoice.load(hf_hub_download(*VOICE), hf_hub_download(VOICE[0], VOICE[1] + ".json"))
    sound = np.random.default_rng(0).normal(0, 3e-4, SECONDS * SAMPLE_RATE).astype(np.float32)
    for start, text in LINES.items():
        spoken = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
        spoken, at = soxr.resample(spoken, voice.config.sample_rate, SAMPLE_RATE), round(start * SAMPLE_RATE)
        sound[at : at + len(spoken)] += 0.5 * spoken
    return sound


def _during(time: float, start: float, end: float) -> float:
    return ramp(time, start, start + 0.25) * ramp(time, end, end - 0.25)


def _picture(time: float, sound: np.ndarray) -> np.ndarray:
    heard = sound[round(time * SAMPLE_RATE) :][: SAMPLE_RATE // 12]
    pose = Pose(
        _during(time, *SMILE), _during(time, *WONDER), ramp(heard.std(), 0.004, 0.1), ramp(abs(time % 3.7 - 3), 0.1, 0)
    )
    motion = cv2.getRotationMatrix2D((SIDE / 2, SIDE), 2 * np.sin(0.9 * time), 1.0)
    motion[:, 2] += ((WIDTH - SIDE) / 2 + 25 * np.sin(0.5 * time), HEIGHT - SIDE + 10)
    colour, cover = (cv2.warpAffine(layer, motion, (WIDTH, HEIGHT)) for layer in draw_face(pose))
    wall = np.linspace((205, 195, 185), (160, 150, 142), HEIGHT)[:, None]
    picture = (colour + wall * (1 - cover[..., None])).clip(0, 255).astype(np.uint8)
    return cv2.putText(
        picture, "synthetic sample", (16, 32), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (70, 60, 50), 1, cv2.LINE_AA
    )


def main() -> None:
    sound = _speech()
    with av.open(str(DEMO), "w") as file:
        video = file.add_stream("libx264", FRAME_RATE, {"crf": "25"})
        video.codec_context.width, video.codec_context.height = WIDTH, HEIGHT
        audio = file.add_stream("aac", SAMPLE_RATE, layout="mono", bit_rate=40_000)
        for index in range(SECONDS * FRAME_RATE):
            file.mux(video.encode(av.VideoFrame.from_ndarray(_picture(index / FRAME_RATE, sound), "bgr24")))
        frame = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        file.mux([*video.encode(), *audio.encode(frame), *audio.encode()])


if __name__ == "__main__":
    main()
