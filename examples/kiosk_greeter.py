"""Greet whoever comes up to a kiosk, and answer what they show. Passers-by are left alone.

python examples/kiosk_greeter.py           # the default camera and microphone
python examples/kiosk_greeter.py --demo    # no device
"""

import sys
from contextlib import suppress

import edge_emotion
from edge_emotion import Change, Engagement, Gesture, Mood, Reading, Status

# An expression is not a feeling, so each line offers something and claims nothing.
ANSWERS = {
    "happy": "Glad to see a smile. Shall I show you what is new?",
    "surprise": "Not what you expected? Touch the arrow to go back.",
    "nod": "I take that as a yes.",
    "shake": "I take that as a no.",
}


class Greeter:
    """Talks with one visitor at a time: the nearest of those who are engaged."""

    def __init__(self) -> None:
        self.visitor: str | None = None

    def choose_visitor(self, reading: Reading) -> None:
        widths = {person.id: person.box[2] for person in reading.people if person.box and person.engaged}
        if self.visitor is None and widths:
            self.visitor = max(widths, key=lambda id: widths[id])
            print("Hello! This kiosk reads your expression, and keeps no picture or sound.")

    def answer(self, id: str, shown: str) -> None:
        if id == self.visitor and shown in ANSWERS:
            print(ANSWERS[shown])

    def say_goodbye(self, engagement: Engagement) -> None:
        if engagement.state == "disengaged" and engagement.id == self.visitor:
            self.visitor = None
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
events.on(Change, lambda change: greeter.answer(change.id, change.label))
events.on(Gesture, lambda gesture: greeter.answer(gesture.id, gesture.name))
events.on(Mood, offer_help)
events.on(Engagement, greeter.say_goodbye)
events.on(Status, warn)
with suppress(KeyboardInterrupt):
    events.run()
