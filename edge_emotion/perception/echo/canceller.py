"""Take the device's own voice out of the microphone's sound.

WebRTC's canceller subtracts the echo. In a hall it leaves enough to be transcribed, so while the device is audible,
its output passes only when someone talks over the device. The rest is silenced.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from edge_emotion.capture.conditioning import MonoResampler
from edge_emotion.capture.rings import Ring
from edge_emotion.perception.echo.delay import MAX_DELAY, WINDOW, DelayFinder
from edge_emotion.perception.echo.double_talk import DoubleTalkDetector
from edge_emotion.perception.echo.reference import AUDIBLE, EARLY_SECONDS, Reference
from edge_emotion.perception.echo.webrtc import livekit
from edge_emotion.perception.voice.features import SAMPLE_RATE
from edge_emotion.perception.voice.loudness import BLOCK, band_power
from edge_emotion.perception.voice.timeline import GAP_SECONDS

FRAME = SAMPLE_RATE // 100
"""WebRTC takes 10 ms at a time."""
STEP = 5 * BLOCK
LEAD = 2 * BLOCK
"""WebRTC gets the playback this much before its echo. By itself, it finds delays of only half a second."""
SAME_DELAY = BLOCK
TAIL = SAMPLE_RATE
"""How long a room may ring."""
RING_SECONDS = 0.5
"""How long after the playback its words may still be made out."""
HELD = 25 * BLOCK
"""Sound is silenced this late, so that the first word of someone who talks over the device is kept."""


class CleanSound(NamedTuple):
    """Mono samples at 16 kHz, as (samples, 1), and the time of the first."""

    samples: np.ndarray
    time: float
    silenced: bool


class EchoCanceller:
    """Takes the playback and the microphone's sound, on one clock. While nothing plays, the sound is only resampled."""

    def __init__(self) -> None:
        self._rtc = livekit()
        self._webrtc = self._rtc.AudioProcessingModule(echo_cancellation=True)
        self.reference = Reference(MAX_DELAY + TAIL)
        self._detector = DoubleTalkDetector()
        self._delay = round(EARLY_SECONDS * SAMPLE_RATE)
        self.audible_until = -math.inf
        """No sound after this time holds words of the playback so far."""
        self._resampler: MonoResampler | None = None
        self._heard = Ring(4 * SAMPLE_RATE)
        self._received = 0
        self._end = 0.0
        self._restart()

    def _restart(self) -> None:
        self._heard.clear()
        self._received = 0
        self._done = 0
        """How many of the microphone's samples have been through the canceller."""
        self._held = np.zeros(0, np.float32)
        self._finder = DelayFinder()
        self._playback_began: int | None = None
        self._found = False
        self._searched = 0
        self.reference.unplace()

    @property
    def talked_over(self) -> bool:
        """Whether someone is talking while the device is audible."""
        return self._end < self.audible_until and self._detector.talking

    @property
    def _may_come(self) -> bool:
        """Whether the playback began so lately that its echo need not have shown yet."""
        return self._done - (self._playback_began or 0) < MAX_DELAY + WINDOW

    def stop_playback(self) -> None:
        """What was pushed for later than the microphone's latest sound will not be played."""
        self.reference.cut(self._end)

    def process(
        self, samples: np.ndarray, sample_rate: int, time: float, least_voice_db: Callable[[], float]
    ) -> list[CleanSound]:
        """Take a second at most of float (samples, channels). No fainter voice than the least counts as talking."""
        sound_format = (sample_rate, samples.shape[1])
        if not self._resampler or self._resampler.format != sound_format or abs(time - self._end) > GAP_SECONDS:
            self._resampler = MonoResampler(*sound_format, SAMPLE_RATE)
            self._restart()
        self._heard.write(self._resampler(samples))
        self._received += len(samples)
        self._end = time + len(samples) / sample_rate
        start = self._end - self._received / sample_rate
        cleaned = []
        while count := min((self._heard.written - self._done) // BLOCK * BLOCK, STEP):
            self._done += count
            self._follow_playback(self.reference.advance(self._done, start + self._done / SAMPLE_RATE))
            heard = self._heard.read(self._done - count, self._done)
            cleaned += self._release(
                heard if self._playback_began is None else self._cancel(heard, least_voice_db(), start), start
            )
        return cleaned

    def _follow_playback(self, began: int | None) -> None:
        """Each opening of a loudspeaker may have another delay, and one that runs dry changes it in mid-reply."""
        if began != self._playback_began:
            self._playback_began = began
            self._finder = DelayFinder()
            self._found = False
            self._detector.forget_talk()
        settled = self._found and not self._detector.suspects
        if began is None or self._done - self._searched < (3 * STEP if settled else STEP - BLOCK):
            return
        self._searched = self._done
        heard = self._heard.read(self._done - WINDOW, self._done)
        played = self.reference.read(self._done - WINDOW - MAX_DELAY, self._done)
        if self._found and not settled:  # What seems to be a voice may be the echo, at a new delay.
            self._finder = DelayFinder()
        delay = self._finder.find(heard, played, strict=not settled if self._found else not self._may_come)
        if delay is None:
            return
        moved = abs(delay - self._delay) > SAME_DELAY
        if moved or not self._found:
            self._detector.forget_talk()
        self._found = True
        self._delay = delay if moved else self._delay

    def _cancel(self, heard: np.ndarray, near_db: float, start: float) -> np.ndarray:
        first = self._done - len(heard) - max(self._delay - LEAD, 0)
        played = self.reference.read(first, first + len(heard))
        left = []
        for heard_frame, played_frame in zip(_frames(heard), _frames(played), strict=True):
            self._webrtc.process_reverse_stream(self._rtc.AudioFrame(played_frame.tobytes(), SAMPLE_RATE, 1, FRAME))
            frame = self._rtc.AudioFrame(heard_frame.tobytes(), SAMPLE_RATE, 1, FRAME)
            self._webrtc.process_stream(frame)
            left.append(np.frombuffer(frame.data, np.int16))
        output = np.concatenate(left).astype(np.float32) / 32767
        found = self._found or (None if self._may_come else False)
        is_plain = self._detector.follow(band_power(heard), band_power(output), band_power(played), near_db, found)
        if found is None or np.abs(played).max() > AUDIBLE:
            self.audible_until = start + self._done / SAMPLE_RATE + RING_SECONDS
        return heard if is_plain else output

    def _release(self, output: np.ndarray, start: float) -> list[CleanSound]:
        held = np.concatenate([self._held, output])
        time = start + (self._done - len(held)) / SAMPLE_RATE
        if self._playback_began is None or self._detector.talking:
            self._held = held[:0]
            return [CleanSound(held[:, None], time, False)]
        self._held = held[-HELD:]
        overdue = len(held) - len(self._held)
        return [CleanSound(np.zeros((overdue, 1), np.float32), time, True)] if overdue else []


def _frames(samples: np.ndarray) -> np.ndarray:
    return (samples.clip(-1, 1) * 32767).astype(np.int16).reshape(-1, FRAME)
