"""One contender on one clip: prints the processor's milliseconds for a frame, and the share with a face found.

The peers have environments of their own, so this file stands alone.
Usage: python contender.py NAME CLIP [BACKEND], with the ONNX file as the BACKEND of OpenCV's YuNet.
"""

import itertools
import sys
import time
from collections.abc import Callable
from typing import Any

import cv2

WARM_UP_FRAMES = 5
FRAME_STEPS = {"yunet": 5, "yunet-320": 5}
"""These are slow, and carry nothing from one frame to the next, so only every so many frames are read and timed.

`fer` is slow too, but is the yardstick, and costs a little more for each frame when it reads fewer.
"""


def _reader(name: str, backend: str) -> Callable[[Any], object]:
    """Takes a BGR frame, and gives something true if it found a face."""
    if name == "fer":
        from fer.fer import FER

        return FER().detect_emotions
    if name == "mediapipe":
        import mediapipe

        mesh = mediapipe.solutions.face_mesh.FaceMesh()
        return lambda frame: mesh.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).multi_face_landmarks
    scale = 0.5 if name.endswith("-320") else 1.0
    if name.startswith("opencv-yunet"):
        detector = cv2.FaceDetectorYN.create(backend, "", (320, 240), score_threshold=0.5)

        def detect(frame: Any) -> bool:
            picture = cv2.resize(frame, None, fx=scale, fy=scale) if scale < 1 else frame
            if tuple(detector.getInputSize()) != picture.shape[1::-1]:
                detector.setInputSize(picture.shape[1::-1])
            return detector.detect(picture)[1] is not None

        return detect
    if name.startswith("yunet"):
        import yuface

        return lambda frame: len(yuface.detect(cv2.resize(frame, None, fx=scale, fy=scale))[0])
    if name == "decoding":
        return lambda frame: False
    import edge_emotion

    rates = {"follow_hz": 60, "expression_hz": 60, "detect_hz": 60 if name == "every-frame" else 4}
    recognizer, clock = edge_emotion.Recognizer(backend=backend, **rates), itertools.count()  # type: ignore[arg-type]
    present: list[Any] = []

    def read(frame: Any) -> object:
        recognizer.push_frame(frame, next(clock) / 30)
        for event in recognizer.poll():
            present[:] = getattr(event, "people", present)
        return present

    return read


def _frame_by_frame(name: str, clip: str, backend: str) -> tuple[float, float]:
    read, video = _reader(name, backend), cv2.VideoCapture(clip, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    for _ in range(WARM_UP_FRAMES):
        read(video.read()[1])
    spent = 0.0
    found = []
    for index in itertools.count():
        began = time.process_time()
        if (frame := video.read()[1]) is None:
            break
        if index % FRAME_STEPS.get(name, 1) == 0:
            found.append(bool(read(frame)))
            spent += time.process_time() - began
    return spent / len(found), sum(found) / len(found)


def _whole_product(clip: str, backend: str) -> tuple[float, float]:
    import edge_emotion

    with edge_emotion.stream(input=clip, backend=backend) as events:
        began = time.process_time()
        readings = [event for event in events if event.type == "reading"]
        spent = time.process_time() - began
    return spent / (3 * len(readings)), sum(any(each.box for each in r.people) for r in readings) / len(readings)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    name, clip, backend = (*sys.argv[1:], "auto")[:3]
    seconds, found = _whole_product(clip, backend) if name == "default" else _frame_by_frame(name, clip, backend)
    print(1000 * seconds, found)
