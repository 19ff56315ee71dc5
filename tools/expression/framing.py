"""Faces cut from photos and videos by the product's own detector, so that they are framed as a camera's are."""

import numpy as np

from edge_emotion.capture.files.media_file import MediaFile
from edge_emotion.capture.packets import Frame
from edge_emotion.perception import specs
from edge_emotion.perception.face.detector import detect
from edge_emotion.perception.face.landmarks import locate
from edge_emotion.perception.face.preprocess import EXPRESSION_SIDE, Region, crop
from edge_emotion.runtime.bundle import Bundle
from tools.common.workspace import Workspace

WITH_MARGIN = 64
"""The side of a crop with room around the face, for augmentation."""
MIN_SIDE = 32


def _largest_faces(bundle: Bundle, path: str) -> list[np.ndarray]:
    """The largest face of each frame that has one."""
    landmarks = bundle.model(specs.LANDMARKS)
    crops = []
    last: Region | None = None
    with MediaFile(path, sound=False) as file:
        for grey in (packet.grey() for packet in file if isinstance(packet, Frame)):
            candidates = [last] if last else [region for region, _ in detect(bundle.model(specs.DETECTOR), grey)]
            faces = [locate(landmarks, grey, region) for region in candidates]
            sure = [face.region for face in faces if face.presence > 0.9 and face.region.side >= MIN_SIDE]
            last = max(sure, key=lambda region: region.side, default=None)
            if last:
                crops.append(crop(grey, last.scaled(WITH_MARGIN / EXPRESSION_SIDE), WITH_MARGIN))
    return crops


def framed_faces(space: Workspace, name: str, paths: list[str]) -> list[list[np.ndarray]]:
    """For each file, its crops. They are cached under `name`."""

    def cut() -> list[list[np.ndarray]]:
        bundle = Bundle(backend="onnxruntime")
        return [_largest_faces(bundle, path) for path in paths]

    return space.cached(f"expression-{name}.crops", cut)
