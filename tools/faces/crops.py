"""Training examples for the key-point model: crops of faces and of other things, with their targets."""

from dataclasses import dataclass, field, fields, replace

import numpy as np
import torch

from edge_emotion.perception.face.preprocess import (
    LANDMARKS_MARGIN,
    LANDMARKS_SIDE,
    MOUTH_SCALE,
    POSE_DEGREES,
    Region,
    crop,
    dim_backlight,
    standardize,
)
from tools.common.pictures import backlight, degrade, draw_medical_mask, in_crop, jitter, occlude
from tools.faces.negatives import Place, clear_of_faces, random_region
from tools.faces.scenes import ANIMALS, CROPS, GENKI, PORTRAITS, SCENES, Scene, sampling_shares

SHARES = {SCENES: 0.62, PORTRAITS: 0.1, CROPS: 0.28, GENKI: 0.2}
FACE_SHARE = 0.7
MASKED_SHARE = 0.85
"""About this share of the faces in the scenes of medical masks do wear one."""
PROFILE_DEGREES = 40


@dataclass(frozen=True)
class HardCases:
    """How often the hard kinds of example are drawn. The default is no more often than the data holds them."""

    profile_weight: float = 1.0
    real_mask_weight: float = 1.0
    drawn_mask_share: float = 0.0
    backlit_share: float = 0.0
    animal_share: float = 0.0
    """Of the crops that hold no face."""


@dataclass
class Targets:
    """What the model should say of one crop. A `trust` is the weight of the value before it, and 0 if it is unknown."""

    face: float = 0.0
    points: np.ndarray = field(default_factory=lambda: np.zeros(10))
    points_trust: float = 0.0
    mouth: float = 0.0
    mouth_trust: float = 0.0
    pose: tuple[float, float] = (0.0, 0.0)
    pose_trust: tuple[float, float] = (0.0, 0.0)
    covered: float = 0.0
    """The probability that the face wears a mask."""
    covered_trust: float = 0.0


class Crops:
    """Draws batches of augmented crops from scenes and from hard negatives in them."""

    def __init__(self, scenes: list[Scene], negatives: list[Place], hard: HardCases) -> None:
        self._scenes = scenes
        self._hard = hard
        self._animals = [place for place in negatives if scenes[place[0]].manifest == ANIMALS]
        self._negatives = [place for place in negatives if scenes[place[0]].manifest != ANIMALS]
        self._backgrounds = [scene for scene in scenes if scene.manifest in (SCENES, ANIMALS)]
        self._faces = [
            (scene, index)
            for scene in scenes
            for index, face in enumerate(scene.faces)
            if not face.ignore and face.points is not None and face.region.side >= 20
        ]
        chances = sampling_shares([scene.manifest for scene, _ in self._faces], SHARES)
        chances[[scene.masks for scene, _ in self._faces]] *= hard.real_mask_weight
        yaws = np.array([scene.faces[index].yaw for scene, index in self._faces])
        chances[np.abs(yaws) > PROFILE_DEGREES] *= hard.profile_weight
        self._chances = chances / chances.sum()

    def _lit(self, grey: np.ndarray, subject: Region, random: np.random.Generator) -> np.ndarray:
        if random.random() < self._hard.backlit_share:
            # With the full degradation on top, often nothing would be left of the face.
            return degrade(backlight(grey, subject, random), random, strength=0.3)
        return degrade(grey, random)

    def _face(self, chosen: int, random: np.random.Generator) -> tuple[np.ndarray, Targets]:
        scene, index = self._faces[chosen]
        scene = replace(scene, faces=[scene.faces[index]])
        if random.random() < 0.5:
            scene = scene.mirrored()
        (face,) = scene.faces
        assert face.points is not None and face.yaw is not None
        spread = random.choice([0.4, 1.0, 1.6])
        view = jitter(face.region, random, 0.08 * spread, 0.11 * spread, 0.15 * spread).scaled(LANDMARKS_MARGIN)
        points = view.from_picture(face.points)
        # YuNet's points, all we have for profiles and small faces, are rougher than the mesh's.
        meshed = face.mouth is not None
        targets = Targets(
            face=1.0,
            points=points.ravel(),
            points_trust=1.0 if meshed else 0.4,
            mouth=(face.mouth or 0) * MOUTH_SCALE,
            mouth_trust=float(meshed),
            pose=(face.yaw / POSE_DEGREES, (face.pitch or 0) / POSE_DEGREES),
            pose_trust=(1.0 if meshed else 0.5, float(face.pitch is not None)),
            covered=MASKED_SHARE if scene.masks else 0.0,
            covered_trust=1.0,
        )

        grey = crop(scene.grey, view, LANDMARKS_SIDE)
        region = in_crop(face.region, view, LANDMARKS_SIDE)
        if not scene.masks and random.random() < self._hard.drawn_mask_share:
            grey = draw_medical_mask(grey, region, (points + 0.5) * LANDMARKS_SIDE, random)
            targets.covered = 1.0
            targets.mouth_trust = 0.0
        grey = self._lit(grey, region, random)
        if random.random() < 0.15:
            occlude(grey, random, 0.4)
            targets.covered_trust = 0.0
        return grey, targets

    def _place_without_face(self, random: np.random.Generator) -> tuple[Scene, Region]:
        while True:
            mined = self._animals if random.random() < self._hard.animal_share else self._negatives
            if mined and (mined is self._animals or random.random() < 0.7):
                index, region = mined[random.integers(len(mined))]
                scene = self._scenes[index]
                region = jitter(region, random, 0.08, 0.15, 0.25)
            else:
                scene = self._backgrounds[random.integers(len(self._backgrounds))]
                region = random_region(scene, random)
            if clear_of_faces(scene, region):
                return scene, region

    def _other(self, random: np.random.Generator) -> tuple[np.ndarray, Targets]:
        scene, region = self._place_without_face(random)
        view = region.scaled(LANDMARKS_MARGIN)
        grey = crop(scene.grey, view, LANDMARKS_SIDE)
        grey = self._lit(grey, in_crop(region, view, LANDMARKS_SIDE), random)
        if random.random() < 0.15:
            occlude(grey, random, 0.9)
        if random.random() < 0.5:
            grey = np.fliplr(grey).copy()
        return grey, Targets()

    def batch(self, random: np.random.Generator, size: int) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
        """The model's inputs, and each field of `Targets` with a row for each crop."""
        chosen = random.choice(len(self._faces), round(FACE_SHARE * size), p=self._chances)
        pairs = [self._face(index, random) for index in chosen]
        pairs += [self._other(random) for _ in range(size - len(pairs))]
        inputs = np.stack([standardize(dim_backlight(grey)) for grey, _ in pairs])
        columns = {}
        for name in (each.name for each in fields(Targets)):
            values = np.array([getattr(targets, name) for _, targets in pairs], np.float32)
            columns[name] = torch.from_numpy(values.reshape(size, -1))
        return torch.from_numpy(inputs), columns
