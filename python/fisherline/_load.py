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
        Fitted, with the parameters that it was trained with.

    Raises
    ------
    OSError
        If the file cannot be read.
    ValueError
        If it is not a model, is damaged or comes from a newer format.
    """
    model = _native.Model.load(path)
    return getattr(fisherline, _ESTIMATORS[model.kind()])._from_model(model)
