"""With `speaker_channels`, each channel of the sound goes to a `Hearing` of its own."""

from collections.abc import Callable, Iterator

import numpy as np

from edge_emotion.errors import InputError
from edge_emotion.perception.voice.crosstalk import CrosstalkGate
from edge_emotion.pipeline.details import Details
from edge_emotion.pipeline.hearing import Channel, Hearing
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.pipeline.voice import VoiceStage
from edge_emotion.pipeline.words import WordsModels
from edge_emotion.settings import Settings
from edge_emotion.tracking.track import Track
from edge_emotion.tracking.tracker import Tracker


class Microphones:
    """The hearings of one source of sound: one for its mix, or with `speaker_channels` one for each channel."""

    def __init__(
        self,
        settings: Settings,
        new_voice: Callable[[], VoiceStage],
        words_models: WordsModels,
        tracker: Tracker,
        details: Details,
        outbox: Outbox,
    ) -> None:
        def new_hearing(channel: Channel | None) -> Hearing:
            return Hearing(settings, new_voice(), words_models, tracker, details, outbox, channel)

        self._settings = settings
        self._new_hearing = new_hearing
        self._owners: list[Track | None] = [None]
        self._gate = CrosstalkGate(1)
        self.first = new_hearing((self._owners, 0) if settings.speaker_channels else None)
        """It also takes a host's text, and tells how far the sound reaches."""
        self._all = [self.first]

    def __iter__(self) -> Iterator[Hearing]:
        return iter(self._all)

    def split(self, samples: np.ndarray, sample_rate: int) -> list[tuple[Hearing, np.ndarray]]:
        """Each hearing with its part of these (samples, channels)."""
        if not self._settings.speaker_channels:
            return [(self.first, samples)]
        count = samples.shape[1]
        if count > self._settings.max_people:
            raise InputError(
                f"The sound has {count} channels, and at most {self._settings.max_people} people can be followed."
                " Keep only the speakers' channels, or leave speaker_channels off."
            )
        while len(self._all) < count:
            self._owners.append(None)
            self._all.append(self._new_hearing((self._owners, len(self._all))))
        if self._gate.channels != count:
            self._gate = CrosstalkGate(count)
        return list(zip(self._all, self._gate.split(samples, sample_rate), strict=False))

    def forget(self) -> None:
        self._owners[:] = [None] * len(self._owners)
        for hearing in self._all:
            hearing.forget()
