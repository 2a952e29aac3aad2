"""Opening a model file of any kind."""

from os import PathLike
from typing import Any

import fisherline

from . import _native

_ESTIMATORS = {
    "exact": "LinearDiscriminantAnalysis",
    "robust": "RobustLDA",
    "boosted": "BoostedLDA",
    "detector": "Detector",
}


def load(path: str | PathLike[str]) -> Any:
    """Open a model that Python, Rust or the command line saved. Loading runs no code.

    Returns
    -------
    LinearDiscriminantAnalysis, RobustLDA, BoostedLDA or Detector
        Fitted, with the parameters that shape its answers. ``solver="lsqr"`` comes back as
        ``"eigen"``, which is the same. A ``covariance_estimator`` is code and is not saved: the
        model keeps its covariance and refuses to learn, and reads ``shrinkage="auto"``.

    Raises
    ------
    OSError
        If the file cannot be read.
    ValueError
        If it is not a model, is damaged or comes from a newer format.
    """
    model = _native.Model.load(path)
    return getattr(fisherline, _ESTIMATORS[model.kind()])._from_model(model)
