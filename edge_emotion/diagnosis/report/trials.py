"""Try everything for a report. Each trial has a process of its own, so that the page is written whatever crashes."""

from collections.abc import Iterator
from dataclasses import replace

from edge_emotion.capture.camera.finder import list_cameras
from edge_emotion.diagnosis.bench import NO_SPEECH, bench_case
from edge_emotion.diagnosis.checks import check_in_child
from edge_emotion.diagnosis.sample import has_pyav
from edge_emotion.errors import ModelError
from edge_emotion.events import Check
from edge_emotion.settings import BACKENDS, Settings

SCENES = {"One talking face at 480p": ("480p", 1), "Four at 1080p": ("1080p", 4)}
SCENE_SECONDS = 3.0


def try_everything(settings: Settings) -> Iterator[Check]:
    yield from check_in_child("lock-down", settings)
    absent = set()
    for check in check_in_child("models", settings):
        if check.ok is None:
            absent.add(check.name)
        yield check
    yield from check_in_child("devices", settings)
    yield from _try_ribbon_cameras(settings)
    for backend in BACKENDS[1:]:
        if settings.backend in ("auto", backend) and backend not in absent:
            yield _try_speed(Settings(backend=backend, threads=settings.threads, models=settings.models))


def _try_ribbon_cameras(settings: Settings) -> Iterator[Check]:
    """Where no camera was named, a ribbon camera is also tried in the way that it needs."""
    stacks = {camera["needs"] for camera in list_cameras()} - {None} if settings.camera is True else set()
    for stack in sorted(stacks):
        for check in check_in_child("devices", replace(settings, camera=stack, mic=False)):
            if check.name in ("camera", "rotation", "devices"):
                yield replace(check, name=f"{check.name} ({stack})")


def _try_speed(settings: Settings) -> Check:
    """It fails if the board cannot keep up with the first scene."""
    name = f"{settings.backend} speed"
    try:
        cases = {scene: bench_case(settings, size, faces, SCENE_SECONDS) for scene, (size, faces) in SCENES.items()}
    except ModelError as error:
        return Check(name, False, str(error))
    sentences = [
        f"{scene}: {case['cpu_share']:.1%} of a core, 99% of frames within"
        f" {case['stages']['frame']['p99_ms']:.1f} ms, {case['memory_mb'] or 0:.0f} MB."
        for scene, case in cases.items()
    ]
    keeps_up = next(iter(cases.values()))["cpu_share"] < 1
    if not has_pyav():
        sentences.append(NO_SPEECH)
    if not keeps_up:
        sentences.append("That is too slow. Use --profile eco, or another back end.")
    return Check(name, keeps_up, " ".join(sentences))
