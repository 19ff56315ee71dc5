"""The models, as the code expects them. The recipes write these descriptions into the manifest.

A change to how an input is made needs a new `method` name, so that a bundle never meets the wrong code.
"""

from edge_emotion.perception.face import preprocess
from edge_emotion.perception.voice import features
from edge_emotion.perception.words import heads, tokenizer
from edge_emotion.runtime.bundle import Bundle, Model, ModelSpec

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
_LOG_MEL = {
    "method": "log-mel/1",
    "sample_rate": features.SAMPLE_RATE,
    "fft_size": features.FFT_SIZE,
    "hop": features.HOP,
    "bands": features.BANDS,
    "frames": features.WINDOW_FRAMES,
    "range_db": features.RANGE_DB,
}
GATE = ModelSpec(
    "gate",
    outputs=("speech", "vocal"),
    preprocessing=_LOG_MEL,
    calibration=("speech_threshold", "vocal_threshold"),
    optional_calibration=("sure_threshold",),
)
VOICE = ModelSpec(
    "voice",
    outputs=("emotion", "sound_emotion", "kind", "features"),
    preprocessing={**_LOG_MEL, "method": "looped-log-mel/1", "frames": features.UTTERANCE_FRAMES},
    calibration=("temperature", "bias", "speech_threshold", "vocal_threshold", "laugh_threshold"),
    optional_calibration=("ordinary",),
)
FUSION = ModelSpec(
    "fusion",
    outputs=("weights",),
    preprocessing={"method": "evidence-history/1"},
    calibration=(),
)
TEXT = ModelSpec(
    "text",
    outputs=("heads", "embedding"),
    preprocessing={"method": "wordpiece/2", "tokens": tokenizer.MAX_TOKENS},
    calibration=("temperature", "fine_bias", *(f"{name}_threshold" for name in heads.SERVICE)),
)


def of(bundle: Bundle) -> tuple[ModelSpec, ...]:
    """The face, voice and fusion models of a bundle, which every back end runs."""
    fusion = (FUSION,) if bundle.has(FUSION.name) else ()
    return (DETECTOR, LANDMARKS, EXPRESSION, GATE, VOICE, *fusion)


def fusion_model(bundle: Bundle) -> Model | None:
    """None for a bundle that has none, whose channels are then fused by fixed weights."""
    return bundle.model(FUSION) if bundle.has(FUSION.name) else None
