"""Describes the latest sound step by step, for finding turns: what is speech, and how it is shaped."""

import math
from functools import cache
from itertools import takewhile

import cv2
import numpy as np

from edge_emotion.evidence import VoiceActivity
from edge_emotion.perception.voice.features import BANDS, STEP_FRAMES
from edge_emotion.perception.voice.opening import expected_opening
from edge_emotion.perception.voice.prosody import contour
from edge_emotion.perception.voice.timeline import FRAME_SECONDS, SoundTimeline

STEP_SECONDS = VoiceActivity.STEP_SECONDS
FRAMES_IN_STEP = round(STEP_SECONDS / FRAME_SECONDS)
REVISED_SECONDS = 0.8
"""This much of what was described before is described again, as the gate knows more once it has heard what followed."""
PEAK_STEPS = 6
PAUSE_DB = 25.0
"""The gate bridges short pauses. They show as a level this far under the loudest within `PEAK_STEPS` each way."""
ABOVE_NOISE_DB = 5.0
NEAR_PEAK_DB = 6.0
"""A level that is hardly above the noise is a pause too, unless the speech itself is no louder."""


class ActivityMeter:
    """Turns each window of sound into `VoiceActivity` that goes on from the last."""

    def __init__(self, sound: SoundTimeline) -> None:
        self._sound = sound
        self._described_until = -math.inf
        self._pitches: dict[int, float] = {}
        """By step number, those of the latest steps that were whole when they were measured."""

    def measure(self, power: np.ndarray, times: np.ndarray, gate: np.ndarray | None) -> VoiceActivity:
        """`gate` says which of the gate's steps in this window of mel power are speech. None says that none is."""
        stop = math.floor(times[-1] / STEP_SECONDS + 0.5)
        first = math.ceil(max(times[0], min(self._described_until, times[-1]) - REVISED_SECONDS) / STEP_SECONDS)
        self._described_until = times[-1]
        if gate is None or not gate.any():
            return VoiceActivity.silent(first, max(stop - first, 0))
        centres = (np.arange(first, stop) + 0.5) * STEP_SECONDS
        step_power = power.reshape(-1, FRAMES_IN_STEP, BANDS).sum(1) / FRAMES_IN_STEP
        nearest = np.minimum(((centres - times[0]) / STEP_SECONDS).astype(int), len(step_power) - 1)
        levels = 10 * np.log10(step_power.sum(1) + 1e-12)
        speech = (gate.repeat(STEP_FRAMES // FRAMES_IN_STEP) & _is_loud(levels))[nearest]
        if not speech.any():
            return VoiceActivity.silent(first, len(centres))
        described = step_power[nearest]
        spectra = np.log(described + 1e-5 * described.max(1, keepdims=True) + 1e-20)
        return VoiceActivity(
            first=first,
            speech=speech,
            opening=np.interp(centres, times, np.convolve(expected_opening(power), np.ones(5) / 5, "same")),
            level=levels[nearest],
            pitch=self._pitch(first, stop),
            cepstra=spectra @ _cosines(),
        )

    def _pitch(self, first: int, stop: int) -> np.ndarray:
        """Most steps are described several times over, and their pitch is measured once."""
        known = [self._pitches[step] for step in takewhile(self._pitches.__contains__, range(first, stop - 1))]
        start = (first + len(known)) * STEP_SECONDS
        count = stop - first - len(known)
        samples = self._sound.samples(start, start + (count + 1) * STEP_SECONDS)
        pitches = known + contour(samples, step_seconds=STEP_SECONDS).pitch[:count].tolist()
        self._pitches = dict(enumerate(pitches[:-1], first))  # The last step may still lack some of its sound.
        return np.array(pitches)


def _is_loud(levels: np.ndarray) -> np.ndarray:
    peaks = cv2.dilate(levels[None], np.ones((1, 2 * PEAK_STEPS + 1), np.uint8))[0]  # A running maximum.
    noise = np.sort(levels)[len(levels) // 20]
    return levels >= np.maximum(peaks - PAUSE_DB, np.minimum(noise + ABOVE_NOISE_DB, peaks - NEAR_PEAK_DB))


@cache
def _cosines() -> np.ndarray:
    orders = np.arange(1, VoiceActivity.CEPSTRA + 1)
    return np.cos(np.pi * np.outer(np.arange(BANDS) + 0.5, orders) / BANDS) / BANDS
