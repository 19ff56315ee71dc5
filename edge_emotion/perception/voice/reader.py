"""A window of sound in, speech and its emotion out.

A level check and a small gate look at every window. The voice model is ten times as costly, so it runs only on
what the gate passes, and only when the utterance has grown.
"""

import math
from dataclasses import dataclass

import numpy as np

from edge_emotion.evidence import Evidence, Speech, ramp, softmax
from edge_emotion.perception import specs
from edge_emotion.perception.calibration import calibrated
from edge_emotion.perception.voice.baseline import VoiceBaseline
from edge_emotion.perception.voice.features import HOP, SAMPLE_RATE, STEP_FRAMES, UTTERANCE_FRAMES, log_mel, looped
from edge_emotion.perception.voice.sounds import KINDS
from edge_emotion.runtime.bundle import Bundle
from edge_emotion.runtime.stopwatch import UNTIMED, Timer

STEP_SECONDS = STEP_FRAMES * HOP / SAMPLE_RATE
SPEECH_BANDS = slice(4, 48)
"""About 200 Hz to 4 kHz."""
SILENCE_DB = -80.0
STEADY_DB = 3.0
"""Speech rises and falls. A level that stays within this is a fan or a hiss, and no model need run."""
RECENT_STEPS = 6
"""Speech within this many steps of now is still going on."""
PAUSE_STEPS = 10
"""A longer pause ends the utterance; what came before may have been someone else."""
MIN_SPEECH_STEPS = 5
MIN_SURE_STEPS = 2
"""So many of an utterance's steps must pass the gate's higher threshold, which voices further off seldom reach."""
MIN_SOUND_STEPS = 3
"""A gasp or a chuckle is shorter than a word."""
DOUBTFUL = 0.15
"""Next to what the gate is sure of, sound that it gives at least this score is taken for the same voice."""
FRESH_STEPS = 9
"""The voice model runs again after this many steps of new speech; sooner while the utterance is short."""


@dataclass(frozen=True)
class _VoiceReading:
    """What a model made of the sound in a window."""

    steps: np.ndarray
    """The window's steps that hold the utterance."""
    span: tuple[float, float]
    """The times of what the voice model read."""
    scores: np.ndarray
    spoken: bool = True
    sound: str | None = None


class VoiceReader:
    """Finds the utterance at the end of each window of sound, and reads it."""

    def __init__(self, bundle: Bundle, timed: Timer = UNTIMED, with_baseline: bool = False) -> None:
        self._models = _GateAndVoice(bundle, with_baseline)
        self._timed = timed
        self._since = -math.inf
        self.gate: np.ndarray | None = None
        """Which steps of the last window are speech. None if it ended in silence or a steady noise."""

    def listen(
        self, power: np.ndarray, times: np.ndarray, last: bool = False, since: float = -math.inf
    ) -> Speech | None:
        """The utterance at the end of a window of mel power, if there is one. `last` says that no sound follows.

        The sound before `since` was an earlier turn's, perhaps another person's, and is left out.
        """
        self.gate = None
        if since != self._since:
            self._since = since
            self.forget()
        energy = power[:, SPEECH_BANDS].sum(1)
        levels = 10 * np.log10(energy.reshape(-1, STEP_FRAMES).mean(1) + 1e-12)
        if levels[-RECENT_STEPS:].max() < SILENCE_DB or np.ptp(levels[-2 * RECENT_STEPS :]) < STEADY_DB:
            self.forget()
            return None
        with self._timed("voice"):
            heard = self._models.hear(power, times, last, since)
        self.gate = self._models.is_speech
        if heard is None:
            return None
        seconds = len(heard.steps) * STEP_SECONDS
        level = _quantile(levels[heard.steps], 0.75)
        floor = 10 * math.log10(_quantile(energy[energy > 0], 0.05))
        quality = ramp(seconds, 0.1, 1.2) if heard.spoken else ramp(seconds, 0.0, 0.8)
        quality *= ramp(level - floor, 0, 18) * ramp(level, SILENCE_DB, SILENCE_DB + 20)
        emotion = Evidence(heard.scores, quality)
        return Speech(seconds, *heard.span, emotion, sound=heard.sound, spoken=heard.spoken)

    def forget(self) -> None:
        self._models.forget()


