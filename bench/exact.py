"""Exact LDA beside scikit-learn's, through Python: ``python bench/exact.py [PART...]``."""

import argparse
import copy
import itertools
import os
import subprocess
import sys
from functools import partial
from typing import NamedTuple

import numpy as np
from common import data, timing
from common.table_peers import Sums
from common.timing import as_memory, as_ratio, as_time
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as Theirs

from fisherline import LinearDiscriminantAnalysis as Ours


class Shape(NamedTuple):
    rows: int
    columns: int
    dtype: str
    classes: int
    order: str = "C"
    collinear: bool = False

    def __str__(self) -> str:
        notes = ", by column" * (self.order == "F") + ", collinear" * self.collinear
        return f"{self.rows:,} × {self.columns:,} {self.dtype}, {self.classes:,} classes{notes}"

    def table(self) -> tuple[NDArray, NDArray]:
        """Gaussian classes whose columns are correlated and off centre."""
        rng = np.random.default_rng(0)
        normal = partial(rng.standard_normal, dtype=self.dtype)
        y = rng.permutation(self.rows) % self.classes
        X = normal((self.rows, self.columns))
        X += normal((self.rows, 8)) @ (0.3 * normal((8, self.columns)))
        X += (3 + 0.3 * normal((self.classes, self.columns)))[y]
        if self.collinear:
            X[:, -2:] = X[:, :2] - X[:, 2:4]
        return np.asarray(X, order=self.order), y


SMALL = [
    Shape(150, 4, "float64", 3),
    Shape(300, 100, "float64", 2),
    Shape(2_000, 64, "float64", 2),
    Shape(5_003, 201, "float64", 7, "F"),
    Shape(3_000, 512, "float32", 10),
    Shape(3_000, 512, "float32", 10, collinear=True),
    Shape(30_000, 50, "float32", 1_000),
]
LARGE = [
    Shape(1_000_000, 32, "float64", 5),
    Shape(300_007, 77, "float64", 4, "F"),
    Shape(200_000, 256, "float32", 10),
    Shape(50_000, 768, "float32", 100),
]
WIDE = [
    Shape(100, 2_000, "float64", 4),
    Shape(720, 16_384, "float64", 20),
    Shape(720, 16_384, "float32", 20),
    Shape(200, 100_000, "float64", 4),
]
SHRINKAGES = [None, 0.1, "oas", "auto"]


def beside(own: float, peer: float) -> str:
    return f"{as_time(own)} ({as_ratio(peer / own)})"


def first_prediction(model: Ours | Theirs, X: NDArray, y: NDArray) -> timing.Job:
    return lambda: model.fit(X, y).predict(X[:1])


def their_fits(shape: Shape, shrinkage: float | str | None) -> list[Theirs]:
    """The solvers that can be the fastest. Only ``svd`` avoids a square of wide data's columns."""
    if shape.rows < shape.columns:
        return [Theirs("svd")]
    # scikit-learn has no OAS in one pass, so that is held against its cheapest shrinkage.
    shrinkage = 0.1 if shrinkage == "oas" else shrinkage
    is_small = shape.rows * shape.columns < 1e6
    solvers = ["lsqr"] + ["svd"] * (is_small and shrinkage is None)
    solvers += ["eigen"] * (shrinkage is not None or not shape.collinear)
    return [Theirs(solver, shrinkage) for solver in solvers]


def fits(shapes: list[Shape]) -> None:
    """``fit`` through the first prediction, with the gain over scikit-learn's fastest solver."""
    names = map(repr, SHRINKAGES)
    timing.print_header(["Table", "scikit-learn", *names, "Bare product", "Distance", "Memory"])
    for shape in shapes:
        X, y = shape.table()
        tall = X if shape.rows >= shape.columns else X.T
        ours = [first_prediction(Ours(shrinkage=shrinkage), X, y) for shrinkage in SHRINKAGES]
        *our_times, bare = timing.medians(*ours, partial(np.matmul, tall.T, tall))
        known: dict[str, float] = {}
        their_times = []
        for shrinkage in SHRINKAGES:
            peers = their_fits(shape, shrinkage)
            if repr(peers) not in known:
                jobs = [first_prediction(peer, X, y) for peer in peers]
                known[repr(peers)] = min(timing.medians(*jobs, rounds=5, budget=1.0))
            their_times.append(known[repr(peers)])
        gains = map(beside, our_times, their_times)
        memory = timing.peak_memory(first_prediction(Ours(shrinkage="oas"), X, y))
        limit = [as_time(bare), as_ratio(our_times[0] / bare), as_memory(memory)]
        timing.print_row([shape, as_time(their_times[0]), *gains, *limit])


