"""What a cheap camera in a real room does to a picture."""

import cv2
import numpy as np

from edge_emotion.perception.face.preprocess import Region, resize


def jitter(region: Region, random: np.random.Generator, shift: float, zoom: float, tilt: float) -> Region:
    """Move, scale and turn a region by normal amounts with these deviations."""
    x, y, scale, angle = random.normal(size=4).clip(-2.3, 2.3) * (shift, shift, zoom, tilt)
    side = region.side
    return Region(region.x + x * side, region.y + y * side, side * np.exp(scale), region.angle + angle)


def degrade(grey: np.ndarray, random: np.random.Generator, strength: float = 1.0) -> np.ndarray:
    """Uneven light, blur, low resolution, darkness and sensor noise, each by chance."""
    height, width = grey.shape
    chance = random.random(5) / strength
    if chance[0] < 0.15:
        factor = random.uniform(0.45, 0.85)
        grey = resize(resize(grey, round(width * factor), round(height * factor)), width, height)
    elif chance[0] < 0.3:
        grey = cv2.GaussianBlur(grey, (5, 5), random.uniform(0.3, 1.1), sigmaY=random.uniform(0.3, 1.1))
    curve = 255 * np.linspace(0, 1, 256, dtype=np.float32) ** float(np.exp(random.normal(0, 0.3)))
    picture = curve[grey]
    if chance[1] < 0.4:
        picture *= resize(random.uniform(0.45, 1.15, (2, 3)).astype(np.float32), width, height)
    if chance[2] < 0.2:
        picture *= random.uniform(0.15, 0.7)
    if chance[3] < 0.25:
        picture += random.standard_normal(grey.shape, dtype=np.float32) * random.uniform(1, 5)
    return picture.clip(0, 255).astype(np.uint8)


def occlude(grey: np.ndarray, random: np.random.Generator, largest: float) -> None:
    """Cover a patch, in place, with sides of up to this share of the picture's."""
    height, width = (random.uniform(0.1, largest, 2) * grey.shape).astype(int)
    top, left = random.integers(grey.shape[0] - height), random.integers(grey.shape[1] - width)
    grey[top : top + height, left : left + width] = random.integers(256)
