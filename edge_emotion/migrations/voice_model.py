"""The voice model of 0.1.0, as today's gate and voice model.

It was its own gate. It took a window of sound, and gave `speech`, `emotion` and perhaps `features` for each step of
it. It knew no sounds without words.
"""

import numpy as np

from edge_emotion.migrations.conversion import Conversion, Entry, Run

_STEP_FRAMES = 8
_SILENCE = -1.0


def as_gate(stored: Entry) -> Conversion:
    def wrap(run: Run) -> Run:
        def gate(window: np.ndarray) -> list[np.ndarray]:
            speech = run(window)[0]
            return [speech, np.full_like(speech, -np.inf)]

        return gate

    calibration = {"speech_threshold": stored["calibration"]["speech_threshold"], "vocal_threshold": 0.5}
    return Conversion({**stored, "outputs": ["speech", "vocal"], "calibration": calibration}, stored["outputs"], wrap)


def as_voice(stored: Entry) -> Conversion:
    window_frames = stored["preprocessing"]["frames"]
    always_speech = np.array([[0, -np.inf, -np.inf, -np.inf]], np.float32)

    def wrap(run: Run) -> Run:
        def voice(looped: np.ndarray) -> list[np.ndarray]:
            # It was trained on utterances that are said once, so the repeats give way to silence.
            utterance = _unlooped(looped)
            frames = utterance.shape[-1]
            window = np.full((*utterance.shape[:-1], window_frames), _SILENCE, np.float32)
            window[..., -frames:] = utterance
            _, emotion, *features = (steps[..., -frames // _STEP_FRAMES :].mean((2, 3)) for steps in run(window))
            return [emotion, emotion, always_speech, features[0] if features else np.zeros((1, 0), np.float32)]

        return voice

    thresholds = dict.fromkeys(("speech_threshold", "vocal_threshold", "laugh_threshold"), 0.5)
    entry = {
        **stored,
        "outputs": ["emotion", "sound_emotion", "kind", *stored["outputs"][2:]],
        "preprocessing": {**stored["preprocessing"], "method": "looped-log-mel/1", "frames": 224},
        "calibration": {**stored["calibration"], **thresholds},
    }
    return Conversion(entry, stored["outputs"], wrap)


def _unlooped(looped: np.ndarray) -> np.ndarray:
    """The first of the repeats that today's input is made of."""
    for frames in range(_STEP_FRAMES, looped.shape[-1], _STEP_FRAMES):
        if np.array_equal(looped[..., frames:], looped[..., :-frames]):
            return looped[..., :frames]
    return looped
