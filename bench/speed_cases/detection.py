"""A detector of cartoon faces beside OpenCV's face cascade. OpenCV no longer trains cascades."""

from functools import cache, partial

import cv2
import numpy as np
from common.data import Images

import fisherline

from .case import Case
from .inputs import face, photographed, scene, write_folder

#: Crops and backgrounds.
LESSONS = [(23, 3), (101, 7), (1_009, 71)]
#: Width, height and faces.
SCENES = [(161, 119, 1), (641, 479, 5), (2_027, 1_515, 50)]


def lessons(size: int) -> tuple[list[Images], list[Images]]:
    rng, (crops, backgrounds) = np.random.default_rng(0), LESSONS[size]
    faces = [photographed(face(37, rng), rng) for _ in range(crops)]
    return faces, [scene(321, 239, 0, rng) for _ in range(backgrounds)]


def written_lessons(size: int) -> str:
    for name, images in zip(["crops", "backgrounds"], lessons(size), strict=True):
        write_folder(name, images)
    return "{:,} crops, {} backgrounds".format(*LESSONS[size])


@cache
def detector() -> "fisherline.Detector":
    return fisherline.Detector().fit(*lessons(1))


def written_scene(size: int) -> tuple[Images, str]:
    image = scene(*SCENES[size], np.random.default_rng(1))
    cv2.imwrite("scene.png", image)
    detector().save("model.lda")
    return image, "{:,}×{:,}".format(*SCENES[size])


def cascade() -> cv2.CascadeClassifier:
    return cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt2.xml")


def scan(model: cv2.CascadeClassifier, image: Images) -> object:
    return model.detectMultiScale(image, scaleFactor=1.1, minSize=(24, 24))


def fit(size: int) -> Case:
    job = partial(fisherline.Detector().fit, *lessons(size))
    return Case(written_lessons(size), "detector fit", job)


def detect(size: int) -> Case:
    image, text = written_scene(size)
    peers = {"OpenCV": partial(scan, cascade(), image)}
    return Case(text, "detector detect", partial(detector().detect, image), peers)


def train_command(size: int) -> Case:
    return Case(written_lessons(size), "train-detector crops backgrounds -o model.lda --force")


def detect_command(size: int) -> Case:
    read = partial(cv2.imread, "scene.png", cv2.IMREAD_GRAYSCALE)
    peers, bound = {"OpenCV": lambda: scan(cascade(), read())}, {"decode": read}
    return Case(written_scene(size)[1], "detect model.lda scene.png", peers=peers, bound=bound)
