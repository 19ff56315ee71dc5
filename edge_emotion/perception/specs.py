"""The models, as the code expects them. The recipes write these descriptions into the manifest.

A change to how an input is made needs a new `method` name, so that a bundle never meets the wrong code.
"""

from edge_emotion.perception.face import preprocess
from edge_emotion.perception.voice import features
from edge_emotion.perception.words import tokenizer
from edge_emotion.runtime.bundle import ModelSpec

DETECTOR = ModelSpec(
    "detector",
    outputs=("score", "shape"),
    preprocessing={"method": "grey-pyramid/1", "side": preprocess.DETECTOR_SIDE},
    calibration=("threshold",),
)
LANDMARKS = ModelSpec(
    "landmarks",
    outputs=("presence", "points", "mouth"),
    preprocessing={"method": "grey-face/1", "side": preprocess.LANDMARKS_SIDE, "margin": preprocess.LANDMARKS_MARGIN},
    calibration=("accept", "keep"),
    optional_outputs=("pose", "covered"),
)
EXPRESSION = ModelSpec(
    "expression",
    outputs=("emotion",),
    preprocessing={"method": "grey-face/1", "side": preprocess.EXPRESSION_SIDE, "margin": 1.0},
    calibration=("temperature", "bias"),
    optional_outputs=("features",),
)
VOICE = ModelSpec(
    "voice",
    outputs=("speech", "emotion"),
    preprocessing={
        "method": "log-mel/1",
        "sample_rate": features.SAMPLE_RATE,
        "fft_size": features.FFT_SIZE,
        "hop": features.HOP,
        "bands": features.BANDS,
        "frames": features.WINDOW_FRAMES,
        "range_db": features.RANGE_DB,
    },
    calibration=("temperature", "bias", "speech_threshold"),
    optional_outputs=("features",),
)
ALL = (DETECTOR, LANDMARKS, EXPRESSION, VOICE)
"""Those that every bundle has, and every back end runs."""
TEXT = ModelSpec(
    "text",
    outputs=("heads",),
    preprocessing={"method": "wordpiece/1", "tokens": tokenizer.MAX_TOKENS},
    calibration=("temperature", "fine_bias"),
)
