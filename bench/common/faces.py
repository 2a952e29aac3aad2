"""Photographs of faces, and the cascade that OpenCV finds them with."""

import csv
import os
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from . import data

# Debian's opencv-data puts it here; OpenCV's wheels no longer carry it.
USUAL_CASCADE = "/usr/share/opencv4/haarcascades/haarcascade_frontalface_alt2.xml"


@cache
def _cascade() -> cv2.CascadeClassifier:
    cascade = cv2.CascadeClassifier(os.environ.get("OPENCV_CASCADE", USUAL_CASCADE))
    if cascade.empty():
        raise SystemExit("set OPENCV_CASCADE to haarcascade_frontalface_alt2.xml")
    return cascade


def found_by_opencv(image: data.Images, smallest: int = 24) -> NDArray[np.float64]:
    """Rows of ``x, y, width, height, score``, best first. The score counts neighbours."""
    boxes, scores = _cascade().detectMultiScale2(image, 1.1, 1, minSize=(smallest, smallest))
    rows = np.column_stack([np.reshape(boxes, (-1, 4)), np.ravel(scores)]).astype(np.float64)
    return rows[np.argsort(-rows[:, 4], kind="stable")]


def scenes() -> tuple[list[data.Images], list[list[list[float]]]]:
    """The CMU+MIT photographs, and the ``x, y, width, height`` of each one's faces."""
    paths = sorted((data.root() / "detection/scenes").iterdir())
    boxes: dict[str, list[list[float]]] = {path.name: [] for path in paths}
    with (data.root() / "detection/boxes.csv").open() as file:
        for row in csv.DictReader(file):
            left, top, right, bottom = (float(row[name]) for name in ("x1", "y1", "x2", "y2"))
            boxes[row["file"]].append([left, top, right - left, bottom - top])
    return [data.read_grey(path) for path in paths], list(boxes.values())


def expressions(names: list[str]) -> tuple[data.Images, NDArray[np.str_], NDArray[np.int64]]:
    """Yale's faces with these expressions, cut out by OpenCV at 64×64; their labels and people."""
    faces = []
    for person in range(1, 16):
        for name in names:
            image = data.read_grey(data.root() / f"yale15/subject{person:02}.{name}")
            x, y, width, height = found_by_opencv(image, smallest=100)[0, :4].astype(int)
            face = image[y : y + height, x : x + width]
            faces.append(cv2.resize(face, (64, 64), interpolation=cv2.INTER_AREA))
    return np.stack(faces), np.tile(names, 15), np.repeat(np.arange(15), len(names))
