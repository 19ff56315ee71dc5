"""Hard negatives for the key-point model: places that hold no face, but look like one to a model."""

import numpy as np
import torch
from torch import nn

from edge_emotion.perception.face.detector import decode_candidates
from edge_emotion.perception.face.landmarks import locate
from edge_emotion.perception.face.preprocess import Region, pyramid
from edge_emotion.runtime.bundle import Model
from tools.faces.scenes import ANIMALS, SCENES, Scene

Place = tuple[int, Region]
"""The index of a scene, and a region in it."""
MAX_PER_SCENE = 8


def clear_of_faces(scene: Scene, region: Region) -> bool:
    def apart(face: Region) -> bool:
        distance = np.hypot(face.x - region.x, face.y - region.y)
        return bool(distance > 0.7 * max(face.side, region.side) or not 0.35 < face.side / region.side < 2.5)

    return all(apart(face.region) for face in scene.faces)


def random_region(scene: Scene, random: np.random.Generator) -> Region:
    y, x = random.random(2) * scene.grey.shape
    return Region(x, y, np.exp(random.uniform(2.8, 5)), random.normal(0, 0.3))


@torch.no_grad()
def false_alarms(detector: nn.Module, scenes: list[Scene]) -> list[Place]:
    """What the detector nearly takes for a face."""
    alarms = []
    for index, scene in enumerate(scenes):
        if scene.manifest in (SCENES, ANIMALS):
            canvas, placements = pyramid(scene.grey)
            score, shape = (output.numpy() for output in detector(torch.from_numpy(canvas[None])))
            found = decode_candidates(score, shape, placements, scene.grey.shape, threshold=0.06)
            alarms += [(index, region) for region, _ in found if clear_of_faces(scene, region)][:MAX_PER_SCENE]
    return alarms


@torch.no_grad()
def false_fits(landmarks: nn.Module, scenes: list[Scene], random: np.random.Generator) -> list[Place]:
    """Where the key-point model settles in pictures of nobody, as it would after the face that it followed is gone."""
    model = Model(lambda batch: [output.numpy() for output in landmarks(torch.from_numpy(batch))], {})
    fits = []
    for index, scene in enumerate(scenes):
        if not scene.faces:
            tries = 80 if scene.manifest == ANIMALS else 20
            found = [locate(model, scene.grey, random_region(scene, random)) for _ in range(tries)]
            found.sort(key=lambda each: -each.presence)
            fits += [(index, each.region) for each in found[:MAX_PER_SCENE] if each.presence > 0.1]
    return fits
