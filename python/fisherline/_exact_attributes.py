"""The fitted attributes of exact LDA."""

from typing import TYPE_CHECKING

import numpy as np

from . import _native
from ._base import Classifier
from ._inputs import Array

if TYPE_CHECKING:
    from ._native import _Quantity


class ExactAttributes(Classifier):
    """Read-only attributes, computed when they are read, so that learning never waits for them.

    Arrays are ``float32`` if all samples were.
    """

    @property
    def coef_(self) -> Array:
        """The weights of each class's score: ``(n_classes, n_features)``; for two, one row."""
        return self._narrowed(self._contrasted(self._quantity("coefficients").T).T)

    @property
    def intercept_(self) -> Array:
        """The constant of each class's score: ``(n_classes,)``; one value for two classes."""
        return self._narrowed(self._contrasted(self._quantity("intercepts")[0]))

    @property
    def means_(self) -> Array:
        """The class means: ``(n_classes, n_features)``."""
        return self._narrowed(self._by_class(self._quantity("means").T).T)

    @property
    def priors_(self) -> Array:
        """The priors, which add up to 1: ``(n_classes,)``."""
        return self._narrowed(self._by_class(self._quantity("priors")[0]))

    @property
    def xbar_(self) -> Array:
        """The mean of the class means under the priors: ``(n_features,)``."""
        return self._narrowed(self._quantity("centre")[0])

    @property
    def covariance_(self) -> Array:
        """The shrunk within-class covariance: ``(n_features, n_features)``, however large."""
        return self._narrowed(self._quantity("covariance"))

    @property
    def scalings_(self) -> Array:
        """The discriminant axes, strongest first: ``(n_features, rank)``."""
        return self._narrowed(self._quantity("axes").T)

    @property
    def explained_variance_ratio_(self) -> Array:
        """The share of the between-class variance along each column of ``transform``."""
        return self._narrowed(self._quantity("explained_variance")[0])

    @property
    def shrinkage_(self) -> float:
        """The shrinkage in use, from 0 to 1; for Ledoit-Wolf, its mean over the samples."""
        return float(self._quantity("shrinkage")[0, 0])

    @property
    def class_count_(self) -> Array:
        """The summed weight of each class's samples: ``(n_classes,)``."""
        return self._by_class(self._quantity("class_weights")[0])

    @property
    def n_samples_seen_(self) -> int:
        """How many samples the model has been given."""
        return _native.exact_tally(self._fitted())[0]

    @property
    def _n_features_out(self) -> int:
        return len(self.explained_variance_ratio_)

    def _quantity(self, name: "_Quantity") -> Array:
        return _native.exact_quantity(self._fitted(), name)

    def _contrasted(self, by_class: Array) -> Array:
        ordered = self._by_class(by_class)
        return np.diff(ordered) if len(self.classes_) == 2 else ordered

    def _narrowed(self, values: Array) -> Array:
        is_single = _native.exact_tally(self._model)[1]
        return values.astype(np.float32) if is_single else values
