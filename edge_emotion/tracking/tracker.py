"""Turns sightings and speech into people, and into the events of each: entering, changing, gesturing, leaving."""

from collections import Counter, deque

from edge_emotion.errors import InputError
from edge_emotion.events import Change, Engagement, Enter, Event, Leave, Person
from edge_emotion.evidence import Box, Sighting, Speech
from edge_emotion.settings import Settings
from edge_emotion.settings.fields import UnsetLimit
from edge_emotion.tracking.identity import match, same_place
from edge_emotion.tracking.learned_fusion import FusionModel
from edge_emotion.tracking.mood import MoodDetector
from edge_emotion.tracking.sounds import SAME_SOUND_SECONDS, SoundOnsets, who_smiles
from edge_emotion.tracking.speaker import choose_speaker
from edge_emotion.tracking.track import Track

ENTER_SECONDS = 0.15
"""A face must last this long to count, unless it was in the very first frame."""
DOUBT_SECONDS = 1.0
"""With faces in view, speech must fit none of them for this long before it goes to a person with no box."""
TURNS_SECONDS = 30.0
"""How long it is remembered who spoke when, for words that come late."""
NEAR_SECONDS = 3.0
"""A host's text belongs to the voice that was heard nearest to its time, within this."""
IN_VIEW_SECONDS = 1.0
"""A face that was lost no longer ago than this may have made a sound: people look down and cover up as they laugh."""
JUST_SPOKE_SECONDS = 1.5
"""A sound that no face shows goes to whoever spoke no longer ago than this."""
FIRST_FRAME_GAP = 0.5
"""The time until the next frame is taken to be this, until there have been two."""
STARTING_SECONDS = 0.9
"""For this long after the first picture, a voice with no face waits for one to be found."""
BLIND_SECONDS = 2.0
"""With no frame for this long, the camera is not working, and a voice alone counts as a visitor."""
HIDDEN_SECONDS = 3.8
"""Unless `leave_seconds` is set, a face that is hidden where it stands has 3 s to return, and time to be found."""
MAX_SCENERY_PLACES = 16
SCENERY_REACH = 0.2
"""A face that appears within this many face sizes of where scenery was is scenery, until it moves."""


