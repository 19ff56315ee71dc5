"""What a cheap camera in a real room does to a picture."""

import cv2
import numpy as np

from edge_emotion.perception.face.preprocess import Region, resize


def jitter(region: Region, random: np.random.Generator, shift: float, zoom: float, tilt: float) -> Region:
    """Move, scale and turn a region by normal amounts with these deviations."""
    x, y, scale, angle = random.normal(size=4).clip(-2.3, 2.3) * (shift, shift, zoom, tilt)
    side = region.side
    return Region(region.x + x * side, region.y + y * side, side * np.exp(scale), region.angle + angle)


def in_crop(region: Region, view: Region, size: int) -> Region:
    """Where a region of a picture lies in the crop of `view` that has this size."""
    x, y = (view.from_picture(np.array([region.x, region.y])) + 0.5) * size
    return Region(x, y, region.side * size / view.side, region.angle - view.angle)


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


def _soft_shape(shape: tuple[int, ...], outline: np.ndarray, blur: float) -> np.ndarray:
    """1 inside a polygon and 0 outside it, with a blurred edge."""
    inside = np.zeros(shape, np.uint8)
    cv2.fillPoly(inside, [np.rint(16 * outline).astype(np.int32)], [255], cv2.LINE_AA, shift=4)
    return cv2.GaussianBlur(inside.astype(np.float32) / 255, (5, 5), blur)


def backlight(grey: np.ndarray, face: Region, random: np.random.Generator) -> np.ndarray:
    """Darken a head and its shoulders, or a whole figure, and put a bright window behind it."""
    if random.random() < 0.6:
        turns = np.linspace(0.65 * np.pi, 2.35 * np.pi, 14)
        head = np.c_[np.cos(turns), np.sin(turns)] * random.uniform((0.48, 0.65), (0.7, 0.9))
        outline = np.r_[head, [(1.2, 1.0), (1.5, 9.0), (-1.5, 9.0), (-1.2, 1.0)]]
    else:
        outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * random.uniform(0.6, 1.6, 2)
    figure = _soft_shape(grey.shape, face.to_picture(outline), random.uniform(0.3, 1.0))
    window = random.uniform(190, 255) + grey * random.uniform(0, 0.3)
    dark = grey * random.uniform(0.1, 0.4)
    return (figure * dark + (1 - figure) * window).clip(0, 255).astype(np.uint8)


def draw_medical_mask(grey: np.ndarray, face: Region, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Cover the nose and mouth with shaded cloth. `points` are the five key points, in this picture's pixels."""
    left, right, nose, mouth_left, mouth_right = face.from_picture(points)
    eyes = (left + right) / 2
    mouth = (mouth_left + mouth_right) / 2
    bridge = eyes + (nose - eyes) * random.uniform(0.2, 0.75)
    cheek_height = bridge[1] + random.uniform(0.02, 0.12)
    chin = mouth[1] + random.uniform(0.2, 0.33)
    near = left[0] - np.clip(0.17 + nose[0] - eyes[0], 0.03, 0.4) * random.uniform(0.6, 1.2)
    far = right[0] + np.clip(0.17 - nose[0] + eyes[0], 0.03, 0.4) * random.uniform(0.6, 1.2)
    outline = [bridge, (far, cheek_height), (far - 0.03, mouth[1] + 0.06), (mouth[0] + 0.14, chin)]
    outline += [(mouth[0] - 0.14, chin), (near + 0.03, mouth[1] + 0.06), (near, cheek_height)]
    corners = face.to_picture(np.array(outline) + random.normal(0, 0.012, (7, 2)))
    cloth = _soft_shape(grey.shape, corners, random.uniform(0.3, 0.9))

    height, width = grey.shape
    skin = float((cloth * grey).sum() / max(cloth.sum(), 1))
    brightness = random.uniform(10, 60) if random.random() < 0.25 else skin * random.uniform(0.8, 1.5) + 20
    shading = resize(random.normal(1, 0.1, (4, 5)).astype(np.float32), width, height)
    pleats = resize(random.normal(1, random.uniform(0, 0.09), (22, 4)).astype(np.float32), width, height)
    return (cloth * brightness * shading * pleats + (1 - cloth) * grey).clip(0, 255).astype(np.uint8)
