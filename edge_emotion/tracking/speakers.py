"""Gives each turn of talk, and each sound without words, to a person.

A turn goes to its likeliest speaker while it lasts. It is decided again from all of it when it ends, and a wrong early
choice is then taken back.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from edge_emotion.evidence import Contour, Speech, VoiceActivity
from edge_emotion.tracking.sounds import SAME_SOUND_SECONDS, SoundOnsets, who_smiles
from edge_emotion.tracking.track import Track
from edge_emotion.tracking.tracker import Tracker
from edge_emotion.tracking.turns.finder import Talker, Turn, TurnFinder

CLAIM = 0.6
KEEP = 0.25
"""While a turn lasts, it takes the first probability to become its speaker, and the second to stay so."""
NEWCOMER_CLAIM = 0.9
NEWCOMER_SECONDS = 1.0
"""It takes more, and this much speech, to add someone out of view, because their `enter` cannot be taken back."""
SURE = 0.8
"""A person's voice is remembered only from a turn that was this surely theirs."""
SPAN_SECONDS = 0.12
"""The gate's steps do not line up with a turn's, so the speech of a run may reach this far past the turn."""
UNREAD_SECONDS = 0.2
"""If more of a turn's end than this has not been read, the turn is read once more."""
BRIEF_SECONDS = 0.4
"""Less speech is too short for the voice model. It may still be a word."""
NEAR_SECONDS = 3.0
"""A host's text belongs to the turn that was nearest to its time, within this."""
IN_VIEW_SECONDS = 1.0
"""A face that was lost no longer ago than this may have spoken or laughed: people look down and cover up."""
JUST_SPOKE_SECONDS = 1.5
"""A sound that no face shows goes to whoever spoke no longer ago than this."""
MAX_RUNS = 256
MEMORY_SECONDS = 30.0
"""How long a turn, and the averages of its voice, are kept. A host's words may come this late."""


@dataclass(eq=False)
class SpokenTurn:
    """A turn that has ended."""

    turn: Turn
    speaker: Track | None
    runs: list[tuple[float, Speech]]
    """Each run of the voice channel that read this turn and nothing else, with its time. A brief turn has none."""
    awaits_words: bool = False
    """Whether it is still being transcribed."""
    addressed: bool = False
    near: bool = False
    may_be_echo: bool = True

    def await_words(self) -> None:
        """A speaker who is out of view stays until the words have come."""
        self.awaits_words = True
        if self.speaker:
            self.speaker.awaited += 1

    def stop_awaiting_words(self) -> None:
        self.awaits_words = False
        if self.speaker:
            self.speaker.awaited -= 1


