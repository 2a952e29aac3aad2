"""Things put in front of grey 8-bit images, at random places, sized as a share of the pixels."""

from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

from . import data

Mask = NDArray[np.bool_]
Size = tuple[int, int]

PAPER = ("salt", "square", "hbar", "vbar")
IRREGULAR = ("blob", "hand", "cloth", "glare")
WORN = ("sunglasses", "scarf")

_photographs = cache(data.backgrounds)


def _rectangle(size: Size, height: float, width: float, rng: Generator) -> Mask:
    height, width = min(round(height), size[0]), min(round(width), size[1])
    top, left = rng.integers(size[0] - height + 1), rng.integers(size[1] - width + 1)
    mask = np.zeros(size, bool)
    mask[top : top + height, left : left + width] = True
    return mask


def _highest(field: NDArray, share: float) -> Mask:
    return field > np.quantile(field, 1 - share)


def _coordinates(size: Size, rng: Generator) -> tuple[NDArray, NDArray]:
    """Axes turned by a random angle about a random point, in image widths."""
    y, x = np.indices(size) - (rng.uniform(0.2, 0.8, 2) * size)[:, None, None]
    angle = rng.uniform(0, 2 * np.pi)
    cos, sin = np.cos(angle) / size[1], np.sin(angle) / size[1]
    return x * cos + y * sin, y * cos - x * sin


def _waves(size: Size, scale: float, rng: Generator) -> NDArray:
    field = gaussian_filter(rng.normal(size=size), scale * size[1])
    return (field - field.mean()) / field.std()


def _photograph(size: Size, rng: Generator) -> NDArray:
    photograph = _photographs()[rng.integers(len(_photographs()))]
    zoom = rng.uniform(0.3, 1) * min(np.divide(photograph.shape, size))
    cut = _rectangle(photograph.shape, size[0] * zoom, size[1] * zoom, rng)
    part = photograph[cut.any(axis=1)][:, cut.any(axis=0)]
    return np.asarray(Image.fromarray(part).resize(size[::-1], Image.Resampling.BILINEAR))


def _cover(image: NDArray, kind: str, share: float, rng: Generator) -> tuple[Mask, NDArray | float]:
    """Where the occluder is, and its values there."""
    size = height, width = image.shape
    if kind in ("salt", "pixels"):
        values = rng.choice([0, 255], size) if kind == "salt" else rng.integers(256, size=size)
        return _highest(rng.random(size), share), values
    if kind == "hbar":
        return _rectangle(size, share * height, width, rng), 255
    if kind == "vbar":
        return _rectangle(size, height, share * width, rng), rng.integers(256)
    if kind in ("square", "photo"):
        side = np.sqrt(share * image.size)
        mask = _rectangle(size, side, side, rng)
        values = np.zeros(size)
        if kind == "photo":
            values[mask] = _photograph((mask.any(1).sum(), mask.any(0).sum()), rng).ravel()
        return mask, values

    noise = rng.normal(0, 4, size)
    if kind in WORN:
        y, x = np.indices(size) / np.reshape(size, (2, 1, 1)) + rng.normal(0, 0.015, (2, 1, 1))
        if kind == "sunglasses":
            lenses = -np.hypot(np.abs(x - 0.5) - 0.21, 1.6 * (y - 0.42))
            reflections = 150 * np.maximum(_waves(size, 0.03, rng) - 1.3, 0)
            return _highest(lenses, share), 25 + reflections + noise
        folds = 25 * np.sin(40 * y + 2 * _waves(size, 0.15, rng)) + 10 * _waves(size, 0.02, rng)
        return _highest(y + 0.5 * (x - 0.5) ** 2, share), rng.uniform(40, 160) + folds + noise

    along, across = _coordinates(size, rng)
    if kind == "blob":
        outline = 0.07 * _waves(size, 0.07, rng) - np.hypot(along, across)
        return _highest(outline, share), _photograph(size, rng) + noise
    if kind == "hand":
        fingers = 0.12 * np.cos(7 * np.arctan2(across, along + 0.2)) * (along > 0)
        outline = fingers - np.hypot(0.7 * along, across)
        return _highest(outline, share), rng.uniform(90, 210) + 15 * _waves(size, 0.05, rng) + noise
    if kind == "cloth":
        weave = rng.uniform(10, 45) * np.sin(rng.uniform(30, 90) * across + _waves(size, 0.1, rng))
        outline = along + 0.04 * _waves(size, 0.1, rng)
        return _highest(outline, share), rng.uniform(40, 210) + weave + 2 * noise
    if kind == "glare":
        distance = np.hypot(along, rng.uniform(1, 2) * across)
        mask = _highest(-distance, share)
        opacity = np.clip(2.5 * (1 - distance / distance[mask].max()), 0, 1)
        return mask, image + opacity * (250.0 - image) + noise / 2
    raise ValueError(f"unknown occluder {kind!r}")


def occlude(images: data.Images, kind: str, share: float, seed: int) -> tuple[data.Images, Mask]:
    """Occluded copies of ``(n, h, w)`` images, and the true masks. ``none`` changes nothing."""
    rng = np.random.default_rng(seed)
    occluded, masks = images.copy(), np.zeros(images.shape, bool)
    if kind != "none" and share > 0:
        for image, mask in zip(occluded, masks, strict=True):
            mask[:], values = _cover(image, kind, share, rng)
            image[:] = np.where(mask, np.clip(np.round(values), 0, 255), image)
    return occluded, masks


def relit(images: data.Images, seed: int) -> data.Images:
    """Copies as if under an extra lamp to the left, to the right or on both sides."""
    rng = np.random.default_rng(seed)
    lamps = rng.integers(2, size=(2, len(images), 1, 1)) * rng.uniform(0.6, 1.2)
    right = 1 / (1 + np.exp(-np.linspace(-5, 5, images.shape[2])))
    return np.clip(images * (1 + lamps[0] * right + lamps[1] * (1 - right)), 0, 255).astype("u1")


def damage(images: data.Images, kind: str, seed: int) -> data.Images:
    """Copies with a defect: ``scratched`` anywhere, or a ``part missing`` in one place."""
    rng = np.random.default_rng(seed)
    size, damaged = images.shape[1:], images.copy()
    middle = tuple(slice(side // 4, side - side // 4) for side in size)
    side = np.sqrt(rng.uniform(0.02, 0.05) * images[0].size)
    part = _rectangle(images[0][middle].shape, side, side, rng)
    for image in damaged:
        if kind == "scratched":
            along, across = _coordinates(size, rng)
            image[(np.abs(across) < 0.8 / size[1]) & (np.abs(along) < 0.25)] = 240
        else:
            image[middle][part] = 15
    return damaged