def coil() -> None:
    """The same on real wide data: every other view of COIL-20, as rows."""
    (images, y), _ = data.halves(*data.class_folders("coil20"))
    models = [Theirs(), *(Ours(shrinkage=shrinkage) for shrinkage in SHRINKAGES)]
    timing.print_header(["Table", "scikit-learn", *map(repr, SHRINKAGES)])
    for dtype in ["uint8", "float32", "float64"]:
        X = images.reshape(len(images), -1).astype(dtype)
        jobs = [first_prediction(model, X, y) for model in models]
        peer, *own = timing.medians(*jobs, rounds=5, budget=4.0)
        timing.print_row([f"COIL-20, {dtype}", as_time(peer), *(beside(one, peer) for one in own)])


def answers() -> None:
    """Predictions and coordinates of one row and of a whole table."""
    methods = ["predict", "predict_proba", "transform"]
    timing.print_header(["Table", "predict, one row", *methods])
    for shape in [SMALL[0], SMALL[2], SMALL[4], SMALL[-1], *LARGE, WIDE[1]]:
        X, y = shape.table()
        some = slice(max(4 * shape.columns, 4 * shape.classes))
        ours, theirs = (kind().fit(X[some], y[some]) for kind in (Ours, Theirs))
        cells = []
        for method, rows in [("predict", X[:1].copy()), *((method, X) for method in methods)]:
            jobs = [partial(getattr(model, method), rows) for model in (ours, theirs)]
            cells.append(beside(*timing.medians(*jobs, rounds=5, budget=0.5)))
        timing.print_row([shape, *cells])


def follow(model: Ours | Sums, method: str, X: NDArray, y: NDArray) -> None:
    """Teaches a copy each sample, and asks it about the next."""
    model = copy.deepcopy(model)
    for row in range(1, len(X)):
        model.partial_fit(X[row - 1 : row], y[row - 1 : row])
        getattr(model, method)(X[row : row + 1])


def streams() -> None:
    """Update-then-predict on each 512-dimensional sample, after 5,000 of them."""
    timing.print_header(["Classes", "Shrinkage", "NumPy", "predict", "predict_proba"], 2)
    for classes, shrinkage in itertools.product([10, 100], [None, 1e-4, 0.1, "oas"]):
        X, y = Shape(6_025, 512, "float32", classes).table()
        ours = Ours(shrinkage=shrinkage).fit(X[:5000], y[:5000])
        theirs = Sums(X[:5000], y[:5000], 0.1 if shrinkage == "oas" else shrinkage or 0.0)
        runs = [(theirs, "predict", 64), (ours, "predict", 1024), (ours, "predict_proba", 512)]
        jobs = [
            partial(follow, model, method, X[-n - 1 :], y[-n - 1 :]) for model, method, n in runs
        ]
        peer, *own = np.divide(timing.medians(*jobs, rounds=5, budget=1.0), [n for *_, n in runs])
        timing.print_row([classes, shrinkage, as_time(peer), *(beside(one, peer) for one in own)])


def alone() -> None:
    """The seconds of each large fit and prediction, for ``hardware`` to read."""
    for shape in [*LARGE, WIDE[1]]:
        X, y = shape.table()
        model = Ours()
        print(*timing.medians(first_prediction(model, X, y), partial(model.predict, X), rounds=5))


def hardware() -> None:
    """The same work on one thread and with AVX2, which are chosen when a process starts."""
    runs = []
    for setting in [{}, {"RAYON_NUM_THREADS": "1"}, {"FISHERLINE_SIMD": "avx2"}]:
        command = [sys.executable, __file__, "alone"]
        lines = subprocess.check_output(command, env=os.environ | setting, text=True).splitlines()
        runs.append(np.loadtxt(lines))
    columns = ["", ": one thread", ": AVX2"]
    timing.print_header(["Table", *(job + tail for job in ("fit", "predict") for tail in columns)])
    for shape, times in zip([*LARGE, WIDE[1]], np.stack(runs, axis=-1), strict=True):
        cells = [[as_time(usual), *map(as_ratio, others / usual)] for usual, *others in times]
        timing.print_row([shape, *itertools.chain(*cells)])


PARTS = {
    "small": partial(fits, SMALL),
    "large": partial(fits, LARGE),
    "wide": partial(fits, WIDE),
    "coil": coil,
    "answers": answers,
    "streams": streams,
    "hardware": hardware,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parts = parser.parse_args().parts or list(PARTS)
    if parts == ["alone"]:
        return alone()
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    print(timing.machine())
    for part in parts:
        PARTS[part]()


if __name__ == "__main__":
    main()
