"""Boosted LDA beside LightGBM, both at their default settings."""

from functools import cache, partial

import numpy as np
from common.table_peers import with_pandas
from lightgbm import LGBMClassifier

import fisherline

from .case import Case
from .inputs import Table, shells, views, write_csv

TABLES = [(311, 7), (3_001, 23), (30_011, 23)]
PATCHES = [61, 301, 3_001]


@cache
def samples(size: int, patches: bool) -> Table:
    return views(PATCHES[size], 3, 19, 23) if patches else shells(*TABLES[size])


def prepared(size: int, patches: bool) -> tuple[np.ndarray, np.ndarray, str, str]:
    """The samples, also saved for Rust, their description and their kind."""
    X, y = samples(size, patches)
    np.savez("data.npz", X=X, y=y)
    if patches:
        return X, y, f"{len(X):,} of {X.shape[2]}×{X.shape[1]}", "images"
    return X, y, f"{len(X):,} × {X.shape[1]}", "rows"


def trees(X: np.ndarray, y: np.ndarray) -> LGBMClassifier:
    return LGBMClassifier(verbose=-1, n_jobs=2).fit(np.reshape(X, (len(X), -1)), y)


def fit(size: int, patches: bool = False) -> Case:
    X, y, text, kind = prepared(size, patches)
    job = partial(fisherline.BoostedLDA().fit, X, y)
    return Case(text, f"boosted fit {kind}", job, {"LightGBM": partial(trees, X, y)})


def predict(size: int, patches: bool = False) -> Case:
    """With models of the usual input, or of the small one."""
    X, _, text, kind = prepared(size, patches)
    lessons = samples(min(size, 1), patches)
    model = fisherline.BoostedLDA().fit(*lessons)
    model.save("model.lda")
    peers = {"LightGBM": partial(trees(*lessons).booster_.predict, X.reshape(len(X), -1))}
    return Case(text, f"boosted predict {kind}", partial(model.predict, X), peers)


def train_command(size: int) -> Case:
    peers = with_pandas(lambda X, y: trees(X.to_numpy(), y).booster_.save_model("model.txt"))
    text, arguments = write_csv(*samples(size, False)), "train table.csv --method boosted"
    return Case(text, f"{arguments} -o model.lda --force", peers={"LightGBM": peers["pandas"]})
