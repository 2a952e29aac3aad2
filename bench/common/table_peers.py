"""What people write with NumPy, pandas and scikit-learn for the jobs of the exact model."""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from .timing import Job


class Sums:
    """Streaming LDA: update the statistics, then solve again by Cholesky."""

    def __init__(self, X: NDArray, y: NDArray, shrinkage: float = 0.0) -> None:
        members = np.eye(y.max() + 1)[y]
        self.counts, self.shrinkage = members.sum(axis=0), shrinkage
        self.means = members.T @ X / self.counts[:, None]
        centred = X - self.means[y]
        self.scatter = centred.T @ centred

    def merge(self, other: "Sums") -> None:
        counts = self.counts + other.counts
        gaps = other.means - self.means
        self.scatter += other.scatter
        self.scatter += (gaps.T * (self.counts * other.counts / counts)) @ gaps
        self.means += gaps * (other.counts / counts)[:, None]
        self.counts = counts

    def partial_fit(self, X: NDArray, y: NDArray) -> "Sums":
        """Learns one row."""
        gap = X[0] - self.means[y[0]]
        self.counts[y[0]] += 1
        self.means[y[0]] += gap / self.counts[y[0]]
        self.scatter += np.outer(gap, X[0] - self.means[y[0]])
        return self

    def predict(self, X: NDArray) -> NDArray:
        shrunk = self.scatter
        if self.shrinkage:
            shrunk = (1 - self.shrinkage) * shrunk
            shrunk.flat[:: len(shrunk) + 1] += self.shrinkage * self.scatter.diagonal().mean()
        factor = cho_factor(shrunk, check_finite=False)
        weights = self.counts.sum() * cho_solve(factor, self.means.T, check_finite=False)
        intercepts = np.log(self.counts) - (self.means.T * weights).sum(axis=0) / 2
        return (X @ weights + intercepts).argmax(axis=1)


def with_pandas(use: Callable[[pd.DataFrame, pd.Series], object]) -> dict[str, Job]:
    """Jobs that read ``table.csv`` with each of pandas' engines, and ``use`` it."""

    def job(engine: str) -> None:
        table = pd.read_csv("table.csv", engine=engine)
        use(table, table.pop("kind"))

    return {"pandas": partial(job, "c"), "with PyArrow": partial(job, "pyarrow")}


def train(X: pd.DataFrame, y: pd.Series, solver: str = "lsqr") -> None:
    Path("model.pickle").write_bytes(pickle.dumps(LinearDiscriminantAnalysis(solver).fit(X, y)))


def load() -> LinearDiscriminantAnalysis:
    return pickle.loads(Path("model.pickle").read_bytes())


def predict(X: pd.DataFrame, _: pd.Series) -> None:
    chances = load().predict_proba(X)
    pd.DataFrame({"label": chances.argmax(axis=1), "probability": chances.max(axis=1)}).to_csv()
