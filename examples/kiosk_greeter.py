"""Greet whoever turns to face a kiosk, and answer what they show. Passers-by are left alone.

python examples/kiosk_greeter.py           # the default camera and microphone
python examples/kiosk_greeter.py --demo    # no device
"""

import sys
from contextlib import suppress

import edge_emotion
from edge_emotion import Attention, Change, Gesture, Leave, Mood, Reading, Status

# An expression is not a feeling, so each line offers something and claims nothing.
ANSWERS = {
    "happy": "Glad to see a smile. Shall I show you what is new?",
    "surprise": "Not what you expected? Touch the arrow to go back.",
    "nod": "I take that as a yes.",
    "shake": "I take that as a no.",
}


class Greeter:
    """Talks with one visitor at a time: the nearest of those who face the kiosk."""

    def __init__(self) -> None:
        self.visitor: str | None = None
        self.attentive = False
        self.greeted: set[str] = set()

    def choose_visitor(self, reading: Reading) -> None:
        widths = {person.id: person.box[2] for person in reading.people if person.box and person.facing}
        if self.attentive or not widths:
            return
        self.visitor = max(widths, key=lambda id: widths[id])
        self.attentive = True
        if self.visitor not in self.greeted:
            self.greeted.add(self.visitor)
            print("Hello! This kiosk reads your expression, and keeps no picture or sound.")

    def follow_attention(self, attention: Attention) -> None:
        if attention.id == self.visitor:
            self.attentive = attention.facing

    def answer(self, id: str, shown: str) -> None:
        if id == self.visitor and shown in ANSWERS:
            print(ANSWERS[shown])

    def say_goodbye(self, leave: Leave) -> None:
        self.greeted.discard(leave.id)
        if leave.id == self.visitor:
            self.visitor = None
            self.attentive = False
            print("Goodbye.")


def offer_help(mood: Mood) -> None:
    """Whoever it is: someone who is upset may look away, or be heard and not seen."""
    if mood.state == "upset":
        print("If I am not helping, touch the bell and a person will come.")


def warn(status: Status) -> None:
    if status.state != "ok":
        print(status.message, file=sys.stderr)


try:
    events = edge_emotion.stream(demo="--demo" in sys.argv)
except edge_emotion.EdgeEmotionError as error:
    sys.exit(str(error))

greeter = Greeter()
events.on(Reading, greeter.choose_visitor)
events.on(Attention, greeter.follow_attention)
events.on(Change, lambda change: greeter.answer(change.id, change.label))
events.on(Gesture, lambda gesture: greeter.answer(gesture.id, gesture.name))
events.on(Mood, offer_help)
events.on(Leave, greeter.say_goodbye)
events.on(Status, warn)
with suppress(KeyboardInterrupt):
    events.run()
