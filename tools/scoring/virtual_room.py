"""A room for a `Recognizer`, on source time. A host speaks each reply into it, and the microphone hears the echo."""

from collections.abc import Callable
from typing import Any

import numpy as np
import soxr

from edge_emotion import Recognizer, Reply, Status

RATE = 16_000
BLOCK = RATE // 10
SECONDS = 120


def at_level(samples: np.ndarray, level_db: float) -> np.ndarray:
    """Scaled so that the mean square of its loud blocks is this far below full scale."""
    power = samples[: len(samples) // 320 * 320].reshape(-1, 320).var(1)
    return (samples * 10 ** (level_db / 20) / np.sqrt(power[power > power.max() / 300].mean())).astype(np.float32)


def trimmed(samples: np.ndarray) -> np.ndarray:
    power = samples[: len(samples) // 320 * 320].reshape(-1, 320).var(1)
    loud = np.flatnonzero(power > power.max() / 1000)
    return samples[loud[0] * 320 : (loud[-1] + 1) * 320]


def reverberated(samples: np.ndarray, response: np.ndarray) -> np.ndarray:
    size = len(samples) + len(response)
    fft_size = 1 << size.bit_length()
    return np.fft.irfft(np.fft.rfft(samples, fft_size) * np.fft.rfft(response, fft_size))[:size].astype(np.float32)


class VirtualRoom:
    """`speak` gives a reply's sound and its rate. Without it, the device is silent."""

    def __init__(
        self,
        speak: Callable[[Reply], tuple[np.ndarray, int]] | None = None,
        response: np.ndarray | None = None,
        echo_db: float = -35.0,
        delay_seconds: float = 0.2,
        pushes_playback: bool = True,
        **settings: Any,
    ) -> None:
        options = {"respond": True, "transcripts": True, "realtime": False, **settings}
        self.recognizer = Recognizer(**options)
        self._speak = speak
        self._response = np.ones(1, np.float32) if response is None else response
        self._echo_db = echo_db
        self._delay = round(delay_seconds * RATE)
        self._pushes_playback = pushes_playback
        self._sound = np.zeros(SECONDS * RATE, np.float32)
        self._done = 0
        self._playing: tuple[int, np.ndarray] | None = None
        """Where the reply began, and its sound at the level of its echo."""
        self.events: list[tuple[float, Any]] = []
        """Each with the time at which the host got it."""

    @property
    def time(self) -> float:
        return self._done / RATE

    @property
    def speaking(self) -> bool:
        return self._playing is not None and self._done < self._playing[0] + len(self._playing[1])

    def add(self, samples: np.ndarray, after_seconds: float = 0.0) -> None:
        self._mix(samples, self._done + round(after_seconds * RATE))

    def run(self, seconds: float, frame: Callable[[float], np.ndarray] | None = None) -> None:
        for _ in range(round(seconds * RATE / BLOCK)):
            self.recognizer.push_audio(self._sound[self._done : self._done + BLOCK], RATE, self.time)
            self._done += BLOCK
            if frame:
                self.recognizer.push_frame(frame(self.time), self.time)
            for event in self.recognizer.poll():
                self.events.append((self.time, event))
                self._react(event)

    def run_until_silent(self) -> None:
        while self.speaking:
            self.run(0.1)
        self.run(self._delay / RATE + 0.5)

    def of_type(self, kind: str, since: float = 0.0) -> list[tuple[float, Any]]:
        return [(time, event) for time, event in self.events if event.type == kind and time > since]

    def interruptions(self, since: float = 0.0) -> list[float]:
        return [time for time, status in self.of_type("status", since) if status.state == "interrupted"]

    def _react(self, event: object) -> None:
        if isinstance(event, Status) and event.state == "interrupted":
            self._stop()
        elif isinstance(event, Reply) and self._speak:
            self._stop()
            self.play(*self._speak(event))

    def play(self, samples: np.ndarray, rate: int) -> None:
        if self._pushes_playback:
            self.recognizer.push_playback(samples, rate, self.time)
        dry = soxr.resample(samples, rate, RATE)
        wet = reverberated(dry, self._response)
        gain = at_level(wet, self._echo_db).std() / wet.std()
        self._playing = (self._done, gain * dry)
        self._mix(gain * wet, self._done + self._delay)

    def _stop(self) -> None:
        if self._playing and self.speaking:
            start, dry = self._playing
            self._mix(-reverberated(dry[self._done - start :], self._response), self._done + self._delay)
            self.recognizer.stop_speaking()
        self._playing = None

    def _mix(self, samples: np.ndarray, first: int) -> None:
        self._sound[first : first + len(samples)] += samples[: len(self._sound) - first]
