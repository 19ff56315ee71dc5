"""Lines as a subscription to the daemon gives them."""

from edge_emotion import LABELS, Channel, Person, Reading, Status


def link(privacy="local", paused=False):
    return {**told("daemon", "ok"), "privacy": privacy, "paused": paused, "version": "0.1.0", "started": 1.7e9}


def told(source, state, dropped=None):
    return Status(1.0, source, state, "", dropped).to_dict()


def person(name, label="happy", box=(0.1, 0.2, 0.3, 0.4), speaking=False, **more):
    scores = {each: float(each == label) for each in LABELS}
    channel, reason, confidence = Channel(label, scores, 1.0), None if label else "uncertain", label and 1.0
    face, voice = channel if box else None, channel if speaking else None
    return Person(name, label, reason, confidence, scores, 0.5, 0.25, box, speaking, False, face, voice, **more)


def reading(*people):
    return Reading(1.0, 12.0, people, 30.0, -40.0, 3).to_dict()
