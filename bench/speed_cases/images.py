"""The robust model, image folders and model files, beside OpenCV and scikit-learn."""

import copy
import itertools
import os
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
from common.data import Images, Labelled
from sklearn.decomposition import IncrementalPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import fisherline
from fisherline import RobustLDA

from .case import Case
from .inputs import occlude, read_files, views, write_folder

#: Images, classes, width and height.
SETS = [(21, 3, 31, 37), (117, 9, 83, 101), (1_173, 23, 83, 101)]
#: How many occluded images are learnt or recognised.
BATCH = 32

Histograms = cv2.face.LBPHFaceRecognizer


def histograms(images: Images | list[Images], y: np.ndarray) -> Histograms:
    model = Histograms.create()
    model.train(list(images), y.astype(np.int32))
    return model


def load_histograms() -> Histograms:
    model = Histograms.create()
    model.read("model.xml")
    return model


@cache
def clean(size: int) -> Labelled:
    return views(*SETS[size])


@cache
def models(size: int) -> tuple[RobustLDA, Histograms]:
    return RobustLDA().fit(*clean(size)), histograms(*clean(size))


def describe(size: int) -> str:
    return "{0:,} of {2}×{3}".format(*SETS[size])


def occluded(size: int, count: int = BATCH) -> tuple[Images, np.ndarray, Images]:
    """New views with their labels and masks. They and the model are also saved for Rust."""
    X, y = views(count, *SETS[size][1:], seed=1)
    masks = occlude(X)
    np.savez("data.npz", X=X, y=y)
    models(size)[0].save("model.lda")
    return X, y, masks


def against(count: int, size: int) -> str:
    return f"{count}, after {describe(size)}"


def fit(size: int, repair: str = "auto") -> Case:
    X, y = clean(size)
    np.savez("data.npz", X=X, y=y)
    rows = X.reshape(len(X), -1).astype(np.float32)
    peers = {
        "scikit-learn": lambda: LinearDiscriminantAnalysis().fit(rows, y),
        "LBPH": lambda: histograms(X, y),
    }
    bound = {"XXᵀ": lambda: rows @ rows.T}
    job = partial(RobustLDA(repair).fit, X, y)
    return Case(describe(size), f"robust fit {repair}", job, peers, bound)


def learn(size: int) -> Case:
    """Each run starts from the same model, to which every image is new."""
    X, y, _ = occluded(size)
    rows = X.reshape(len(X), -1).astype(np.float32)
    earlier = clean(size)[0][:100].reshape(-1, rows.shape[1]).astype(np.float32)
    pca, turns = IncrementalPCA(min(41, len(earlier))).fit(earlier), itertools.cycle(rows[:, None])
    lbph = histograms(X[:1], y[:1])

    def one_by_one() -> None:
        model = copy.deepcopy(models(size)[0])
        for index in range(BATCH):
            model.partial_fit(X[index : index + 1], y[index : index + 1])

    peers = {
        "IncrementalPCA": lambda: pca.partial_fit(next(turns)),
        "LBPH": lambda: lbph.update([X[0]], np.int32([0])),
    }
    return Case(against(1, size), "robust learn", one_by_one, peers, items=BATCH)


def predict(size: int) -> Case:
    (X, _, _), (ours, theirs) = occluded(size), models(size)
    peers = {"LBPH": lambda: [theirs.predict(image) for image in X]}
    return Case(against(BATCH, size), "robust predict", partial(ours.predict, X), peers)


def repair(size: int) -> Case:
    """The peer is told where the occluders are."""
    X, _, masks = occluded(size)
    paint = partial(cv2.inpaint, inpaintRadius=3, flags=cv2.INPAINT_TELEA)
    peers = {"OpenCV inpaint": lambda: list(map(paint, X, masks))}
    return Case(against(BATCH, size), "robust repair", partial(models(size)[0].repair, X), peers)


def read(size: int) -> Case:
    paths = write_folder("images", *clean(size))
    peers = {"OpenCV": partial(read_files, paths)}
    bound = {"read": lambda: [path.read_bytes() for path in paths]}
    return Case(describe(size), "files folder", peers=peers, bound=bound)


def saved(size: int) -> str:
    """Saves both models, and describes ours."""
    ours, theirs = models(size)
    ours.save("model.lda")
    theirs.write("model.xml")
    return f"{Path('model.lda').stat().st_size / 1e6:.2g} MB, of {describe(size)}"


def save(size: int) -> Case:
    text, (ours, theirs) = saved(size), models(size)
    contents = Path("model.lda").read_bytes()

    def write_through() -> None:
        with Path("bytes").open("wb", buffering=0) as file:
            file.write(contents)
            os.fsync(file)

    peers, bound = {"LBPH": partial(theirs.write, "model.xml")}, {"write, sync": write_through}
    return Case(text, "files save", partial(ours.save, "model.lda"), peers, bound)


def load(size: int) -> Case:
    peers, bound = {"LBPH": load_histograms}, {"read": Path("model.lda").read_bytes}
    return Case(saved(size), "files load", partial(fisherline.load, "model.lda"), peers, bound)


def train_command(size: int) -> Case:
    paths, y = write_folder("images", *clean(size)), clean(size)[1]
    peers = {"LBPH": lambda: histograms(read_files(paths), y).write("model.xml")}
    bound = {"decode": partial(read_files, paths)}
    return Case(describe(size), "train images -o model.lda --force", peers=peers, bound=bound)


def new_files(size: int, count: int = BATCH) -> list[Path]:
    """Saves both models, and occluded images in a folder for each class."""
    saved(size)
    return write_folder("images", *occluded(size, count)[:2])


def learn_command(size: int) -> Case:
    paths = new_files(size, 1)

    def update() -> None:
        model = load_histograms()
        model.update(read_files(paths), np.int32([0]))
        model.write("updated.xml")

    return Case(against(1, size), f"learn model.lda {paths[0]} --label 0", peers={"LBPH": update})


def recognising(size: int, arguments: str) -> Case:
    """For a repair or a report, the peer still only names the images."""
    paths = new_files(size)
    peers = {"LBPH": lambda: list(map(load_histograms().predict, read_files(paths)))}
    return Case(against(BATCH, size), arguments, peers=peers)


predict_command = partial(recognising, arguments="predict model.lda images")
repair_command = partial(recognising, arguments="repair model.lda images -o repaired")
report_command = partial(recognising, arguments="eval model.lda images --report report.html")
