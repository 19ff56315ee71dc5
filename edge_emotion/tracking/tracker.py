"""Turns sightings and speech into people, and into the events of each: entering, changing, gesturing, leaving."""

import math
from collections import deque

from edge_emotion.errors import InputError
from edge_emotion.events import Change, Engagement, Enter, Event, Leave, Person
from edge_emotion.evidence import Box, Sighting
from edge_emotion.settings import Settings
from edge_emotion.settings.fields import UnsetLimit
from edge_emotion.tracking.identity import distance, match
from edge_emotion.tracking.learned_fusion import FusionModel
from edge_emotion.tracking.mood import MoodDetector
from edge_emotion.tracking.seats import Seats
from edge_emotion.tracking.track import Track

ENTER_SECONDS = 0.15
"""A face must last this long to count, unless it was in the very first frame."""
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
    """Gives each face to a person, and reports what each person does. `SpeakerTracker` gives them the voices."""

    def __init__(self, settings: Settings, fusion_model: FusionModel | None = None) -> None:
        self._settings = settings
        self._fusion_model = fusion_model
        self.tracks: list[Track] = []
        self._gone: list[Track] = []
        self.entered = 0
        self._seats = Seats(settings.people) if settings.people else None
        self._first_look: float | None = None
        self.looked = 0.0
        self.listened = 0.0
        """When a frame was last looked at, and when the sound was last read."""
        self._frame_gap = FIRST_FRAME_GAP
        """The time between the last two frames that were looked at."""
        self._scenery_places: deque[Box] = deque(maxlen=MAX_SCENERY_PLACES)
        """Where scenery was when it was lost from sight, as when someone stood in front of it."""
        self._unseen_mood = MoodDetector()
        """Shared by unseen speakers, because a voice alone gets a new id after each pause."""

    def see(self, time: float, sightings: list[Sighting]) -> list[Track | None]:
        """Take every face of one frame. Returns whom each was given to, or None if there was no room for it."""
        self._first_look = time if self._first_look is None else self._first_look
        faces = self.faces()
        motions = [track.motion for track in faces if track.motion]
        matches = match(motions, time, [each.box for each in sightings], self.looked, self._settings.leave_seconds)
        self._frame_gap = time - self.looked if time > self._first_look else self._frame_gap
        self.looked = time
        for index, known in matches.items():
            faces[known].see(time, sightings[index])
        for index, sighting in enumerate(sightings):
            if index not in matches and (track := self._admit(time)):
                track.see(time, sighting)
                track.rigidity.scenery = any(
                    distance(box, sighting.box) < SCENERY_REACH for box in self._scenery_places
                )
                track.was_there_at_start = self.just_started(time)
        owners = {id(track.sighting): track for track in self.tracks}
        return [owners.get(id(sighting)) for sighting in sightings]

    def cut(self) -> None:
        """The recording has cut to another shot, so every face that follows is a new person's."""
        for track in self.faces():
            self._remove(track)
        self._scenery_places.clear()

    @property
    def has_looked(self) -> bool:
        return self._first_look is not None

    def just_started(self, time: float) -> bool:
        """A clip may fade in, and a camera must set its exposure, so the first pictures can hide a face."""
        return self._first_look is not None and time - self._first_look < STARTING_SECONDS

    def face_at_device(self, time: float) -> Track | None:
        """The one face that is in view, or of several the one that faces the device."""
        faces = [track for track in self.faces() if time - track.last <= self._settings.leave_seconds]
        faces = [track for track in faces if not track.rigidity.scenery]
        in_view = [track for track in faces if track.last == self.looked] or faces
        likeliest = [track for track in in_view if track.attention.facing] or in_view
        return likeliest[0] if len(likeliest) == 1 else None

    def faces(self) -> list[Track]:
        return [track for track in self.tracks if track.motion]

    @property
    def has_room(self) -> bool:
        """Whether one more person can be followed."""
        return len(self.tracks) < min(self._settings.max_people, self._settings.people or math.inf)

    def unseen_speaker(self, time: float) -> Track | None:
        """Whoever was last heard and is not in view, or else a new person with no box, if there is room."""
        unseen = [track for track in self.tracks if not track.motion]
        return max(unseen, key=lambda track: track.last) if unseen else self.admit_voice(time)

    def admit_voice(self, time: float, stays: bool = False) -> Track | None:
        """A new person with no box, if there is room. One who `stays` keeps their id through any silence."""
        if not self.has_room:
            return None
        if any(not track.motion for track in self.tracks):  # This is another voice, so it has a mood of its own.
            self._unseen_mood = MoodDetector()
        track = Track(time, self._settings, self._fusion_model)
        track.stays = stays or self._seats is not None
        track.mood = self._unseen_mood
        track.mood.upset = False  # No event has said so of the new id.
        self.tracks.append(track)
        return track

    def named(self, id: str) -> Track:
        for track in self.tracks:
            if track.id == id:
                return track
        raise InputError(f"Nobody has the id {id!r:.40}. Give that of someone in the latest reading, or none.")

    def update(self, time: float) -> tuple[list[Event], tuple[Person, ...]]:
        """What happened since the last update, and everyone as they are now."""
        for track in list(self.tracks):
            flicker = track.id is None and self.looked - track.last > 2 * ENTER_SECONDS and track.motion
            if flicker or (time - track.last > self._leave_seconds(track) and not track.lingers(time)):
                self._remove(track)
        newcomers = [track for track in list(self.tracks) if track.id is None and self._give_id(track)]
        events: list[Event] = self._leaves(time)
        # A slow camera's evidence waits for its next frame. Once that is overdue, the evidence ages.
        face_time = max(self.looked, time - 2 * min(self._frame_gap, BLIND_SECONDS))
        people = []
        for track in self.tracks:
            if track.id is None:
                continue
            entering = track in newcomers
            if self._seats and track.motion:
                self._seats.note(track.id, track.motion.box)
            person = track.describe(time, face_time, self.listened, track.speaking)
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
        self._unseen_mood = MoodDetector()
        for track in list(self.tracks):
            self._remove(track)
        return self._leaves(time)

    def _give_id(self, track: Track) -> bool:
        """Let a new track enter, unless it is too soon to be sure of its face, or there is no seat for it."""
        if track.motion and track.first != self._first_look and track.last - track.first < ENTER_SECONDS:
            return False
        if self._seats is None:
            self.entered += 1
            track.id = f"p{self.entered}"
            return True
        # A face that has come may take the seat of one that is hidden, or of a voice.
        holders = [each for each in self.faces() if each.last == self.looked] if track.motion else self.tracks
        seat = self._seats.choose(track.motion.box if track.motion else None, [each.id for each in holders])
        if seat is None:
            return False
        for earlier in [each for each in self.tracks if each.id == seat]:
            self._remove(earlier)
        track.id = seat
        return True

    def _leave_seconds(self, track: Track) -> float:
        seconds = self._settings.leave_seconds
        hidden = track.motion and track.motion.standing and self.looked - track.last > seconds / 2
        return HIDDEN_SECONDS if hidden and isinstance(seconds, UnsetLimit) else seconds

    def _admit(self, time: float) -> Track | None:
        """A new track. If the table is full, whoever has been out of sight the longest makes room."""
        if len(self.tracks) >= self._settings.max_people:
            oldest = min(self.tracks, key=lambda track: (track.motion is not None, track.last))
            if oldest.motion and oldest.last >= time:
                return None
            self._remove(oldest)
        self.tracks.append(Track(time, self._settings, self._fusion_model))
        return self.tracks[-1]

    def _remove(self, track: Track) -> None:
        self.tracks.remove(track)
        if track.id:
            self._gone.append(track)
        if track.motion and track.rigidity.scenery:
            self._scenery_places.append(track.motion.box)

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
        return self._first_look is not None and time - self.looked < BLIND_SECONDS
