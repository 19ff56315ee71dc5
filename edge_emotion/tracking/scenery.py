"""Tells a rigid face, such as a poster's, from a person's: a person moves their head or their lips now and then."""

import math
from collections import deque

import numpy as np

from edge_emotion.evidence import Box, Sighting

BLOCK_SECONDS = 0.5
"""Measurements are averaged over this long, which takes out most of the key-point model's jitter."""
POSE_DEGREES = 3.0
MOUTH_GAP = 0.008
"""A block shows movement if it is this far from the face's usual pose or gap between the lips. A photograph in a
noisy, shaking picture stays within both."""
SWAY = 0.008
"""Even someone who sits still sways by more than this share of their face's size. So does a picture if the camera
shakes, so this counts as a first sign of life, and not against being scenery."""
RIGID_BLOCKS = 50
"""A face becomes scenery after this many blocks without movement: 25 s."""
RIGID_BLOCKS_OF_A_PERSON = 240
"""A face that has been seen to live is given two minutes: people can keep very still while they read."""
GLITCH_BLOCKS = 2
"""This many blocks with movement prove nothing. Someone who walks past a poster disturbs its measurement."""
RECENT_BLOCKS = 6
"""A face is alive when more than `GLITCH_BLOCKS` of this many show movement."""


class SceneryDetector:
    """Follows one face's pose and lips."""

    def __init__(self) -> None:
        self.scenery = False
        self.moved = False
        """Whether the face has ever shown any movement."""
        self.lived = False
        """Whether it has ever shown too much of it to be a picture."""
        self._block_start = -math.inf
        self._block: list[tuple[float, ...]] = []
        self._blocks: deque[np.ndarray] = deque(maxlen=RIGID_BLOCKS_OF_A_PERSON)

    def see(self, time: float, sighting: Sighting) -> None:
        if sighting.head is None:
            return
        if time - self._block_start >= BLOCK_SECONDS - 1e-6:
            if self._block:
                self._blocks.append(np.mean(self._block, axis=0))
                self._decide(sighting.box)
            self._block_start = time
            self._block = []
        x, y, width, height = sighting.box
        self._block.append((sighting.mouth, *sighting.head, x + width / 2, y + height / 2))

    def _decide(self, box: Box) -> None:
        needed = RIGID_BLOCKS_OF_A_PERSON if self.lived else RIGID_BLOCKS
        blocks = np.array(self._blocks)[-needed:]
        offsets = blocks - np.sort(blocks, axis=0)[len(blocks) // 2]
        moving = (np.abs(offsets[:, 0]) > MOUTH_GAP) | (np.linalg.norm(offsets[:, 1:4], axis=1) > POSE_DEGREES)
        swaying = np.linalg.norm(offsets[:, 4:] / box[2:], axis=1) > SWAY
        self.moved = self.moved or bool((moving | swaying).any())
        if moving[-RECENT_BLOCKS:].sum() > GLITCH_BLOCKS:
            self.lived = True
            self.scenery = False
        elif len(blocks) == needed and moving.sum() <= GLITCH_BLOCKS:
            self.scenery = True
