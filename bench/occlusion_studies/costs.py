"""Time and size, on COIL-20 at 128×128."""

import copy
import itertools
import pickle
from functools import partial

import cv2
import numpy as np
from common import occluders, timing
from sklearn.decomposition import IncrementalPCA

from fisherline import RobustLDA

from .peers import PEERS
from .streams import Stream, halves


def _one_by_one(model: RobustLDA, X: np.ndarray, y: np.ndarray) -> None:
    """Ends with a prediction, so that no work is left for later."""
    for index in range(len(y)):
        model.partial_fit(X[index : index + 1], y[index : index + 1])
    model.predict(X[:1])


def _speeds(kind: str, trained: RobustLDA, lbph: cv2.face.FaceRecognizer) -> list[str]:
    stream = Stream("coil20", kind, 0.2, seed=0)
    X, y = stream.X[stream.start :], stream.y[stream.start :]
    first, rows = next(stream.learnt()), stream.X.reshape(len(stream.X), 1, -1) / 255
    pca = IncrementalPCA(41).fit(rows[: stream.start, 0])
    turns = itertools.cycle(rows[stream.start :])
    test = occluders.occlude(stream.test[0][::18], kind, 0.2, seed=1)[0]
    learn, pca_learn, ours, theirs = timing.medians(
        lambda: _one_by_one(copy.deepcopy(first), X, y),
        lambda: pca.partial_fit(next(turns)),
        lambda: [trained.predict(image[None]) for image in test],
        lambda: [lbph.predict(image) for image in test],
        rounds=5,
    )
    cells = [kind]
    for own, peer in (learn / len(y), pca_learn), (ours / len(test), theirs / len(test)):
        cells += [timing.as_time(own), timing.as_time(peer), timing.as_ratio(peer / own)]
    return cells


def speed() -> None:
    """One image a call, from Python."""
    train = halves("coil20")[0]
    trained, lbph = RobustLDA().fit(*train), PEERS["LBPH"]().fit(*train).recogniser
    timing.print_header(
        ["Occluder", "Learn", "IncrementalPCA", "Ratio", "Recognise", "LBPH", "Ratio"]
    )
    for kind in ("none", "square", "photo", "salt"):
        timing.print_row(_speeds(kind, trained, lbph))
    fit = timing.medians(lambda: RobustLDA().fit(*train))[0]
    size = len(pickle.dumps(trained))
    print(f"\n`fit` of 720 images: {timing.as_time(fit)}, {timing.as_memory(size)}")


def growth() -> None:
    """Views in random order, each shifted a little and given noise, so that none repeats."""
    (X, y), rng = halves("coil20")[0], np.random.default_rng(0)
    model, seen = RobustLDA().fit(X[::9], y[::9]), len(X[::9])
    timing.print_header(["Images learnt", "Model", "Learn"], text_columns=0)
    while seen < 100_000:
        chosen = rng.integers(len(X), size=500 - seen % 500)
        moved = np.roll(X[chosen], rng.integers(-2, 3, 2), axis=(1, 2))
        images = np.minimum(moved, 247) + rng.integers(8, size=moved.shape, dtype="u1")
        taken = timing.seconds(partial(model.partial_fit, images, y[chosen]))
        seen += len(chosen)
        if seen in (1_000, 10_000, 100_000):
            size = timing.as_memory(len(pickle.dumps(model)))
            timing.print_row([f"{seen:,}", size, timing.as_time(taken / len(chosen))])
