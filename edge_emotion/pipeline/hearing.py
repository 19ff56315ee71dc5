"""All that the pipeline does with one microphone: read the voice, find the turns, and have them transcribed."""

from edge_emotion.pipeline.details import Details
from edge_emotion.pipeline.outbox import Outbox
from edge_emotion.pipeline.voice import VoiceStage
from edge_emotion.pipeline.words import WordsModels, WordsStage
from edge_emotion.settings import Settings
from edge_emotion.tracking.own_microphone import OwnMicrophone
from edge_emotion.tracking.speakers import SpeakerTracker
from edge_emotion.tracking.track import Track
from edge_emotion.tracking.tracker import Tracker
from edge_emotion.tracking.turns.delay import SoundDelay
from edge_emotion.tracking.turns.finder import TurnFinder

Channel = tuple[list[Track | None], int]
"""With `speaker_channels`: the people of all the channels, and one channel's place among them."""
NOTABLE_DELAY_SECONDS = 0.14
"""A smaller delay of the sound is usual, and gets no status."""


class Hearing:
    """Joins a microphone's stages to the tracker. Write its sound to `voice.sound`."""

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
        self.speakers = self._new_speakers()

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
            self.words.submit(spoken)
            self._details.end_turn(spoken)
        self.words.follow(time, finder.current)
        if turns:
            self._report_delay()

    def is_turn_ending(self, time: float) -> bool:
        """Whether to listen now, out of turn, because an utterance is due."""
        return self.speakers.finder.is_ending(min(time, self.voice.sound.end))

    def end_turn(self, time: float) -> None:
        """The sound has a gap at this time, or has ended."""
        if time > self.voice.listened or self.speakers.finder.current:
            self.listen(time, last=True)

    def drop_turn(self) -> None:
        """Give up the turn that is going on, and all the sound so far."""
        self.speakers.skip(self.voice.sound.end)
        self.words.drop_early_job()

    def deliver_words(self, time: float) -> None:
        """Before a reading: give the words that are ready to those who said them."""
        self.words.deliver_transcripts(time, lambda spoken: self.speakers.speaker_of_words(spoken, time))

    def forget(self) -> None:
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
