"""Learning from a stream of occluded images, tested on clean ones: the paper's experiment."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from common import data, occluders, timing

from fisherline import RobustLDA

from . import SEEDS, TITLES, percent

#: How many clean images of each class come first.
FIRST = {"sheffield": 2, "coil20": 4}
PAPER = {"classifier": "centres", "variance_share": 0.8, "shrinkage": 0.001, "truncate_every": 1}


@cache
def halves(name: str) -> tuple[data.Labelled, data.Labelled]:
    return data.halves(*data.class_folders(name))


class Stream:
    """The training half, one image of each class a step, occluded after the first few steps."""

    def __init__(self, name: str, kind: str, share: float, seed: int) -> None:
        (X, y), self.test = halves(name)
        order = np.lexsort((y, data.positions(y)))
        self.clean, self.y, self.classes = X[order], y[order], len(set(y))
        self.start = FIRST[name] * self.classes
        self.X, self.masks = occluders.occlude(self.clean, kind, share, seed)
        self.X[: self.start], self.masks[: self.start] = self.clean[: self.start], False
        self.ends = range(self.start, len(y) + 1, self.classes)

    def in_batches(self) -> Iterator[RobustLDA]:
        """A new model of the clean images after each step."""
        return (RobustLDA("off").fit(self.clean[:end], self.y[:end]) for end in self.ends)

    def learnt(self, *, true_masks: bool = False, **settings: Any) -> Iterator[RobustLDA]:
        """One model after each step."""
        model = RobustLDA(**settings)
        for begin, end in zip([0, *self.ends], self.ends, strict=False):
            mask = self.masks[begin:end] if true_masks else None
            yield model.partial_fit(self.X[begin:end], self.y[begin:end], mask=mask)

    def learnt_as_in_the_paper(self, **repair: Any) -> Iterator[RobustLDA]:
        """The paper does not repair test images, so a model without repair shadows the real one."""
        X, y = self.X[: self.start], self.y[: self.start]
        model = RobustLDA("paper", paper_repair=repair, **PAPER).fit(X, y)
        shadow = RobustLDA("off", **PAPER).fit(X, y)
        yield shadow
        for index in range(self.start, len(self.y)):
            image, label = self.X[[index]], self.y[[index]]
            shadow.partial_fit(model.repair(image)[0], label)
            model.partial_fit(image, label)
            if index + 1 in self.ends:
                yield shadow

    def accuracy(self, models: Iterator[RobustLDA]) -> float:
        return [*models][-1].score(*self.test)


def error_ratio(model: RobustLDA, occluded: data.Images, clean: data.Images) -> float:
    """The RMS error of the repaired images over that of the occluded ones."""
    squares = [
        np.square(X - clean.astype("f4")).sum() for X in (model.repair(occluded)[0], occluded)
    ]
    return float(np.sqrt(squares[0] / squares[1]))


def _mean_over_seeds(name: str, kind: str, share: float) -> np.ndarray:
    rows = []
    for seed in SEEDS[:1] if kind == "none" else SEEDS:
        stream = Stream(name, kind, share, seed)
        *_, model = stream.learnt()
        in_one_batch = RobustLDA().fit(stream.X[stream.start :], stream.y[stream.start :])
        row = [
            stream.accuracy(stream.learnt(repair="off")),
            stream.accuracy(stream.learnt(true_masks=True)),
            model.score(*stream.test),
            in_one_batch.score(*stream.test),
        ]
        if kind != "none":
            clean = stream.test[0]
            row.append(error_ratio(model, stream.X, stream.clean))
            row.append(
                error_ratio(model, occluders.occlude(clean, kind, share, seed + 9)[0], clean)
            )
        rows.append(row)
    return np.mean(rows, axis=0)


def final_accuracy() -> None:
    kinds = (*occluders.PAPER, "photo", *occluders.IRREGULAR)
    cases = [("none", 0), *((kind, 0.2) for kind in kinds)]
    cases += [(kind, 0.5) for kind in ("salt", "square", "hbar", "photo")]
    columns = ["Repair off", "True masks", "Default", "Dirty `fit`", "RMS, learnt", "RMS, new"]
    for name in FIRST:
        timing.print_header([TITLES[name], *columns])
        for kind, share in cases:
            means = _mean_over_seeds(name, kind, share)
            ratios = [f"{ratio:.2f}" for ratio in means[4:]] or ["", ""]
            timing.print_row([f"{kind} {share:.0%}", *map(percent, means[:4]), *ratios])


def readings_of_the_paper() -> None:
    """Everything at the paper's settings, with its thresholds read in both ways."""
    methods = {
        "Repair off": lambda stream: stream.learnt(repair="off", **PAPER),
        "True masks": lambda stream: stream.learnt(repair="off", true_masks=True, **PAPER),
        "Absolute errors": lambda stream: stream.learnt_as_in_the_paper(),
        "Squared errors": lambda stream: stream.learnt_as_in_the_paper(squared_errors=True),
    }
    timing.print_header(["Sheffield", *methods])
    for kind in ("none", *occluders.PAPER):
        seeds = SEEDS[:1] if kind == "none" else SEEDS
        streams = [Stream("sheffield", kind, 0.2, seed) for seed in seeds]
        means = [
            np.mean([of.accuracy(method(of)) for of in streams]) for method in methods.values()
        ]
        timing.print_row([kind, *map(percent, means)])
