"""When it is the device's turn to speak. All on the stream's time, with no I/O."""

import math
from collections import deque
from dataclasses import dataclass, replace

from edge_emotion.channels import NONVERBAL
from edge_emotion.events import Channel, Leave, Person, Reading
from edge_emotion.perception.words.reader import MAX_CHARACTERS
from edge_emotion.results import PipelineResult, WordsResult

MAX_WAIT_SECONDS = 20.0
"""Someone who never stops talking holds a reply back for no longer."""
FORGET_SECONDS = 30.0
CLEARLY_SEEN = 0.7
"""A resting face leans to sad, and plain talk to angry, so only a clear expression counts."""
MAX_UTTERANCES = 16


@dataclass(frozen=True, repr=False)
class DueTurn:
    """What someone said that is due a reply. `seen` is the label that their face or voice clearly showed."""

    text: str
    id: str | None
    seen: str | None
    person: Person | None


class TurnTaker:
    """Decides when to reply and to whom. Someone who goes on after a breath gets one reply to all that they said."""

    def __init__(self, pause_seconds: float = 0.0) -> None:
        """`pause_seconds` is how long to wait for more speech. Live, transcription already takes that long."""
        self._pause_seconds = pause_seconds
        self._unanswered: deque[WordsResult] = deque(maxlen=MAX_UTTERANCES)
        self._people: dict[str, Person] = {}
        self._urgent = False
        self._waiting_since = 0.0
        self._forget_at = math.inf
        self._partner: str | None = None
        """The face that the conversation is with."""
        self._voices: dict[str, Channel] = {}
        """The latest voice of each person who is present. By the time their words come, it may have faded."""

    def take(self, event: PipelineResult) -> None:
        if isinstance(event, Leave) and event.id == self._partner:
            self._forget_at = event.time
        elif isinstance(event, Reading):
            self._people = {person.id: person for person in event.people}
            self._voices = {
                person.id: voice for person in event.people if (voice := person.voice or self._voices.get(person.id))
            }

    def add_words(self, words: WordsResult, time: float, urgent: bool = False) -> bool:
        """Take what someone said, and say whether it will be answered.

        Talk that was not addressed to the device is answered only if it is near and `urgent`, as a cry for help is.
        """
        if not ((words.addressed and not self._is_bystander(words)) or (urgent and words.near)):
            return False
        if not self._unanswered:
            self._waiting_since = time
        self._unanswered.append(words)
        self._urgent |= urgent
        return True

    def _is_bystander(self, words: WordsResult) -> bool:
        """Whether a host gave these words to someone in view who looks away, while someone else is engaged."""
        speaker = self._people.get(words.speaker.id or "")
        if words.start != words.end or speaker is None or speaker.engaged or speaker.facing is not False:
            return False
        return any(person.engaged for person in self._people.values())

    @property
    def waiting(self) -> bool:
        return bool(self._unanswered)

    def stop_waiting(self) -> None:
        """The sound has ended, so what has been said is due at once."""
        self._urgent = self.waiting

    def pop_due_turn(self, time: float, more_to_come: bool = False) -> DueTurn | None:
        """What is to be answered now, if anything. `more_to_come` says that the person has gone on talking."""
        if not self._unanswered:
            return None
        more_to_come |= self._pause_seconds > 0 and time - self._unanswered[-1].end < self._pause_seconds
        if more_to_come and not self._urgent and time - self._waiting_since < MAX_WAIT_SECONDS:
            return None
        text = " ".join(each.text or "" for each in self._unanswered)[-MAX_CHARACTERS:]
        id = self._unanswered[-1].speaker.id
        person = self._people.get(id or "")
        self._unanswered.clear()
        self._urgent = False
        self._forget_at = time + FORGET_SECONDS
        self._partner = id if person and person.box else None
        if person is None:
            return DueTurn(text, id, None, None)
        return DueTurn(text, id, _clearly_shown(person), replace(person, voice=self._voices.get(person.id)))

    def expired(self, time: float) -> bool:
        """Whether the face has left, or all have been silent for long."""
        return time >= self._forget_at

    def end_conversation_if_over(self, time: float) -> bool:
        """True once for each conversation: when the face has left, another has spoken, or all have been silent."""
        speaker = self._people.get(self._unanswered[-1].speaker.id or "") if self._unanswered else None
        another = bool(self._partner and speaker and speaker.box and speaker.id != self._partner)
        if ended := another or self.expired(time):
            self._forget_at = math.inf
            self._partner = None
        return ended


def _clearly_shown(person: Person) -> str | None:
    for channel in (getattr(person, name) for name in NONVERBAL):
        if channel and channel.label and channel.label != "neutral" and channel.scores[channel.label] >= CLEARLY_SEEN:
            return channel.label
    return None
