"""Generated tables and pictures, and the files that hold them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from common.data import Images, Labelled
from numpy.random import Generator
from numpy.typing import NDArray

Table = tuple[NDArray, NDArray[np.int64]]


def gaussians(rows: int, columns: int, classes: int, layout: str = "f64-rows") -> Table:
    """Overlapping classes whose columns are correlated and differ in scale and offset."""
    rng = np.random.default_rng(rows + columns)
    y = rng.permutation(rows) % classes
    X = rng.standard_normal((rows, columns))
    X += rng.standard_normal((rows, 1))
    X += rng.normal(0, 2 / np.sqrt(columns), (classes, columns))[y]
    X *= rng.uniform(0.5, 9, columns)
    X += rng.normal(0, 5, columns)
    return (X if layout == "f64-rows" else np.asfortranarray(X, np.float32)), y


def shells(rows: int, columns: int) -> Table:
    """Three nested classes, which no linear rule parts."""
    rng = np.random.default_rng(rows)
    X = rng.standard_normal((rows, columns))
    radius = np.linalg.norm(X @ rng.standard_normal((columns, 3)), axis=1)
    return X, np.digitize(radius * rng.normal(1, 0.1, rows), np.quantile(radius, [1 / 3, 2 / 3]))


def write_csv(X: NDArray, y: NDArray) -> str:
    """Writes ``table.csv``, and describes it."""
    pd.DataFrame(X.round(5)).add_prefix("x").assign(kind=y).to_csv("table.csv", index=False)
    return f"{len(X):,} × {X.shape[1]}, {Path('table.csv').stat().st_size / 1e6:.2g} MB"


def texture(width: int, height: int, rng: Generator) -> NDArray[np.float32]:
    """Blotches of several sizes, around mid-grey."""
    levels = np.full((height, width), 128, np.float32)
    for cell, contrast in [(29, 35), (11, 22), (4, 10)]:
        coarse = rng.standard_normal((height // cell + 2, width // cell + 2), np.float32)
        levels += contrast * cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return levels


def photographed(levels: NDArray[np.float32], rng: Generator) -> Images:
    noise = 3 * rng.standard_normal(levels.shape, np.float32)
    return (levels + noise).clip(0, 255).astype(np.uint8)


def views(count: int, classes: int, width: int, height: int, seed: int = 0) -> Labelled:
    """Each class is a texture, the same for every seed, seen turned, scaled and shifted."""
    side = 2 * max(width, height)
    looks = [texture(side, side, np.random.default_rng(label)) for label in range(classes)]
    rng = np.random.default_rng([seed, count])

    def view(label: int) -> Images:
        turn, scale = rng.uniform(-20, 20), rng.uniform(0.95, 1.05)
        warp = cv2.getRotationMatrix2D((side / 2, side / 2), turn, scale)
        warp[:, 2] += (np.array([width, height]) - side) / 2 + rng.normal(0, width / 100, 2)
        return photographed(cv2.warpAffine(looks[label], warp, (width, height)), rng)

    y = np.arange(count) % classes
    return np.stack([view(label) for label in y]), y


def occlude(images: Images) -> Images:
    """Hides a fifth of each image behind another texture, in place, and gives the masks."""
    rng, masks = np.random.default_rng(1), np.zeros_like(images)
    side = round(np.sqrt(0.2 * images[0].size))
    for image, mask in zip(images, masks, strict=True):
        top, left = rng.integers(np.array(image.shape) - side + 1)
        square = np.s_[top : top + side, left : left + side]
        image[square], mask[square] = photographed(texture(side, side, rng), rng), 1
    return masks


def face(side: int, rng: Generator) -> NDArray[np.float32]:
    """A cartoon face on a texture."""
    levels, skin = texture(64, 64, rng), rng.uniform(140, 220)
    ovals = [(32, 33, 27, 32, 1), (20, 24, 7, 3, 0.3), (44, 24, 7, 3, 0.3), (32, 51, 11, 3, 0.4)]
    for *geometry, shade in [*ovals, (32, 40, 6, 2, 0.7)]:
        x, y, across, down = (round(value + rng.normal(0, 0.7)) for value in geometry)
        cv2.ellipse(levels, (x, y), (across, max(down, 1)), 0, 0, 360, skin * shade, -1)
    return cv2.resize(cv2.blur(levels, (3, 3)), (side, side), interpolation=cv2.INTER_AREA)


def scene(width: int, height: int, faces: int, rng: Generator) -> Images:
    """A texture with boxes and discs for clutter, and faces of 30 to 90 pixels."""
    levels = texture(width, height, rng)
    for _ in range(width * height // 3000):
        x, y, across, down = map(int, rng.integers([width, height, 50, 50]))
        cv2.rectangle(levels, (x, y), (x + across, y + down), rng.uniform(0, 255), -1)
        cv2.circle(levels, (width - x, y), down // 3, rng.uniform(0, 255), -1)
    for side in rng.integers(30, 90, faces):
        top, left = rng.integers([height - side, width - side])
        levels[top : top + side, left : left + side] = face(side, rng)
    return photographed(levels, rng)


def write_folder(name: str, images: Sequence[Images], y: NDArray | None = None) -> list[Path]:
    """Writes PNG files, in a folder for each class if there are labels."""
    folders = [""] * len(images) if y is None else list(map(str, y))
    paths = [Path(name, folder, f"{number}.png") for number, folder in enumerate(folders)]
    for path, image in zip(paths, images, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(path, image)
    return paths


def read_files(paths: list[Path]) -> list[Images]:
    """Decodes with OpenCV, on two threads."""

    def read(part: list[Path]) -> list[Images]:
        return [cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in part]

    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(read, paths[len(paths) // 2 :])
        return read(paths[: len(paths) // 2]) + later.result()
