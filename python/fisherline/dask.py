"""Exact LDA on a cluster. Install it with ``pip install "fisherline[dask]"``."""

import copy
from typing import Any

import numpy as np
from sklearn.base import clone

from . import _native
from ._exact import LinearDiscriminantAnalysis

__all__ = ["fit"]

#: How many models one task merges.
_BRANCHES = 8


def fit(
    estimator: LinearDiscriminantAnalysis, X: Any, y: Any, sample_weight: Any = None
) -> LinearDiscriminantAnalysis:
    """Fit ``estimator`` to Dask arrays or frames, on the current client or scheduler.

    Each partition is summed up where it lies, and the sums are merged in a tree. The result is
    that of ``estimator.fit`` on all rows, except that ``shrinkage="auto"`` becomes ``"oas"``.
    Partitions may be empty or lack classes.

    Parameters
    ----------
    estimator : LinearDiscriminantAnalysis
        It is fitted in place, and returned.
    X : Dask array or DataFrame of shape (n, d)
        The samples.
    y, sample_weight : Dask array or Series of shape (n,)
        Partitioned like ``X``. If ``X`` is an array whose chunks have known sizes, they may be
        chunked otherwise, or be NumPy arrays.
    """
    import dask

    if not isinstance(estimator, LinearDiscriminantAnalysis):
        raise TypeError(f"Only a LinearDiscriminantAnalysis can be merged, not {estimator!r}.")
    if not dask.is_dask_collection(X):
        raise TypeError("X must be a Dask array or DataFrame; for others, call estimator.fit.")
    if estimator.forgetting != 1:
        raise ValueError("forgetting needs the rows in order, so it cannot be used on a cluster.")
    estimator._refuse_covariance_estimator("Dask")
    estimator._settings()

    tables = _partitions(X, X, "X")
    labels = _partitions(y, X, "y")
    weights = (
        [None] * len(tables)
        if sample_weight is None
        else _partitions(sample_weight, X, "sample_weight")
    )
    blank = clone(estimator)
    models = [
        dask.delayed(_summarise)(blank, number, *parts)
        for number, parts in enumerate(zip(tables, labels, weights, strict=True))
    ]
    while len(models) > 1:
        starts = range(0, len(models), _BRANCHES)
        models = [dask.delayed(_merge)(*models[start : start + _BRANCHES]) for start in starts]
    merged = models[0].compute()
    if merged is None:
        raise ValueError("There are no rows to learn from.")
    _native.exact_check_complete(merged._model)
    estimator.__dict__.pop("feature_names_in_", None)
    parameters = estimator.get_params(deep=False)
    estimator.__dict__.update(merged.__dict__, **parameters)
    return estimator


def _partitions(collection: Any, X: Any, name: str) -> list[Any]:
    """Return a task for each run of rows, cut where those of ``X`` are if that is known."""
    import dask.array

    if isinstance(X, dask.array.Array) and not np.isnan(X.shape[0]):
        if isinstance(collection, dask.array.Array) or not dask.is_dask_collection(collection):
            collection = dask.array.asarray(collection)
        elif collection.npartitions != X.numblocks[0]:
            collection = collection.to_dask_array(lengths=True)
        if isinstance(collection, dask.array.Array) and not np.isnan(collection.shape[0]):
            if len(collection) != len(X):
                raise ValueError(f"X has {len(X)} rows, but {name} has {len(collection)}.")
            collection = collection.rechunk({0: X.chunks[0]})
    if not dask.is_dask_collection(collection):
        raise TypeError(f"{name} must be a Dask array or Series that is partitioned like X.")
    if isinstance(collection, dask.array.Array) and collection.ndim > 1:
        collection = collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
    # Optimising each collection apart would read their common source once for each.
    parts = list(np.ravel(collection.to_delayed(optimize_graph=False)))
    expected = X.numblocks[0] if isinstance(X, dask.array.Array) else X.npartitions
    if len(parts) != expected:
        raise ValueError(f"X has {expected} partitions, but {name} has {len(parts)}.")
    return parts


def _summarise(
    blank: LinearDiscriminantAnalysis, number: int, X: Any, y: Any, sample_weight: Any
) -> LinearDiscriminantAnalysis | None:
    if len(X) == len(y) == 0:
        return None
    model: LinearDiscriminantAnalysis = clone(blank)
    try:
        return model.partial_fit(X, y, sample_weight=sample_weight)
    except ValueError as error:
        raise ValueError(f"In partition {number}: {error}") from error


def _merge(*models: LinearDiscriminantAnalysis | None) -> LinearDiscriminantAnalysis | None:
    merged = None
    for model in models:
        if model is not None:
            # A task may be run again, so it must not change its inputs.
            merged = copy.deepcopy(model) if merged is None else merged.merge(model)
    return merged
