"""The exact model and tables, beside scikit-learn, NumPy and pandas."""

import itertools
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import table_peers
from common.table_peers import Sums, with_pandas
from common.timing import Job
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as Theirs

from fisherline import LinearDiscriminantAnalysis as Ours

from .case import Case
from .inputs import gaussians, write_csv

#: Rows, columns and classes.
SHAPES = [(317, 13, 3), (41_003, 67, 7), (410_009, 67, 7)]
CSV_SHAPES = [(317, 13, 3), (20_011, 37, 7), (200_003, 37, 7)]
#: For work that grows with the square of the columns.
EMBEDDINGS = [(1_003, 47, 3), (5_003, 512, 19), (5_003, 1_619, 19)]


def prepared(shape: tuple[int, int, int], layout: str = "f64-rows") -> tuple[NDArray, NDArray, str]:
    """A table, also saved for Rust, and its description."""
    X, y = gaussians(*shape, layout)
    np.savez("data.npz", X=np.ascontiguousarray(X), y=y)
    kind = "" if layout == "f64-rows" else ", f32"
    return X, y, f"{shape[0]:,} × {shape[1]:,}{kind}"


def first_prediction(model: Ours | Theirs, X: NDArray, y: NDArray) -> Job:
    return lambda: model.fit(X, y).predict(X[:1])


def fit(size: int, layout: str = "f64-rows") -> Case:
    X, y, text = prepared(SHAPES[size], layout)
    peers = {"scikit-learn": first_prediction(Theirs("lsqr"), X, y)}
    bound = {"XᵀX": lambda: X.T @ X}
    return Case(text, f"exact fit {layout}", first_prediction(Ours(), X, y), peers, bound)


def fit_wide(size: int) -> Case:
    X, y, text = prepared((157, [701, 7_001, 70_001][size], 5))
    peers = {"scikit-learn": first_prediction(Theirs("svd"), X, y)}
    bound = {"XXᵀ": lambda: X @ X.T}
    return Case(text, "exact fit f64-rows", first_prediction(Ours(), X, y), peers, bound)


def update(size: int) -> Case:
    X, y, text = prepared(SHAPES[size])
    model, sums = Ours().fit(X, y), Sums(X, y)
    peers = {"NumPy": lambda: sums.merge(Sums(X, y))}
    bound = {"XᵀX": lambda: X.T @ X}
    return Case(text, "exact update f64-rows", lambda: model.partial_fit(X, y), peers, bound)


def stream(size: int, items: int = 256) -> Case:
    X, y, _ = prepared(EMBEDDINGS[size])
    model, sums = Ours().fit(X, y), Sums(X, y)
    rows = itertools.cycle(range(len(X)))

    def follow() -> None:
        for row in itertools.islice(rows, items):
            x = X[row : row + 1]
            model.partial_fit(x, y[row : row + 1]).predict(x)

    def solve_again() -> None:
        row = next(rows)
        sums.partial_fit(X[row : row + 1], y[row : row + 1]).predict(X[row : row + 1])

    text, peers = f"1 × {X.shape[1]:,}", {"NumPy": solve_again}
    return Case(text, f"exact stream f64-rows {items}", follow, peers, items=items)


def merge(size: int) -> Case:
    X, y, _ = prepared(EMBEDDINGS[size])
    ours = [Ours().fit(X, y) for _ in range(2)]
    theirs = [Sums(X, y) for _ in range(2)]
    text, peers = f"{X.shape[1]:,} columns", {"NumPy": partial(Sums.merge, *theirs)}
    bound = {"sum": lambda: np.add(theirs[0].scatter, theirs[1].scatter, out=theirs[0].scatter)}
    return Case(text, "exact merge f64-rows", partial(Ours.merge, *ours), peers, bound)


def predict_one(size: int) -> Case:
    X, y, _ = prepared([(317, 13, 3), (2_003, 67, 7), (2_003, 211, 23)][size])
    ours, theirs, x = Ours().fit(X, y), Theirs("lsqr").fit(X, y), X[:1]
    peers = {"scikit-learn": partial(theirs.predict, x)}
    bound = {"xW": partial(np.dot, x, theirs.coef_.T)}
    text = f"1 × {X.shape[1]}"
    return Case(text, "exact predict_one f64-rows", partial(ours.predict, x), peers, bound)


def answer(method: str, size: int, layout: str = "f64-rows") -> Case:
    X, y, text = prepared(SHAPES[size], layout)
    ours, theirs = Ours("eigen").fit(X, y), Theirs("eigen").fit(X[:5_000], y[:5_000])
    peers = {"scikit-learn": partial(getattr(theirs, method), X)}
    bound = {"XW": partial(np.matmul, X, theirs.coef_.T.astype(X.dtype))}
    return Case(text, f"exact {method} {layout}", partial(getattr(ours, method), X), peers, bound)


def read(size: int) -> Case:
    text = write_csv(*gaussians(*CSV_SHAPES[size]))
    bound = {"read": Path("table.csv").read_bytes}
    return Case(text, "files table", peers=with_pandas(lambda X, y: None), bound=bound)


def read_and_fit(size: int) -> Case:
    """The job of ``csv-train`` in a running program, as the peers do it."""
    text = write_csv(*gaussians(*CSV_SHAPES[size]))
    return Case(text, "files train", peers=with_pandas(table_peers.train))


def trained(size: int) -> str:
    """Writes a table and both models of it."""
    X, y = gaussians(*CSV_SHAPES[size])
    named = pd.DataFrame(X).add_prefix("x")
    Ours(shrinkage="oas").fit(named, y).save("model.lda")
    table_peers.train(named, pd.Series(y), "eigen")
    return write_csv(X, y)


def train_command(size: int) -> Case:
    return Case(
        trained(size), "train table.csv -o new.lda --force", None, with_pandas(table_peers.train)
    )


def learn_command(size: int) -> Case:
    """scikit-learn cannot update a model, so it only fits the new rows."""
    arguments = "learn model.lda table.csv --target kind"
    return Case(trained(size), arguments, peers=with_pandas(table_peers.train))


def predict_command(size: int) -> Case:
    arguments = "predict model.lda table.csv --format csv"
    return Case(trained(size), arguments, peers=with_pandas(table_peers.predict))


def transform_command(size: int) -> Case:
    peers = with_pandas(lambda X, _: np.save("theirs.npy", table_peers.load().transform(X)))
    return Case(trained(size), "transform model.lda table.csv -o ours.npy", peers=peers)


def report_command(size: int) -> Case:
    """The peers only find the accuracy."""
    peers = with_pandas(lambda X, y: table_peers.load().score(X, y))
    arguments = "eval model.lda table.csv --target kind --report report.html"
    return Case(trained(size), arguments, peers=peers)
