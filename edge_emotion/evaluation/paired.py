"""A video and a separate sound, played together as one recording."""

import heapq
from collections.abc import Iterator

from edge_emotion.capture.packets import Frame, Sound
from edge_emotion.pipeline.recording import Recording


class PairedRecording:
    """Both begin at time 0."""

    is_picture = False
    is_image = False

    def __init__(self, video: Recording, sound: Recording) -> None:
        self._video = video
        self._sound = sound
        self.has_video = video.has_video
        self.has_audio = sound.has_audio
        self.duration = max(video.duration, sound.duration)

    @property
    def damage(self) -> str | None:
        return self._video.damage or self._sound.damage

    def __iter__(self) -> Iterator[Frame | Sound]:
        return heapq.merge(self._sound, self._video, key=lambda packet: packet.time)
