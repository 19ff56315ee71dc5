"""With `speaker_channels`, all that one channel hears is one person's. The lips only say which face is theirs."""

import math
from collections.abc import Callable

from edge_emotion.evidence import Speech, VoiceActivity
from edge_emotion.tracking.speakers import SpeakerTracker, SpokenTurn
from edge_emotion.tracking.track import Track
from edge_emotion.tracking.tracker import Tracker
from edge_emotion.tracking.turns.delay import SoundDelay
from edge_emotion.tracking.turns.finder import Tuning, Turn, TurnFinder

ONE_SPEAKER = Tuning(change=math.inf, stranger=-30.0, voice_trust=0.0)
LEAST_CHANCE = 0.003
"""However often a face has lost, one clear turn can still win the channel for it."""
OWNED = 0.9
"""A face that is this surely one channel's is no candidate for another."""


class OwnMicrophone(SpeakerTracker):
    """Follows one channel. What each turn shows of its owner is carried into the next."""

    def __init__(
        self,
        tracker: Tracker,
        delay: SoundDelay,
        read_again: Callable[[Turn], Speech | None],
        owners: list[Track | None],
        channel: int,
    ) -> None:
        """All channels share `owners`, which has each one's person as far as that is known."""
        super().__init__(tracker, TurnFinder(delay, tuning=ONE_SPEAKER), read_again)
        self._owners = owners
        self._channel = channel
        self._unseen: Track | None = None
        """This channel's person while no face is theirs. They keep their id through any pause."""

    def hear(
        self, time: float, activity: VoiceActivity | None, speech: Speech | None, last: bool = False
    ) -> list[SpokenTurn]:
        if speech and not self._tracker.has_looked and not any(self._owners):
            # With no picture, the ids follow the order of the channels.
            self._owners[:] = [self._tracker.admit_voice(time, stays=True) for _ in self._owners]
        owner = self._owners[self._channel]
        if owner and not owner.motion:
            self._unseen = owner
        return super().hear(time, activity, speech, last)

    def _candidates(self, time: float, also: list[Track] | None = None) -> list[Track]:
        others = [owner for channel, owner in enumerate(self._owners) if channel != self._channel]
        people = super()._candidates(time, also)
        return [track for track in people if track is self._unseen or (track.motion and track not in others)]

    def _admit(self, time: float) -> Track | None:
        return self._unseen_speaker(time)

    def _unseen_speaker(self, time: float) -> Track | None:
        if self._unseen not in self._tracker.tracks:
            self._unseen = self._tracker.admit_voice(time, stays=True)
        return self._unseen

    def _choose_sound_maker(self, time: float, speech: Speech) -> Track | None:
        owner = self._owners[self._channel]
        return owner if owner in self._tracker.tracks else super()._choose_sound_maker(time, speech)

    def _conclude(self, time: float, turn: Turn, people: list[Track]) -> SpokenTurn | None:
        spoken = super()._conclude(time, turn, people)
        if spoken and spoken.runs:
            best = turn.chances[turn.likeliest]
            self.finder.preference = {
                talker: math.log(max(chance / best, LEAST_CHANCE)) for talker, chance in turn.chances.items()
            }
            self._owners[self._channel] = spoken.speaker if best >= OWNED else None
        return spoken