class _GateAndVoice:
    """Runs the gate on every window, and the voice model when there is enough that it has not heard."""

    def __init__(self, bundle: Bundle, with_baseline: bool) -> None:
        self._gate = bundle.model(specs.GATE)
        self._voice = bundle.model(specs.VOICE)
        self.is_speech: np.ndarray | None = None
        ordinary = self._voice.calibration.get("ordinary")
        learns = with_baseline and not self._voice.head  # An adaptation has fitted the site already.
        self._baseline = VoiceBaseline(ordinary) if learns and ordinary is not None else None
        self._uncorrected: np.ndarray | None = None
        """The logits of the utterance that is going on, if it is speech."""
        self.forget()

    def forget(self) -> None:
        """End the utterance."""
        if self._baseline and self._uncorrected is not None:
            self._baseline.add(self._uncorrected)
        self._uncorrected = None
        self._read_until = -math.inf
        """The time of the last step that the voice model has heard."""
        self._read_from = -math.inf
        self._scores = np.zeros(0)
        self._kinds: dict[str, float] = {}

    def hear(self, power: np.ndarray, times: np.ndarray, last: bool, since: float) -> _VoiceReading | None:
        speech, vocal = self._gate(log_mel(power))
        all_times = times[STEP_FRAMES // 2 :: STEP_FRAMES]
        in_turn = all_times > since
        gate = self._gate.calibration
        is_sure = _passes(speech, gate.get("sure_threshold", gate["speech_threshold"]))
        # Without one sure step there is no turn either, or the transcriber would make words of a noise.
        self.is_speech = _passes(speech, gate["speech_threshold"]) & is_sure.any()
        steps = _current_utterance(self.is_speech & in_turn, MIN_SPEECH_STEPS)
        may_be_speech = steps is not None and int(is_sure[steps].sum()) >= MIN_SURE_STEPS
        if not may_be_speech:
            is_vocal = _passes(vocal, gate["vocal_threshold"])
            steps = _current_utterance(is_vocal & in_turn, MIN_SOUND_STEPS)
        if steps is None:
            self.forget()
            return None
        step_times = all_times[steps]
        fresh = int((step_times > self._read_until + STEP_SECONDS / 2).sum())
        ended = last or steps[-1] < vocal.size - RECENT_STEPS // 2 - 1
        went_back = self._read_until > times[-1]
        if fresh >= min(FRESH_STEPS, 0.4 * len(steps)) or (ended and fresh >= 2) or went_back:
            self._read(power, _with_soft_parts(steps, _passes(vocal, DOUBTFUL), in_turn))
            self._read_from = float(step_times[0])
            self._read_until = float(step_times[-1])

        thresholds = self._voice.calibration
        spoken = may_be_speech and self._kinds["speech"] >= thresholds["speech_threshold"]
        if not spoken and self._kinds["laugh"] + self._kinds["vocal"] < thresholds["vocal_threshold"]:
            return None
        sound = "laugh" if self._kinds["laugh"] >= thresholds["laugh_threshold"] else None
        return _VoiceReading(steps, (self._read_from, self._read_until), self._scores, spoken, sound)

    def _read(self, power: np.ndarray, steps: np.ndarray) -> None:
        utterance = power.reshape(-1, STEP_FRAMES, power.shape[1])[steps].reshape(-1, power.shape[1])
        outputs = self._voice(looped(log_mel(utterance[-UTTERANCE_FRAMES:])))
        of_speech, of_sound, kind, features = (output.ravel() for output in outputs)
        self._kinds = dict(zip(KINDS, softmax(kind).tolist(), strict=True))
        self._uncorrected = of_speech if self._kinds["speech"] > 0.5 else None
        if self._baseline:
            of_speech = of_speech - self._baseline.offset
        wordless = ramp(self._kinds["laugh"] + self._kinds["vocal"], 0.5, 0.95)
        self._scores = calibrated(self._voice, (1 - wordless) * of_speech + wordless * of_sound, features)


def _quantile(values: np.ndarray, share: float) -> float:
    """numpy's own costs a third of the gate's time, and its first call loads a module in mid-stream."""
    return float(np.interp(share * (len(values) - 1), np.arange(len(values)), np.sort(values)))


def _passes(logits: np.ndarray, threshold: float) -> np.ndarray:
    return logits.ravel() > math.log(threshold / (1 - threshold))


def _with_soft_parts(steps: np.ndarray, doubtful: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """These steps, the doubtful ones that join them, and one more on each side.

    In a busy room the gate is sure only of the loud syllables, and how a voice sets in and trails off shows much.
    """
    joined = doubtful & allowed
    joined[steps] = True
    runs = np.cumsum(~joined)
    joined &= np.isin(runs, runs[steps])
    return np.flatnonzero(np.convolve(joined, [True] * 3, "same") & allowed)


def _current_utterance(passed: np.ndarray, min_steps: int) -> np.ndarray | None:
    """The steps that the gate passed since the last long pause, if they are enough and reach to about now."""
    steps = np.flatnonzero(passed)
    pauses = np.flatnonzero(np.diff(steps) > PAUSE_STEPS)
    if len(pauses):
        steps = steps[pauses[-1] + 1 :]
    return steps if len(steps) >= min_steps and steps[-1] >= passed.size - RECENT_STEPS else None