class SpeakerTracker:
    """Follows one microphone, and hands what it hears to the tracker's people."""

    def __init__(
        self, tracker: Tracker, finder: TurnFinder, read_again: Callable[[Turn], Speech | None] = lambda turn: None
    ) -> None:
        """`read_again` runs the voice channel on one turn alone."""
        self.finder = finder
        self._tracker = tracker
        self._read_again = read_again
        self._runs: deque[tuple[float, Speech]] = deque(maxlen=MAX_RUNS)
        self._contours: deque[Contour] = deque(maxlen=MAX_RUNS)
        """Those that have no speaker yet. Unlike the runs, they do not overlap, so none may be passed over."""
        self._early_speaker: Track | None = None
        self._newcomer: Track | None = None
        self._given: Speech | None = None
        """The latest run that the early speaker was given."""
        self._overrun: tuple[Track, Speech] | None = None
        """A speaker who was given speech from after their turn's end, and the last run of the turn itself."""
        self._past: deque[SpokenTurn] = deque()
        self._onsets = SoundOnsets()
        self._latest_sound: tuple[float, Track] | None = None
        """Who made the latest sound without words, and when it was last heard."""
        self.sound_maker: Track | None = None
        """Who was given the latest run, if that was a sound without words."""

    def hear(
        self, time: float, activity: VoiceActivity | None, speech: Speech | None, last: bool = False
    ) -> list[SpokenTurn]:
        """Take a run of the voice channel, and give the turns that have ended. `last` says that no sound follows."""
        self._tracker.listened = time
        self._forget_before(time - MEMORY_SECONDS)
        self.finder.hear(time, activity)
        if speech and speech.spoken:
            self._runs.append((time, speech))
            self._contours += [speech.contour] if speech.contour else []
        if self._early_speaker:
            self._early_speaker.speaking = False
        ended = []
        people = self._candidates(time)
        while turn := self.finder.next_ended([each.talker for each in people], last, self._may_be_newcomer):
            if spoken := self._conclude(time, turn, people):
                ended.append(spoken)
            people = self._candidates(time, people)
        if speech and speech.spoken and self.finder.current:
            self._give_early(time, speech, self.finder.current, people)
        self._settle_overrun(time, self._early_speaker)
        self.sound_maker = self._hear_sound(time, speech) if speech and (speech.sound or not speech.spoken) else None
        return ended

    def speaker_of_words(self, spoken: SpokenTurn, time: float) -> Track | None:
        """Who said a turn that turned out to hold words. A brief turn adds nobody new until then."""
        if spoken.speaker is None or not (spoken.speaker.motion or spoken.speaker in self._tracker.tracks):
            spoken.speaker = self._unseen_speaker(time)
        return spoken.speaker

    def author_of(self, time: float, now: float) -> Track | None:
        """Who said a text that the host transcribed: the voice at that time, or else the one who faces the device."""
        turns = [each for each in self._past if each.runs]
        if self.finder.current and self._early_speaker:
            turns.append(SpokenTurn(self.finder.current, self._early_speaker, []))
        distances = [max(each.turn.start - time, time - each.turn.end) for each in turns]
        if distances and min(distances) <= NEAR_SECONDS:
            return self.speaker_of_words(turns[distances.index(min(distances))], now)
        return self._tracker.face_at_device(now) or self._unseen_speaker(now)

    @property
    def speaker(self) -> Track | None:
        """Who has been given the turn that is going on."""
        return self._early_speaker

    @property
    def _may_be_newcomer(self) -> bool:
        """Someone who was added for this very turn stands for any newcomer."""
        return self._tracker.has_room and not (self._early_speaker and self._early_speaker is self._newcomer)

    def _admit(self, time: float) -> Track | None:
        return self._tracker.admit_voice(time)

    def _unseen_speaker(self, time: float) -> Track | None:
        return self._tracker.unseen_speaker(time)

    def _forget_before(self, time: float) -> None:
        while self._past and self._past[0].turn.end < time:
            spoken = self._past.popleft()
            if spoken.speaker and spoken.speaker.talker.spoke < time:
                spoken.speaker.talker.voice = None

    def _candidates(self, time: float, also: list[Track] | None = None) -> list[Track]:
        """Those who may have spoken the turn that is going on, among them a speaker who has left since it began."""
        since = (self.finder.current.start if self.finder.current else time) - IN_VIEW_SECONDS
        people = [track for track in self._tracker.tracks if not track.motion or (track.id and track.last >= since)]
        return list(dict.fromkeys([*people, *(also or []), *filter(None, [self._early_speaker])]))

    def _give_early(self, time: float, speech: Speech, turn: Turn, people: list[Track]) -> None:
        speaker = self._choose_early(time, turn, people)
        if speaker is not self._early_speaker:
            self._take_back()
            self._early_speaker = speaker
        if speaker is None:
            return
        speaker.speak(time)
        if _is_within(speech, turn) and not turn.may_have_changed:
            speaker.hear(time, speech)
            self._given = speech
            self._give_contours(speaker, turn)

    def _give_contours(self, speaker: Track | None, turn: Turn) -> None:
        while self._contours and self._contours[0].times.mean() <= turn.until:
            contour = self._contours.popleft()
            if speaker:
                speaker.add_contour(contour)

    def _choose_early(self, time: float, turn: Turn, people: list[Track]) -> Track | None:
        if self._early_speaker and turn.chances.get(self._early_speaker.talker, 0.0) >= KEEP:
            return self._early_speaker
        likeliest = turn.likeliest
        chance = turn.chances[likeliest]
        if likeliest is not None:
            return _person_of(likeliest, people) if chance >= CLAIM else None
        if not people:
            is_entering = any(track.id is None for track in self._tracker.faces())
            sure = not (is_entering or self._tracker.just_started(time))
        else:
            sure = chance >= NEWCOMER_CLAIM and turn.voice.seconds >= NEWCOMER_SECONDS
        if not sure:
            return None
        self._newcomer = self._admit(time)
        return self._newcomer

    def _take_back(self) -> None:
        if self._early_speaker and self._given:
            self._early_speaker.forget_voice()
        self._given = None

    def _settle_overrun(self, time: float, next_speaker: Track | None) -> None:
        """Someone who talks on keeps their newest speech. Going back to the turn before would flick their label."""
        if self._overrun and self._overrun[0] is not next_speaker:
            speaker, last_run = self._overrun
            speaker.forget_voice()
            speaker.hear(time, last_run)
        self._overrun = None

    def _conclude(self, time: float, turn: Turn, people: list[Track]) -> SpokenTurn | None:
        """Decide the turn from all of it. None if the voice model took it for something other than speech."""
        runs = [run for run in self._runs if _is_within(run[1], turn)]
        self._runs = deque((run for run in self._runs if run[1].start > turn.end), MAX_RUNS)
        if not runs or runs[-1][1].end < turn.end - UNREAD_SECONDS:
            speech = self._read_again(turn)
            if speech and speech.spoken:
                runs.append((time, speech))
        speaker = _person_of(turn.likeliest, people)
        if runs and speaker is None:
            speaker = self._admit(time)
        self._settle_overrun(time, speaker)
        overran = self._given is not None and not _is_within(self._given, turn)
        if speaker is not self._early_speaker or (overran and not runs):
            self._take_back()
        self._give_contours(speaker, turn)
        if speaker and runs:
            if overran and speaker is self._early_speaker:
                self._overrun = (speaker, runs[-1][1])
            elif runs[-1][1] is not self._given:
                speaker.hear(time, runs[-1][1])
            if turn.chances[turn.likeliest] >= SURE:
                speaker.talker.voice = turn.voice
                speaker.talker.spoke = turn.end
        self._early_speaker = None
        self._newcomer = None
        self._given = None
        if not runs and turn.voice.seconds > BRIEF_SECONDS:
            return None
        spoken = SpokenTurn(turn, speaker, runs)
        self._past.append(spoken)
        return spoken

    def _hear_sound(self, time: float, speech: Speech) -> Track | None:
        """Give a sound without words to one person, from its beginning to its end, and return that person."""
        heard, maker = self._latest_sound or (time, None)
        if maker is None or maker not in self._tracker.tracks or time - heard > SAME_SOUND_SECONDS:
            speaking = self._early_speaker is not None and self._early_speaker.speaking
            maker = self._early_speaker if speaking else self._choose_sound_maker(time, speech)
        if maker is None:
            return None
        self._latest_sound = (time, maker)
        if not speech.spoken:
            maker.hear(time, speech)
        if name := self._onsets.hear(time, speech):
            maker.add_sound(name)
        return maker

    def _choose_sound_maker(self, time: float, speech: Speech) -> Track | None:
        """Lips do not keep time with a laugh as they do with speech, so a smile and who spoke last count instead."""
        tracker = self._tracker
        faces = [track for track in tracker.faces() if tracker.looked - track.last <= IN_VIEW_SECONDS]
        faces = [track for track in faces if not track.rigidity.scenery]
        chosen = who_smiles([track.happiness(tracker.looked) for track in faces]) if speech.sound == "laugh" else None
        if chosen is not None:
            return faces[chosen]
        recent = [each.speaker for each in self._past if each.runs and time - each.turn.end <= JUST_SPOKE_SECONDS]
        speaker = self._early_speaker or (recent[-1] if recent else None)
        if speaker in tracker.tracks:
            return speaker
        if not faces and tracker.just_started(time):
            return None
        return faces[0] if len(faces) == 1 else self._unseen_speaker(time)


def _person_of(talker: Talker | None, people: list[Track]) -> Track | None:
    return next((track for track in people if track.talker is talker), None)


def _is_within(speech: Speech, turn: Turn) -> bool:
    return turn.since - SPAN_SECONDS <= speech.start and turn.start < speech.end <= turn.until + SPAN_SECONDS
