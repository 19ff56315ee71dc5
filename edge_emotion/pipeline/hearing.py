"""All that the pipeline does with one microphone: read the voice, find the turns, and have them transcribed."""

import math
from dataclasses import replace

import numpy as np

from edge_emotion.pipeline.details import Details
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.pipeline.voice import VoiceStage
from edge_emotion.pipeline.words import LULL_SECONDS, WordsModels, WordsStage
from edge_emotion.results import Listening
from edge_emotion.settings import Settings
from edge_emotion.tracking.addressing import is_addressed
from edge_emotion.tracking.own_microphone import OwnMicrophone
from edge_emotion.tracking.speakers import SpeakerTracker, SpokenTurn
from edge_emotion.tracking.track import Track
from edge_emotion.tracking.tracker import Tracker
from edge_emotion.tracking.turns.delay import SoundDelay
from edge_emotion.tracking.turns.finder import Turn, TurnFinder

Channel = tuple[list[Track | None], int]
"""With `speaker_channels`: the people of all the channels, and one channel's place among them."""
CAMERA_SECONDS = 2.0
"""A camera that has given no usable picture for this long is out of order."""
NOTABLE_DELAY_SECONDS = 0.14
"""A smaller delay of the sound is usual, and gets no status."""


class Hearing:
    """Joins a microphone's stages to the tracker."""

    def __init__(
        self,
        settings: Settings,
        voice: VoiceStage,
        words_models: WordsModels,
        tracker: Tracker,
        details: Details,
        outbox: Outbox,
        channel: Channel | None = None,
    ) -> None:
        self._channel = channel
        self.voice = voice
        self.words = WordsStage(settings, words_models, voice.sound, outbox)
        self._tracker = tracker
        self._details = details
        self._outbox = outbox
        self._delay = SoundDelay(settings.sound_delay)
        self._reported_delay = False
        self._responds = settings.respond
        """Then talk in the background is not transcribed: it would keep the transcriber from the visitor's words."""
        self._being_addressed = False
        self._camera_works_until = -math.inf
        self.speakers = self._new_speakers()

    def store(self, samples: np.ndarray, sample_rate: int, time: float) -> None:
        """Take float samples, less the device's own voice. A gap before them ends the turn."""
        sound = self.voice.sound
        for clean in self.voice.without_echo(samples, sample_rate, time):
            if not sound.continues(*clean):
                self.end_turn(sound.end)
                self.voice.room.catch_up()
            sound.write(*clean)

    def prepare_reading(self, time: float, is_voices_turn: bool) -> None:
        """Read the sound for the reading at this time, if it needs that."""
        if is_voices_turn or self._is_turn_ending(time):
            self.listen(time)

    def listen(self, time: float, last: bool = False) -> None:
        """Read the sound up to this time. `last` says that none follows."""
        finder = self.speakers.finder
        activity, speech = self.voice.listen(time, finder.since, last)
        turns = self.speakers.hear(time, activity, speech, last)
        if self.speakers.speaker:
            self._details.hear_pitch(self.speakers.speaker, finder.log.latest_pitch())
        if speech and not speech.spoken:
            self._details.hear_sound(time, self.speakers.sound_maker, speech)
        for spoken in turns:
            self._judge(spoken, time)
            if spoken.addressed or spoken.near or not self._responds:
                self.words.submit(spoken)
            self._details.end_turn(spoken)
        self._being_addressed = self._responds and self._is_addressing(finder.current, time)
        self.words.follow(time, finder.current if self._being_addressed else None)
        if turns:
            self._report_delay()

    def see_picture(self, time: float) -> None:
        """Say that the camera works at this time."""
        self._camera_works_until = time + CAMERA_SECONDS

    @property
    def listening(self) -> Listening:
        talked_over = self.voice.echo is not None and self.voice.echo.talked_over
        return Listening(self._being_addressed or self.words.awaited, talked_over)

    def _judge(self, spoken: SpokenTurn, time: float) -> None:
        turn = spoken.turn
        nearness = self.voice.room.judge(turn.start, turn.end)
        spoken.near = nearness.near
        spoken.addressed = is_addressed(spoken.speaker, nearness, self._tracker.tracks, time < self._camera_works_until)
        spoken.may_be_echo = self.voice.echo is None or turn.start < self.voice.echo.audible_until
        # Someone who is seen to talk to the device is no part of the room, however softly they speak.
        self.voice.room.remember(turn.start, turn.end, replace(nearness, near=spoken.near or spoken.addressed))

    def _is_addressing(self, turn: Turn | None, time: float) -> bool:
        """Whether the turn that is going on seems to be said to the device."""
        if turn is None:
            return False
        people = self._tracker.tracks
        speaker = next((track for track in people if track.talker is turn.likeliest), None)
        return is_addressed(
            speaker, self.voice.room.judge(turn.start, turn.end), people, time < self._camera_works_until
        )

    def _is_turn_ending(self, time: float) -> bool:
        """Whether to listen now, out of turn, because an utterance is due, or a reply waits for one."""
        turn = self.speakers.finder.current
        if turn and self._being_addressed and min(time, self.voice.sound.end) >= turn.end + LULL_SECONDS:
            return True
        return self.speakers.finder.is_ending(min(time, self.voice.sound.end))

    def end_turn(self, time: float) -> None:
        """The sound has a gap at this time, or has ended."""
        if time > self.voice.listened or self.speakers.finder.current:
            self.listen(time, last=True)

    def deliver_words(self, time: float) -> None:
        """Before a reading: give the words that are ready to those who said them."""
        self.words.deliver_transcripts(time, lambda spoken: self.speakers.speaker_of_words(spoken, time))

    def forget(self) -> None:
        self._being_addressed = False
        self.words.forget()
        self.voice.forget()
        self.speakers = self._new_speakers()

    def _new_speakers(self) -> SpeakerTracker:
        if self._channel:
            return OwnMicrophone(self._tracker, self._delay, self.voice.read_turn, *self._channel)
        return SpeakerTracker(self._tracker, TurnFinder(self._delay), self.voice.read_turn)

    def _report_delay(self) -> None:
        delay = self._delay.measured
        if delay is None:
            return
        if abs(delay) >= NOTABLE_DELAY_SECONDS and not self._reported_delay:
            self._reported_delay = True
            message = (
                f"The sound is about {abs(delay):.2f} s {'behind' if delay > 0 else 'ahead of'} the picture, which is"
                f" allowed for. To allow for it from the first word, set sound_delay to {delay:.2f}."
            )
            self._outbox.add_status("sync", "offset", message)
        elif abs(delay) < NOTABLE_DELAY_SECONDS / 2 and self._reported_delay:
            self._reported_delay = False
            self._outbox.add_status("sync", "ok", "The sound and the picture are in step again.")
