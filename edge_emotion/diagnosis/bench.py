"""Time the pipeline on synthetic scenes. Each case has a process of its own, so that its memory is its own."""

import json
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from edge_emotion.diagnosis import sample
from edge_emotion.errors import EdgeEmotionError, ModelError
from edge_emotion.events import SCHEMA, Reading
from edge_emotion.pipeline.pipeline import Pipeline
from edge_emotion.runtime.stopwatch import Stopwatch
from edge_emotion.settings import Settings

SIZES = {"480p": (480, 640), "1080p": (1080, 1920)}
WARM_UP_FRAMES = 15
NO_SPEECH = "PyAV is not installed, so the scenes have no speech, and cost a little less."


def bench_case(settings: Settings, size: str, faces: int, seconds: float) -> dict[str, Any]:
    case = json.dumps([asdict(settings), size, faces, seconds])
    child = subprocess.run([sys.executable, "-m", __name__], input=case, capture_output=True, text=True)
    if child.returncode:
        raise ModelError(child.stderr.strip().rpartition("\n")[2] or f"The {settings.backend} back end crashed.")
    return json.loads(child.stdout)


def _measure(settings: Settings, size: str, faces: int, seconds: float) -> dict[str, Any]:
    """Frames come at 30 a second of source time, with speech if there is a face. Only the pipeline is timed."""
    portraits = sample.portraits(0, sample.TALKING_FRAMES, (120, 135))
    silence = np.zeros(sample.TALKING_FRAMES * sample.SAMPLE_RATE // sample.FRAME_RATE, np.float32)
    speech = sample.speech() if faces and sample.has_pyav() else silence
    canvas = np.full((*SIZES[size], 3), 150, np.uint8)
    blocks = np.array_split(speech, len(portraits))
    stopwatch = Stopwatch()
    found = 0
    spent = 0.0
    heard = 0
    pipeline = Pipeline(settings, timed=stopwatch)
    frames = max(round(seconds * sample.FRAME_RATE), 1)
    for index in range(-WARM_UP_FRAMES, frames):
        if index == 0:
            stopwatch.seconds.clear()
            spent = 0.0
        sample.stage(canvas, portraits[index % len(portraits)], faces)
        began = time.process_time()
        block = blocks[index % len(blocks)]
        with stopwatch("frame"):
            events = pipeline.push_audio(block, sample.SAMPLE_RATE, heard / sample.SAMPLE_RATE)
            events += pipeline.push_frame(canvas, (index + WARM_UP_FRAMES) / sample.FRAME_RATE)
        spent = spent + time.process_time() - began
        heard = heard + len(block)
        for reading in (event for event in events if isinstance(event, Reading)):
            found = sum(person.box is not None for person in reading.people)
    stages = {
        stage: {
            "runs": len(times),
            "median_ms": round(1000 * float(np.median(times)), 3),
            "p99_ms": round(1000 * float(np.percentile(times, 99)), 3),
        }
        for stage, times in stopwatch.seconds.items()
    }
    return {
        "schema": SCHEMA,
        "type": "bench",
        "backend": pipeline.backend.name,
        "profile": settings.profile,
        "size": size,
        "faces": faces,
        "faces_found": found,
        "stages": stages,
        "cpu_share": round(spent * sample.FRAME_RATE / frames, 4),
        "memory_mb": _peak_megabytes(),
    }


def _peak_megabytes() -> float | None:
    """The process's peak memory. getrusage would not do, as it starts a child at its parent's peak."""
    status = Path("/proc/self/status")
    return round(int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6, 1) if status.exists() else None


if __name__ == "__main__":
    given, *case = json.load(sys.stdin)
    try:
        print(json.dumps(_measure(Settings(**given), *case)))
    except EdgeEmotionError as error:
        sys.exit(str(error))
