"""Exact LDA, in place of scikit-learn's."""

import json
import warnings
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import Tags

from . import _labels, _native, _parameters
from ._exact_attributes import ExactAttributes
from ._flatten import Form, bits_of, flatten
from ._inputs import Array, as_weights, holds_pictures

if TYPE_CHECKING:
    from ._native import _Output

_NAMED_SHRINKAGE = {None: "none", "auto": "ledoit_wolf", "oas": "oas"}


class LinearDiscriminantAnalysis(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ExactAttributes
):
    """Gaussian classes with one covariance: scikit-learn's LDA with updates, merges and weights.

    ``X`` is a table ``(n, d)``, or samples of any one shape, such as trials ``(n, channels,
    times)``, which are flattened as they are. ``uint8`` images and lists of images of several
    sizes are pictures: later ones are brought to their size and to levels from 0 to 255.

    Parameters
    ----------
    solver : {"svd", "lsqr", "eigen"}, default="svd"
        All three run the same algorithm, predict the same and take every other parameter. As in
        scikit-learn, ``"svd"`` measures ``coef_``, ``decision_function`` and ``transform`` from
        the mean of the data, and the others from zero.
    shrinkage : None, "auto", "oas" or float, default=None
        A number from 0 to 1 blends the covariance with a multiple of the identity. ``"oas"``
        blends it with its diagonal, by a share that is estimated from the pooled correlations.
        ``"auto"`` is scikit-learn's Ledoit-Wolf estimate in ``fit``; ``partial_fit``, ``merge`` and
        ``forget`` use ``"oas"`` in its place.
    priors : array-like of shape (n_classes,), "equal" or None, default=None
        In the order of ``classes_``. By default, each class's share of the weight.
    n_components : int or None, default=None
        The most columns that ``transform`` gives: at most ``min(n_classes - 1, n_features)``.
    store_covariance : bool, default=False
        Has no effect: ``covariance_`` is always there, and computed when it is read.
    tol : float, default=1e-4
        A direction of the standardised data has no variance if its deviation is below this.
    covariance_estimator : estimator or None, default=None
        Anything with ``fit`` and ``covariance_``, fitted to each class in place of ``shrinkage``.
        It rules out sample weights, ``forgetting``, ``partial_fit``, ``merge`` and ``forget``.
    forgetting : float, default=1.0
        Each sample multiplies the weight of those before it by this, so the model follows a
        drifting signal and remembers about ``1 / (1 - forgetting)`` samples.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
        The weights of each class's score.
    intercept_ : ndarray of shape (n_classes,), or (1,) for two classes
        The constant of each class's score.
    means_ : ndarray of shape (n_classes, n_features)
        The class means.
    priors_ : ndarray of shape (n_classes,)
        The priors, which add up to 1.
    xbar_ : ndarray of shape (n_features,)
        The mean of the class means under the priors.
    covariance_ : ndarray of shape (n_features, n_features)
        The shrunk within-class covariance.
    scalings_ : ndarray of shape (n_features, rank)
        The discriminant axes, strongest first.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        The share of the between-class variance along each column of ``transform``.
    shrinkage_ : float
        The shrinkage in use, from 0 to 1.
    class_count_ : ndarray of shape (n_classes,)
        The summed weight of each class's samples.
    n_samples_seen_ : int
        How many samples the model has been given.
    n_features_in_ : int
        The number of columns, or of values in a sample.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had names that are all text.

    Examples
    --------
    >>> lda = LinearDiscriminantAnalysis().fit([[0.0], [1.0], [4.0], [5.0]], ["a", "a", "b", "b"])
    >>> lda.partial_fit([[9.0]], ["c"]).predict([[0.7], [8.0]]).tolist()
    ['a', 'c']
    """

    #: What the rows were flattened from; None for a table.
    _form: Form | None = None

    def __init__(
        self,
        solver: Literal["svd", "lsqr", "eigen"] = "svd",
        shrinkage: Literal["auto", "oas"] | float | None = None,
        priors: Any = None,
        n_components: int | None = None,
        store_covariance: bool = False,
        tol: float = 1e-4,
        covariance_estimator: Any = None,
        *,
        forgetting: float = 1.0,
    ) -> None:
        self.solver = solver
        self.shrinkage = shrinkage
        self.priors = priors
        self.n_components = n_components
        self.store_covariance = store_covariance
        self.tol = tol
        self.covariance_estimator = covariance_estimator
        self.forgetting = forgetting

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from ``X`` alone. A weight of 2 is the same as giving the sample twice."""
        return self._start(X, y, _labels.as_targets(y), sample_weight, is_stream=False)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn more samples. Any chunking and order gives the result of one ``fit``.

        New classes may come at any time. ``classes`` only gives them their place in ``classes_``
        beforehand; until a class has a sample, its probability is 0.
        """
        self._refuse_covariance_estimator("partial_fit")
        targets = _labels.as_targets(y)
        is_fitted = self.__sklearn_is_fitted__()
        if classes is not None and not (is_fitted and np.array_equal(classes, self.classes_)):
            targets = targets.including(classes)
        if not is_fitted:
            return self._start(X, y, targets, sample_weight, is_stream=True)
        rows = self._rows(X)
        _labels.check_same_kind(self.classes_, targets.classes)
        self._follow_parameters()
        try:
            weights = as_weights(sample_weight, len(rows))
            _native.exact_update(self._model, rows, targets.native(), weights)
        finally:
            self._note_classes(targets.classes)
        return self

    def merge(self, other: "LinearDiscriminantAnalysis") -> Self:
        """Add all that ``other`` has learnt, as if this model had seen its samples too.

        This model changes and keeps its parameters; ``other`` stays as it is.
        """
        if not isinstance(other, LinearDiscriminantAnalysis):
            raise TypeError(f"Only another {type(self).__name__} can be merged, not {other!r}.")
        self._refuse_covariance_estimator("merge")
        ours, theirs = self._fitted(), other._fitted()
        names = ours.columns(), theirs.columns()
        if None not in names and names[0] != names[1]:
            raise ValueError("The models' columns differ in their names or their order.")
        _labels.check_same_kind(self.classes_, other.classes_)
        self._follow_parameters()
        _native.exact_merge(ours, theirs)
        self._note_classes(other.classes_)
        return self

    def forget(self, label: Any) -> Self:
        """Remove a class: its label, weight, mean and prior.

        A model of wide data becomes the one that never saw the class. Otherwise the class's
        spread about its own mean stays part of the shared covariance. Either way,
        ``shrinkage="auto"`` gives way to ``"oas"``.
        """
        self._refuse_covariance_estimator("forget")
        model = self._fitted()
        self._follow_parameters()
        self._forget(label)
        self.priors = self._parameters_of(json.loads(model.settings()))["priors"]
        return self

    def settle(self) -> Self:
        """Sum up the latest rows of a stream, which the model otherwise holds and saves as given.

        Call it before you share a model that has learnt a few rows at a time. Answers change by
        no more than rounding.
        """
        _native.exact_settle(self._fitted())
        return self

    def predict(self, X: Any) -> Array:
        """Return the most probable label of each sample."""
        best = _native.exact_predict(self._fitted(), self._rows(X), len(self._labels))
        return self._labels[best]

    def predict_proba(self, X: Any) -> Array:
        """Return the posterior of each class: ``(n, n_classes)``."""
        return self._by_class(self._apply(X, "probabilities"))

    def predict_log_proba(self, X: Any) -> Array:
        """Return the logarithm of each posterior, which does not underflow."""
        return self._by_class(self._apply(X, "log_probabilities"))

    def decision_function(self, X: Any) -> Array:
        """Return each class's score, ``(n, n_classes)``; for two classes, log odds, ``(n,)``."""
        self._fitted()
        if len(self.classes_) != 2:
            return self._by_class(self._apply(X, "scores"))
        odds = self._apply(X, "log_odds")[:, 0]
        return odds if self._places is None else -odds

    def transform(self, X: Any) -> Array:
        """Return the discriminant coordinates, in which ``covariance_`` becomes the identity."""
        return self._apply(X, "coordinates")

    def _apply(self, X: Any, output: "_Output") -> Array:
        return _native.exact_apply(self._fitted(), self._rows(X), len(self._labels), output)

    def _rows(self, X: Any) -> Array:
        shape = None
        if not holds_pictures(X):
            rows = self._table(X.toarray() if hasattr(X, "tocsr") else X, reset=False)
        elif (frame := _native.Frame.of(self._model)) is not None:
            rows = frame.rows(self._pictures(X, reset=False))
        else:
            flat = flatten(X)
            if flat is None or (self._form is not None and flat[1].shape != self._form.shape):
                found = "several shapes or types" if flat is None else f"the shape {flat[1].shape}"
                raise ValueError(
                    f"X has samples of {found}, but the model learnt from {self._sample_shape}."
                )
            rows, shape = self._table(flat[0], reset=False), flat[1].shape
        if self._form is not None:
            _native.exact_check_samples(self._model, rows, shape, bits_of(X))
        return rows

    def _first_rows(self, X: Any) -> tuple[Array, Form | None, _native.Frame | None]:
        """Return the rows of a fit, with what the model needs to read later samples alike."""
        if not holds_pictures(X):
            return self._table(X, reset=True), None, None
        rows, form = flatten(X) or (None, None)
        if form is not None and not form.is_picture:
            return self._table(rows, reset=True), form, None
        pictures = self._pictures(X, reset=True)
        frame = _native.Frame(pictures, None if form is None else (form.shape[1], form.shape[0]))
        return frame.rows(pictures), form, frame

    def _describe(self, candidates: Array) -> None:
        super()._describe(candidates)
        form = _native.exact_form(self._model)
        self._form = None if form is None else Form(tuple(form[0]), form[1])

    def _start(
        self, X: Any, y: Any, targets: _labels.Targets, sample_weight: Any, *, is_stream: bool
    ) -> Self:
        settings = self._settings()
        with self._refitting():
            rows, form, frame = self._first_rows(X)
            weights = as_weights(sample_weight, len(rows))
            if weights is not None or self.forgetting != 1:
                self._refuse_covariance_estimator("sample_weight or forgetting")
            model = _native.exact_fit(
                json.dumps(settings), rows, targets.native(), weights, frame, is_stream
            )
            if form is not None:
                _native.exact_set_form(model, *form)
            if self.covariance_estimator is not None:
                _native.exact_set_covariance(model, self._estimate_covariance(rows, targets))
            if isinstance(settings["priors"], dict) and abs(np.sum(self.priors) - 1) > 1e-5:
                warnings.warn("The priors do not sum to 1, so they are rescaled.", stacklevel=3)
            self._adopt(model, targets.classes, y)
            self._applied = settings if self.covariance_estimator is None else {}
        return self

    def _estimate_covariance(self, rows: Array, targets: _labels.Targets) -> Array:
        pooled = np.zeros((rows.shape[1], rows.shape[1]))
        for code in range(len(targets.classes)):
            estimator, own = (
                clone(self.covariance_estimator, safe=False),
                rows[targets.codes == code],
            )
            estimator.fit(own)
            if not hasattr(estimator, "covariance_"):
                raise ValueError(
                    f"{type(estimator).__name__} does not have a covariance_ attribute"
                )
            pooled += len(own) / len(rows) * np.atleast_2d(estimator.covariance_)
        return pooled

    def _refuse_covariance_estimator(self, feature: str) -> None:
        if self.covariance_estimator is not None:
            raise ValueError(
                f"{feature} cannot be used with a covariance_estimator; use shrinkage."
            )

    def _follow_parameters(self) -> None:
        """Apply what ``set_params`` has changed since the model last learnt."""
        settings = self._settings()
        if settings != self.__dict__.get("_applied"):
            if settings != json.loads(self._model.settings()):
                _native.exact_reconfigure(self._model, json.dumps(settings))
            self._applied = settings

    def _settings(self) -> dict[str, Any]:
        shrinkage: Any = self.shrinkage
        if shrinkage is None or isinstance(shrinkage, str):
            if shrinkage not in _NAMED_SHRINKAGE:
                _parameters.refuse("shrinkage", "None, 'auto', 'oas' or a number", shrinkage)
            shrinkage = _NAMED_SHRINKAGE[shrinkage]
        else:
            shrinkage = {"fixed": _parameters.number("shrinkage", shrinkage)}
        priors: Any = "observed"
        if isinstance(self.priors, str):
            priors = _parameters.choice("priors", self.priors, ["equal"])
        elif self.priors is not None:
            if np.ndim(self.priors) != 1:
                _parameters.refuse("priors", "one number for each class", self.priors)
            priors = {"given": [_parameters.number("priors", prior) for prior in self.priors]}
        if self.covariance_estimator is not None:
            if not hasattr(self.covariance_estimator, "fit"):
                _parameters.refuse(
                    "covariance_estimator", "an estimator", self.covariance_estimator
                )
            if self.shrinkage not in (None, 0):
                raise ValueError("Only one of covariance_estimator and shrinkage can be set.")
        _parameters.flag("store_covariance", self.store_covariance)
        components = self.n_components
        return {
            "shrinkage": shrinkage,
            "priors": priors,
            "components": None
            if components is None
            else _parameters.whole("n_components", components, 1),
            "forgetting": _parameters.number("forgetting", self.forgetting),
            "tolerance": _parameters.number("tol", self.tol),
            "centred": _parameters.choice("solver", self.solver, ("svd", "lsqr", "eigen")) == "svd",
        }

    @classmethod
    def _parameters_of(cls, settings: dict[str, Any]) -> dict[str, Any]:
        shrinkage, priors = settings["shrinkage"], settings["priors"]
        names = {native: name for name, native in _NAMED_SHRINKAGE.items()}
        return {
            "solver": "svd" if settings["centred"] else "eigen",
            "shrinkage": shrinkage["fixed"] if isinstance(shrinkage, dict) else names[shrinkage],
            "priors": priors["given"]
            if isinstance(priors, dict)
            else {"equal": "equal"}.get(priors),
            "n_components": settings["components"],
            "tol": settings["tolerance"],
            "forgetting": settings["forgetting"],
        }

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
