"""A robot that owns its camera, turns its head to whoever is engaged, and answers their expression and gestures.

python examples/robot.py 0            # a camera's index
python examples/robot.py clip.mp4     # or a recording
"""

import sys
import time
from contextlib import suppress

import cv2

import edge_emotion
from edge_emotion import Gesture, Reading

FIELD_OF_VIEW_DEGREES = 60
GESTURES = {"nod": "go ahead", "shake": "stop"}


def choose_posture(reading: Reading) -> str:
    """Look at the nearest of those who are engaged with the robot."""
    faces = [(person.box, person.label) for person in reading.people if person.box and person.engaged]
    if not faces:
        return "look around"
    (x, _, width, _), label = max(faces, key=lambda face: face[0][2])
    degrees = 10 * round((x + width / 2 - 0.5) * FIELD_OF_VIEW_DEGREES / 10)
    return f"turn the head to {degrees:+} degrees, and {'wave' if label == 'happy' else 'wait'}"


source = sys.argv[1] if sys.argv[1:] else "0"
camera = cv2.VideoCapture(int(source)) if source.isdecimal() else cv2.VideoCapture(source)
if not camera.isOpened():
    sys.exit(f"{source} cannot be opened. Give a camera's index or a video file.")

posture = None
with edge_emotion.Recognizer() as recognizer, suppress(KeyboardInterrupt):
    while (frame := camera.read()[1]) is not None:
        # The frame is still yours, to steer by. The recognizer keeps nothing of it.
        now = time.monotonic() if source.isdecimal() else camera.get(cv2.CAP_PROP_POS_MSEC) / 1000
        recognizer.push_frame(frame, time=now)
        for event in recognizer.poll():
            if isinstance(event, Gesture):
                print(f"{event.time:5.1f} s: {GESTURES[event.name]}")
            elif isinstance(event, Reading) and (wanted := choose_posture(event)) != posture:
                posture = wanted
                print(f"{event.time:5.1f} s: {posture}")
camera.release()
