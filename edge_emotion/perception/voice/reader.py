"""A window of sound in, speech and its emotion out."""

import math

import numpy as np

from edge_emotion.evidence import Evidence, Speech, ramp
from edge_emotion.perception import specs
from edge_emotion.perception.calibration import calibrated
from edge_emotion.perception.voice.features import HOP, SAMPLE_RATE, STEP_FRAMES, log_mel
from edge_emotion.perception.voice.opening import expected_opening
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.stopwatch import UNTIMED, Timer

STEP_SECONDS = STEP_FRAMES * HOP / SAMPLE_RATE
SPEECH_BANDS = slice(4, 48)
"""About 200 Hz to 4 kHz."""
SILENCE_DB = -80.0
STEADY_DB = 3.0
"""Speech rises and falls. A level that stays within this is a fan or a hiss, and the model need not run."""
RECENT_STEPS = 6
"""Speech within this many steps of now is still going on."""
PAUSE_STEPS = 10
"""A longer pause ends the utterance; what came before may have been someone else."""
MIN_SPEECH_STEPS = 5


class VoiceReader:
    def __init__(self, bundle: Bundle, timed: Timer = UNTIMED) -> None:
        self._model, self._timed = bundle.model(specs.VOICE), timed

    def listen(self, power: np.ndarray, times: np.ndarray) -> Speech | None:
        """The utterance at the end of a window of mel power, if there is one."""
        energy = power[:, SPEECH_BANDS].sum(1)
        levels = 10 * np.log10(energy.reshape(-1, STEP_FRAMES).mean(1) + 1e-12)
        if levels[-RECENT_STEPS:].max() < SILENCE_DB or np.ptp(levels[-2 * RECENT_STEPS :]) < STEADY_DB:
            return None
        with self._timed("voice"):
            gate, *outputs = self._model(log_mel(power))
        threshold = self._model.calibration["speech_threshold"]
        steps = _last_utterance(np.flatnonzero(gate.ravel() > math.log(threshold / (1 - threshold))))
        if len(steps) < MIN_SPEECH_STEPS or steps[-1] < len(levels) - RECENT_STEPS:
            return None

        seconds, level = len(steps) * STEP_SECONDS, _quantile(levels[steps], 0.75)
        floor = 10 * math.log10(_quantile(energy[energy > 0], 0.05))
        quality = ramp(seconds, 0.1, 1.2) * ramp(level - floor, 0, 18) * ramp(level, SILENCE_DB, SILENCE_DB + 20)
        wanted = outputs if self._model.head else outputs[:1]  # Only an adaptation needs the features.
        scores = calibrated(self._model, *(output[0, :, 0][:, steps].mean(1) for output in wanted))
        return Speech(seconds, times, expected_opening(power), Evidence(scores, quality))


def _quantile(values: np.ndarray, share: float) -> float:
    """numpy's own costs a third of the model's time, and its first call loads a module in mid-stream."""
    return float(np.interp(share * (len(values) - 1), np.arange(len(values)), np.sort(values)))


def _last_utterance(steps: np.ndarray) -> np.ndarray:
    pauses = np.flatnonzero(np.diff(steps) > PAUSE_STEPS)
    return steps[pauses[-1] + 1 :] if len(pauses) else steps
