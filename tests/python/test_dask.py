"""Fitting on a cluster of two worker processes gives the model of all the rows."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from tables import assert_close, blobs

import fisherline
from fisherline import LinearDiscriminantAnalysis as LDA

X, y = blobs(600, 8, 4)
# Sorted by class, so that most partitions lack most classes.
X, y = X[y.argsort()], np.sort(y)
CHUNKS = (0, 100, 1, 0, 49, *[45] * 10, 0)

pytestmark = pytest.mark.usefixtures("cluster")


@pytest.fixture(scope="module")
def cluster():
    settings = {"n_workers": 2, "threads_per_worker": 1, "processes": True}
    with (
        LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **settings) as workers,
        Client(workers),
    ):
        yield


@pytest.mark.parametrize(("shrinkage", "stand_in"), [(None, None), (0.2, 0.2), ("auto", "oas")])
def test_arrays(shrinkage, stand_in):
    weights = np.linspace(0.5, 2, len(y))
    settings = {"priors": [0.1, 0.2, 0.3, 0.4], "n_components": 2}
    model = LDA(shrinkage=shrinkage, **settings)
    fisherline.dask.fit(model, da.from_array(X, (CHUNKS, 3)), da.from_array(y, 77), weights)
    expected = LDA(shrinkage=stand_in, **settings).fit(X, y, weights)
    assert_close(model.decision_function(X), expected.decision_function(X))
    assert_close(model.transform(X), expected.transform(X))


def test_trials():
    trials = (X * np.linspace(1, 30, len(X))[:, None]).reshape(-1, 2, 4)
    model = fisherline.dask.fit(LDA(), da.from_array(trials, (CHUNKS, 1, 4)), y)
    assert_close(model.predict_proba(trials), LDA().fit(trials, y).predict_proba(trials))


def test_frames_keep_their_names_and_labels():
    table = pd.DataFrame(X, columns=list("abcdefgh")).assign(kind=np.array(list("wxyz"))[y])
    parts = dd.from_pandas(table, npartitions=12)
    parts, table = parts[parts.kind != "x"], table[table.kind != "x"]
    model = fisherline.dask.fit(LDA(), parts.drop(columns="kind"), parts.kind)
    assert model.feature_names_in_.tolist() == list("abcdefgh")
    assert model.classes_.tolist() == list("wyz")
    assert_close(model.coef_, LDA().fit(table.drop(columns="kind"), table.kind).coef_)


@pytest.mark.parametrize(
    ("estimator", "rows", "labels", "message"),
    [
        (LDA(), X[:0], y[:0], "no rows"),
        (LDA(), X, y[1:], "600 rows, but y has 599"),
        (LDA(n_components=4), X, y, "n_components cannot be larger"),
        (LDA(forgetting=0.9), X, y, "needs the rows in order"),
        (LDA(), np.where(np.arange(600)[:, None] == 250, np.nan, X), y, "partition 2: .* row 50"),
    ],
)
def test_a_mistake_is_named(estimator, rows, labels, message):
    with pytest.raises(ValueError, match=message):
        fisherline.dask.fit(estimator, da.from_array(rows, (100, 8)), labels)
    assert not hasattr(estimator, "classes_")