class Tracker:
    """Gives each face, voice and utterance to a person, and reports what each person does."""

    def __init__(self, settings: Settings, fusion_model: FusionModel | None = None) -> None:
        self._settings = settings
        self._fusion_model = fusion_model
        self._tracks: list[Track] = []
        self._gone: list[Track] = []
        self.entered = 0
        self._first_look: float | None = None
        self._looked = self._listened = 0.0
        self._frame_gap = FIRST_FRAME_GAP
        """The time between the last two frames that were looked at."""
        self._speaker: Track | None = None
        self._speaking = False
        self._unclaimed: tuple[float, Speech] | None = None
        """Speech that fits no face so far, and since when."""
        self._claimed = False
        """Whether any of the current utterance has been given to someone."""
        self._turns: deque[tuple[float, Track]] = deque(maxlen=512)
        self._onsets = SoundOnsets()
        self._sound_maker: tuple[float, Track] | None = None
        """Who made the latest sound without words, and when it was last heard."""
        self._scenery_places: deque[Box] = deque(maxlen=MAX_SCENERY_PLACES)
        """Where scenery was when it was lost from sight, as when someone stood in front of it."""
        self._unseen_mood = MoodDetector()
        """Shared by unseen speakers, because a voice alone gets a new id after each pause."""

    def see(self, time: float, sightings: list[Sighting]) -> list[Track | None]:
        """Take every face of one frame. Returns whom each was given to, or None if there was no room for it."""
        self._first_look = time if self._first_look is None else self._first_look
        faces = self._faces()
        motions = [track.motion for track in faces if track.motion]
        matches = match(motions, time, [each.box for each in sightings], self._looked, self._settings.leave_seconds)
        self._frame_gap = time - self._looked if time > self._first_look else self._frame_gap
        self._looked = time
        for index, known in matches.items():
            faces[known].see(time, sightings[index])
        for index, sighting in enumerate(sightings):
            if index not in matches and (track := self._admit(time)):
                track.see(time, sighting)
                track.rigidity.scenery = any(
                    same_place(box, sighting.box, SCENERY_REACH) for box in self._scenery_places
                )
                track.was_there_at_start = self._just_started(time)
        owners = {id(track.sighting): track for track in self._tracks}
        return [owners.get(id(sighting)) for sighting in sightings]

    def hear(self, time: float, speech: Speech | None) -> Track | None:
        """Take a run of the voice channel; None says that nobody is speaking. Returns whom the voice was given to."""
        self._listened = time
        self._speaking = False
        if speech is None:
            speaker = None
            if self._unclaimed and not self._claimed:
                speaker = self._unseen_speaker(time)
                self._give(time, self._unclaimed[1], speaker)
            self._unclaimed = None
            self._claimed = False
            return speaker
        if speech.spoken:
            self._hear_speech(time, speech)
        maker = self._hear_sound(time, speech) if speech.sound or not speech.spoken else None
        if not speech.spoken:
            return maker
        return self._speaker if self._speaking else None

    def _hear_speech(self, time: float, speech: Speech) -> None:
        faces = self._faces()
        current = faces.index(self._speaker) if self._speaker and self._speaker in faces else None
        chosen = choose_speaker([track.mouth.agreement(speech) for track in faces], current, speech.seconds)
        since = self._unclaimed[0] if self._unclaimed else time
        was_unseen = self._speaker is not None and not self._speaker.motion
        if chosen is not None:
            self._give(time, speech, faces[chosen])
        elif self._nobody_in_view(time) or time - since >= DOUBT_SECONDS or was_unseen:
            self._give(time, speech, self._unseen_speaker(time))
        else:
            self._unclaimed = (since, speech)
        self._speaking = self._speaker is not None and self._unclaimed is None

    def _hear_sound(self, time: float, speech: Speech) -> Track | None:
        """Give a sound without words to one person, from its beginning to its end, and return that person."""
        heard, maker = self._sound_maker or (time, None)
        if maker is None or maker not in self._tracks or time - heard > SAME_SOUND_SECONDS:
            maker = self._speaker if self._speaking else self._choose_sound_maker(time, speech)
        if maker is None:
            return None
        self._sound_maker = (time, maker)
        if not speech.spoken:
            maker.hear(time, speech)
        if name := self._onsets.hear(time, speech):
            maker.add_sound(name)
        return maker

    def _choose_sound_maker(self, time: float, speech: Speech) -> Track | None:
        """Lips do not keep time with a laugh as they do with speech, so a smile and who spoke last count too."""
        faces = [track for track in self._faces() if self._looked - track.last <= IN_VIEW_SECONDS]
        chosen = who_smiles([track.happiness(self._looked) for track in faces]) if speech.sound == "laugh" else None
        if chosen is None:
            chosen = choose_speaker([track.mouth.agreement(speech) for track in faces], None, speech.seconds)
        if chosen is not None:
            return faces[chosen]
        if self._speaker and self._turns and time - self._turns[-1][0] <= JUST_SPOKE_SECONDS:
            return self._speaker
        if not faces and self._just_started(time):
            return None
        return faces[0] if len(faces) == 1 else self._unseen_speaker(time)

    def _just_started(self, time: float) -> bool:
        """A clip may fade in, and a camera must set its exposure, so the first pictures can hide a face."""
        return self._first_look is not None and time - self._first_look < STARTING_SECONDS

    def _nobody_in_view(self, time: float) -> bool:
        return not self._faces() and not self._just_started(time)

    def speaker_of(self, start: float, end: float, now: float) -> Track | None:
        """Who had the voice for most of an utterance."""
        turns = Counter(track for time, track in self._turns if start <= time <= end + 0.5)
        return self._still_there(turns.most_common(1)[0][0] if turns else None, now)

    def author_of(self, time: float, now: float) -> Track | None:
        """Who said a text that the host transcribed: the voice at that time, or else the one who faces the device."""
        near = [(abs(then - time), track) for then, track in self._turns if abs(then - time) <= NEAR_SECONDS]
        if near:
            return self._still_there(min(near, key=lambda pair: pair[0])[1], now)
        faces = [track for track in self._faces() if now - track.last <= self._settings.leave_seconds]
        faces = [track for track in faces if not track.rigidity.scenery]
        in_view = [track for track in faces if track.last == self._looked] or faces
        likeliest = [track for track in in_view if track.attention.facing] or in_view
        return likeliest[0] if len(likeliest) == 1 else self._unseen_speaker(now)

    def named(self, id: str) -> Track:
        for track in self._tracks:
            if track.id == id:
                return track
        raise InputError(f"Nobody has the id {id!r:.40}. Give that of someone in the latest reading, or none.")

    def update(self, time: float) -> tuple[list[Event], tuple[Person, ...]]:
        """What happened since the last update, and everyone as they are now."""
        while self._turns and time - self._turns[0][0] > TURNS_SECONDS:
            self._turns.popleft()
        for track in list(self._tracks):
            flicker = track.id is None and self._looked - track.last > 2 * ENTER_SECONDS and track.motion
            if flicker or (time - track.last > self._leave_seconds(track) and not track.lingers(time)):
                self._remove(track)
        events: list[Event] = self._leaves(time)
        # A slow camera's evidence waits for its next frame. Once that is overdue, the evidence ages.
        face_time = max(self._looked, time - 2 * min(self._frame_gap, BLIND_SECONDS))
        people = []
        for track in self._tracks:
            entering = track.id is None
            if entering:
                if track.motion and track.first != self._first_look and track.last - track.first < ENTER_SECONDS:
                    continue
                self.entered += 1
                track.id = f"p{self.entered}"
            person = track.describe(time, face_time, self._listened, self._speaking and track is self._speaker)
            if entering:
                events.append(Enter(time, person.id, person.label))
            elif person.label and person.label != track.announced:
                events.append(Change(time, person.id, person.label, track.announced))
            track.announced = person.label or track.announced
            if not person.scenery:
                track.visit.add(person, track.first, track.last, self._camera_works(time))
            events += track.behaviour(time, person)
            people.append(person)
        return events, tuple(people)

    def close(self, time: float) -> list[Event]:
        """The stream has ended or paused, so everyone leaves."""
        self._unclaimed = None
        self._claimed = False
        self._speaking = False
        self._turns.clear()
        self._onsets = SoundOnsets()
        self._sound_maker = None
        self._unseen_mood = MoodDetector()
        for track in list(self._tracks):
            self._remove(track)
        return self._leaves(time)

    def _leave_seconds(self, track: Track) -> float:
        seconds = self._settings.leave_seconds
        hidden = track.motion and track.motion.standing and self._looked - track.last > seconds / 2
        return HIDDEN_SECONDS if hidden and isinstance(seconds, UnsetLimit) else seconds

    def _faces(self) -> list[Track]:
        return [track for track in self._tracks if track.motion]

    def _give(self, time: float, speech: Speech, track: Track | None) -> None:
        self._speaker = track
        self._unclaimed = None
        self._claimed = True
        if track:
            track.hear(time, speech)
            self._turns.append((time, track))

    def _still_there(self, track: Track | None, now: float) -> Track | None:
        """The words of a face that has left stay that face's, and never go to another person."""
        return track if track and (track.motion or track in self._tracks) else self._unseen_speaker(now)

    def _unseen_speaker(self, time: float) -> Track | None:
        unseen = next((track for track in self._tracks if not track.motion), None)
        if unseen is None and len(self._tracks) < self._settings.max_people and (unseen := self._admit(time)):
            unseen.mood = self._unseen_mood
            unseen.mood.upset = False  # No event has said so of the new id.
        return unseen

    def _admit(self, time: float) -> Track | None:
        """A new track. If the table is full, whoever has been out of sight the longest makes room."""
        if len(self._tracks) >= self._settings.max_people:
            oldest = min(self._tracks, key=lambda track: (track.motion is not None, track.last))
            if oldest.motion and oldest.last >= time:
                return None
            self._remove(oldest)
        self._tracks.append(Track(time, self._settings, self._fusion_model))
        return self._tracks[-1]

    def _remove(self, track: Track) -> None:
        self._tracks.remove(track)
        if track.id:
            self._gone.append(track)
        if track.motion and track.rigidity.scenery:
            self._scenery_places.append(track.motion.box)
        if track is self._speaker:
            self._speaker = None

    def _leaves(self, time: float) -> list[Event]:
        gone = self._gone
        self._gone = []
        events: list[Event] = []
        for track in gone:
            assert track.id is not None
            if track.engagement.engaged:
                events.append(Engagement(time, track.id, "disengaged"))
            if not track.rigidity.scenery and (visit := track.visit.finish(time, track.id)):
                events.append(visit)
            events.append(Leave(time, track.id))
        return events

    def _camera_works(self, time: float) -> bool:
        return self._first_look is not None and time - self._looked < BLIND_SECONDS
