"""What every estimator shares: a native model, its file, its classes and the checks of input."""

import copy
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _labels, _native
from ._inputs import FLOATS, Array, Pictures, as_pictures, plain_table


class Estimator(BaseEstimator):
    """An estimator whose fitted state is a native model, which pickles as its model file."""

    _model: _native.Model

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file, which :func:`fisherline.load`, Rust and the command line open.

        An existing file is replaced in one step.
        """
        self._fitted().save(path)

    def __copy__(self) -> Self:
        # The native model changes in place, so two estimators must not share one.
        twin = type(self).__new__(type(self))
        twin.__dict__.update(self.__dict__)
        if self.__sklearn_is_fitted__():
            twin._model = copy.deepcopy(self._model)
        return twin

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def _fitted(self) -> _native.Model:
        if "_model" not in self.__dict__:
            check_is_fitted(self)
        return self._model

    @classmethod
    def _from_model(cls, model: _native.Model) -> Self:
        estimator = cls(**cls._parameters_of(json.loads(model.settings())))
        estimator._model = model
        return estimator

    @classmethod
    def _parameters_of(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Return the constructor's arguments for the settings of a model file."""
        raise NotImplementedError


class Classifier(ClassifierMixin, Estimator):
    """An estimator of classes, from tables or pictures.

    A subclass fits inside ``with self._refitting():`` and ends with ``self._adopt(...)``.
    """

    classes_: Array
    n_features_in_: int
    #: ``(columns,)`` or ``(height, width, channels)``
    _sample_shape: tuple[int, ...]
    #: The labels in the native model's order, which its predictions index.
    _labels: Array
    #: For each of ``classes_`` its number in the native model; None if that is its own.
    _places: Array | None

    @classmethod
    def _from_model(cls, model: _native.Model) -> Self:
        estimator = super()._from_model(model)
        estimator._describe(np.unique(_labels.from_plain(model.labels())))
        if (columns := model.columns()) is not None:
            estimator.feature_names_in_ = np.array(columns, dtype=object)
        return estimator

    @contextmanager
    def _refitting(self) -> Iterator[None]:
        """Leave the estimator as it was if a fit fails or is interrupted."""
        before = self.__dict__.copy()
        self.__dict__.pop("feature_names_in_", None)
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _adopt(self, model: _native.Model, classes: Array, y: Any) -> None:
        """Take a newly fitted model, and give it the names that the command line matches."""
        if "feature_names_in_" in self.__dict__:
            target = getattr(y, "name", None)
            columns = self.feature_names_in_.tolist()
            model.name(
                columns, target if isinstance(target, str) and target not in columns else None
            )
        self._model = model
        self._describe(classes)

    def _describe(self, candidates: Array) -> None:
        """Set the attributes that follow from the model; its classes are among ``candidates``."""
        self._sample_shape = tuple(self._model.sample_shape())
        self.n_features_in_ = math.prod(self._sample_shape)
        places = np.array(self._model.find(_labels.plain_labels(candidates)))
        self.classes_, places = candidates[places >= 0], places[places >= 0]
        self._labels = self.classes_[places.argsort()]
        self._places = None if (places[:-1] < places[1:]).all() else places

    def _note_classes(self, offered: Array) -> None:
        """Follow the model after it may have learnt some of ``offered``."""
        if self._model.class_count() != len(self.classes_):
            self._describe(_labels.union(self.classes_, offered))

    def _forget(self, label: Any) -> None:
        self._fitted().forget(_labels.plain_labels(np.array([label]))[0])
        self._describe(self.classes_)

    def _by_class(self, columns: Array) -> Array:
        """Bring the last axis from the native model's order to that of ``classes_``."""
        return columns if self._places is None else columns[..., self._places]

    def _table(self, X: Any, *, reset: bool) -> Array:
        """Check a table as scikit-learn does, but leave NaN to the native module."""
        if (plain := plain_table(X)) is not None:
            table, names = plain
            if reset:
                if names is not None:
                    self.feature_names_in_ = np.array(names, dtype=object)
                return table
            known = self.__dict__.get("feature_names_in_")
            has_same_names = names == (None if known is None else known.tolist())
            if has_same_names and table.shape[1] == self.n_features_in_:
                return table
        table = validate_data(self, X, reset=reset, dtype=list(FLOATS), ensure_all_finite=False)
        return np.require(np.asarray(table), requirements="A")

    def _table_if_learnt_so(self, X: Any, *, reset: bool) -> Array:
        """Check a table, which a model of images refuses."""
        if not reset and len(self._sample_shape) > 1:
            raise ValueError(
                f"The model learnt from images, but X has the shape {np.shape(X)}: pass "
                "(n, h, w), (n, h, w, 3) or, for a single image, [image]."
            )
        return self._table(X, reset=reset)

    def _pictures(self, X: Any, mask: Any = None, *, reset: bool) -> Pictures:
        """Check images, of which a lone colour one would otherwise pass for many narrow ones."""
        shape: tuple[int, ...] = getattr(X, "shape", ())
        if not reset and len(shape) == 3 and shape[2] == 3 and self._sample_shape[1:2] != (3,):
            raise ValueError(f"X has the shape {shape} of one colour image; pass [image].")
        return as_pictures(X, mask)


def decision(scores: Array) -> Array:
    """Return scores as scikit-learn does: for two classes, the lead of the second."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores
