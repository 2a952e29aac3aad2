"""Public image sets, read from the folder that ``FISHERLINE_DATA`` names."""

import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Images = NDArray[np.uint8]
Labelled = tuple[Images, NDArray[np.int64]]

OUTPUT = Path(__file__).resolve().parent.parent / "out"


def root() -> Path:
    if "FISHERLINE_DATA" not in os.environ:
        raise SystemExit("set FISHERLINE_DATA to the folder of data sets; see docs/benchmarks.md")
    return Path(os.environ["FISHERLINE_DATA"])


def read_grey(path: Path) -> Images:
    with Image.open(path) as image:
        return np.asarray(image.convert("L"))


def _numbered(folder: Path) -> list[Path]:
    return sorted(folder.iterdir(), key=lambda path: int(re.sub(r"\D", "", path.stem)))


def class_folders(name: str) -> Labelled:
    """All images of ``coil20``, ``sheffield`` or ``orl``, by class and then by number."""
    classes = [_numbered(folder) for folder in _numbered(root() / name)]
    images = np.stack([read_grey(path) for paths in classes for path in paths])
    return images, np.repeat(np.arange(len(classes)), [len(paths) for paths in classes])


def positions(labels: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each image, how many of its class come before it."""
    return np.array([np.sum(labels[:index] == label) for index, label in enumerate(labels)])


def halves(images: Images, labels: NDArray[np.int64]) -> tuple[Labelled, Labelled]:
    """The even and the odd positions of each class."""
    even = positions(labels) % 2 == 0
    return (images[even], labels[even]), (images[~even], labels[~even])


def archive(name: str) -> Labelled:
    """``X`` and ``y`` of an archive such as ``yaleb/train``."""
    with np.load(root() / f"{name}.npz") as arrays:
        return arrays["X"], arrays["y"]


def backgrounds() -> list[Images]:
    """Photographs without faces."""
    return [read_grey(path) for path in sorted((root() / "detection/backgrounds").iterdir())]


def resized(images: Images, height: int, width: int) -> Images:
    resize = Image.Resampling.LANCZOS
    return np.stack([Image.fromarray(image).resize((width, height), resize) for image in images])
