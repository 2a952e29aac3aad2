"""A face detector trained at the defaults, beside OpenCV's ``frontalface_alt2`` cascade.

python bench/detection.py [--keep]    # --keep reuses the detector in bench/out
"""

import argparse
import math
from collections.abc import Callable

import cv2
import numpy as np
from common import data, faces, timing
from common.timing import as_memory, as_ratio, as_time, print_header, print_row
from numpy.typing import NDArray

import fisherline
from fisherline import Detector, RobustLDA, _native

MODEL = data.OUTPUT / "faces.lda"
HIT = 0.3


def train() -> None:
    crops, backgrounds = np.load(data.root() / "detection/faces.npz")["X"], data.backgrounds()
    detector, taken = Detector(mirror=True), []
    memory = timing.peak_memory(
        lambda: taken.append(timing.seconds(lambda: detector.fit(crops, backgrounds)))
    )
    data.OUTPUT.mkdir(exist_ok=True)
    detector.save(MODEL)
    print_header(["Crops", "Backgrounds", "Training", "Memory", "File"], text_columns=0)
    size = f"{MODEL.stat().st_size / 1e3:.0f} kB"
    print_row([len(crops), len(backgrounds), as_time(taken[0]), as_memory(memory), size])


def overlaps(found: NDArray, box: NDArray) -> NDArray:
    """The intersection over the union of each found box with one box."""
    ends = np.minimum(found[:, :2] + found[:, 2:4], box[:2] + box[2:])
    shared = (ends - np.maximum(found[:, :2], box[:2])).clip(0).prod(axis=1)
    return shared / (found[:, 2:4].prod(axis=1) + box[2:].prod() - shared)


def scenes(detector: Detector) -> None:
    """The first row is the default, which searches from the size of the window upwards."""
    images, truth = faces.scenes()
    finders: dict[str, Callable[[data.Images], NDArray]] = {
        "fisherline": lambda image: detector.detect(image, false_alarms=math.inf),
        "fisherline from 24 pixels": lambda image: detector.detect(
            image, false_alarms=math.inf, smallest=24
        ),
        "OpenCV from 24 pixels": faces.found_by_opencv,
    }
    jobs = [lambda find=find: [find(image) for image in images] for find in finders.values()]
    frames = sum(image.size for image in images) / (640 * 480)
    times = timing.medians(*jobs, rounds=3, budget=8)
    print_header(["Detector", "Average precision", "Time for 640×480 pixels", "Speed"])
    for name, job, seconds in zip(finders, jobs, times, strict=True):
        precision = _native.average_precision([rows.tolist() for rows in job()], truth, HIT)
        print_row(
            [name, f"{precision:.3f}", as_time(seconds / frames), as_ratio(times[-1] / seconds)]
        )

    print_header(["False alarms asked for", "Faces found", "False alarms per image"])
    for allowed in (0.03, 0.1, 0.3, 1):
        hits = boxes = 0
        for image, own in zip(images, truth, strict=True):
            found = detector.detect(image, false_alarms=allowed)
            hits += sum((overlaps(found, np.array(box)) >= HIT).any() for box in own)
            boxes += len(found)
        share = hits / sum(map(len, truth))
        print_row([allowed, f"{share:.1%}", f"{(boxes - hits) / len(images):.2f}"])


def pasted(portraits: data.Images, seed: int) -> list[data.Images]:
    """Each portrait at 0.7 to 1.4 times its size, somewhere in a background."""
    rng = np.random.default_rng(seed)
    backgrounds = [image for image in data.backgrounds() if min(image.shape) >= 240]
    photographs = []
    for portrait in portraits:
        zoom = np.exp(rng.uniform(np.log(0.7), np.log(1.4)))
        portrait = cv2.resize(portrait, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        photograph = backgrounds[rng.integers(len(backgrounds))].copy()
        height, width = portrait.shape
        y, x = rng.integers(np.subtract(photograph.shape, portrait.shape) + 1)
        photograph[y : y + height, x : x + width] = portrait
        photographs.append(photograph)
    return photographs


def recognition(detector: Detector) -> None:
    """ORL's halves. The best box is named; no box counts as wrong."""
    (known, names), (unseen, truth) = data.halves(*data.class_folders("orl"))

    def find(portraits: data.Images, seed: int, allowed: float) -> dict[int, NDArray]:
        return {
            index: crop
            for index, image in enumerate(pasted(portraits, seed))
            for crop in detector.crop(image, detector.detect(image, false_alarms=allowed)[:1])
        }

    def trial(allowed: float) -> tuple[float, float]:
        lessons, questions = find(known, 0, allowed), find(unseen, 1, allowed)
        model = RobustLDA().fit(list(lessons.values()), names[list(lessons)])
        right = model.predict(list(questions.values())) == truth[list(questions)]
        return len(questions) / len(truth), right.sum() / len(truth)

    print_header(["ORL", "Photographs with a box", "Recognised"])
    print_row(["Exact crops", "", f"{RobustLDA().fit(known, names).score(unseen, truth):.1%}"])
    for allowed in (detector.false_alarms, 1):
        shares = trial(allowed)
        print_row([f"Pasted, at {allowed} false alarms", *(f"{share:.1%}" for share in shares)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", action="store_true", help="do not train again")
    arguments = parser.parse_args()
    print(timing.machine("opencv-contrib-python-headless"))
    if not arguments.keep:
        train()
    trained = fisherline.load(MODEL)
    scenes(trained)
    recognition(trained)
