"""Linear discriminant analysis that keeps learning, sees through occlusion and trains detectors."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import __version__

if TYPE_CHECKING:
    from . import dask
    from ._boosted import BoostedLDA
    from ._detector import Detector
    from ._exact import LinearDiscriminantAnalysis
    from ._load import load
    from ._robust import Recognition, RobustLDA

__all__ = [
    "BoostedLDA",
    "Detector",
    "LinearDiscriminantAnalysis",
    "Recognition",
    "RobustLDA",
    "__version__",
    "dask",
    "load",
]

# Imported on first use, so that the command does not wait a second for scikit-learn.
_MODULES = {
    "BoostedLDA": "._boosted",
    "Detector": "._detector",
    "LinearDiscriminantAnalysis": "._exact",
    "Recognition": "._robust",
    "RobustLDA": "._robust",
    "load": "._load",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "dask":
            return import_module(".dask", __name__)
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(_MODULES[name], __name__), name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
