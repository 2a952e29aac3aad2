"""Boosted LDA."""

import json
import math
from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np

from . import _labels, _native, _parameters
from ._base import Classifier, decision
from ._inputs import Array, Pictures, as_weights, holds_pictures
from ._progress import watcher

#: What ``algorithm="paper"`` takes, with the defaults, which ``"auto"`` insists on.
_PAPER_DEFAULTS = {"marginals": "gaussian", "n_axes": None, "variance_share": 0.9}


class BoostedLDA(Classifier):
    """A nonlinear classifier of many small discriminants, each fitted to the errors before it.

    ``X`` is a table ``(n, d)``, or images: ``(n, h, w)``, ``(n, h, w, 3)`` or a list of any
    sizes. A sample of weight 2 gives the same model as that sample twice, in any order.

    Parameters
    ----------
    n_rounds : int or None, default=None
        The rounds of boosting. None is at most 400 for a table and 1,200 for images, and fewer
        once every sample is fitted; in the paper's algorithm it is 100.
    algorithm : {"auto", "paper"}, default="auto"
        Local axes with smooth histogram outputs and logistic weights, or Figure 1 of Tanigawa
        and Kurita: LDA on masked scatter, naive Bayes and exponential weights.
    basis : {"gradients", "pixels", "haar"} or None, default=None
        The features of an image. None is gradients, or pixels in the paper's algorithm.
    mask_sigma : float or None, default=None
        The width in pixels of the Gaussian mask that keeps an axis local; ``math.inf`` is no
        mask. None is a mixture of widths or, in the paper's algorithm, 1 on pixels and 5 for Haar.
    mirror : bool, default=False
        Whether the mirror image of a sample is of the same class.
    n_copies : int or None, default=None
        The slightly warped copies of each image that are learnt. None is more for fewer images,
        and none in the paper's algorithm.
    size : (width, height) or None, default=None
        What images are brought to. None is their median shape, reduced if it is large.
    colour : bool or None, default=None
        Whether colour is kept. By default it is if half of the images have it.
    marginals : {"gaussian", "histogram"}, default="gaussian"
        How the paper's rounds describe a class along an axis.
    n_axes : int or None, default=None
        The axes of each of the paper's rounds. None is one fewer than there are classes.
    variance_share : float, default=0.9
        The share of the variance of images that the paper's PCA keeps.
    early_stopping : bool, default=False
        Whether to hold samples back, and keep the rounds up to the lowest log loss on them.
    validation_fraction : float, default=0.1
        The share of each class that early stopping holds back.
    n_iter_no_change : int, default=30
        How many rounds without a new lowest loss end the training.
    verbose : bool, default=False
        Whether progress is printed on standard error.
    random_state : int, RandomState or None, default=None
        Seeds the warps, the choice of features and the held-back samples. None is seed 0.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of values in a row, or in an image at the model's size.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The columns' names, if ``X`` was a table with names that are all text.
    """

    def __init__(
        self,
        n_rounds: int | None = None,
        *,
        algorithm: Literal["auto", "paper"] = "auto",
        basis: Literal["gradients", "pixels", "haar"] | None = None,
        mask_sigma: float | None = None,
        mirror: bool = False,
        n_copies: int | None = None,
        size: tuple[int, int] | None = None,
        colour: bool | None = None,
        marginals: Literal["gaussian", "histogram"] = "gaussian",
        n_axes: int | None = None,
        variance_share: float = 0.9,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 30,
        verbose: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_rounds = n_rounds
        self.algorithm = algorithm
        self.basis = basis
        self.mask_sigma = mask_sigma
        self.mirror = mirror
        self.n_copies = n_copies
        self.size = size
        self.colour = colour
        self.marginals = marginals
        self.n_axes = n_axes
        self.variance_share = variance_share
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit every round. Only the ratios of the weights matter."""
        settings = json.dumps(self._settings())
        with self._refitting():
            samples, targets = self._samples(X, reset=True), _labels.as_targets(y)
            weights = as_weights(sample_weight, len(targets.codes))
            model = _native.boosted_fit(
                settings, samples, targets.native(), weights, watcher(self.verbose)
            )
            self._adopt(model, targets.classes, y)
        return self

    def predict(self, X: Any) -> Array:
        """Return the most probable label of each sample."""
        return self._best(self._apply(X, as_probabilities=False))

    def predict_proba(self, X: Any) -> Array:
        """Return the probability of each class: ``(n, n_classes)``."""
        return self._apply(X, as_probabilities=True)

    def decision_function(self, X: Any) -> Array:
        """Return the summed votes for each class, or for two the lead of the second, ``(n,)``.

        They are log probabilities up to a constant or, in the paper's algorithm, sums of
        posteriors.
        """
        return decision(self._apply(X, as_probabilities=False))

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """Yield :meth:`predict` after the first round, after the second, and so on."""
        return map(self._best, self._stages(X, as_probabilities=False))

    def staged_predict_proba(self, X: Any) -> Iterator[Array]:
        """Yield :meth:`predict_proba` after each round."""
        return self._stages(X, as_probabilities=True)

    def staged_decision_function(self, X: Any) -> Iterator[Array]:
        """Yield :meth:`decision_function` after each round."""
        return map(decision, self._stages(X, as_probabilities=False))

    def coordinates(self, X: Any, round: int = 0) -> Array:
        """Return where the samples lie on the axes of a round, counted from 0: ``(n, axes)``."""
        index = _parameters.whole("round", round)
        return _native.boosted_coordinates(self._fitted(), self._samples(X), index)

    def loadings(self, round: int = 0) -> Array:
        """Return a round's first axis: a weight for each standardised column, or ``(h, w)``.

        Gradient features give the size of their weights, without a sign.
        """
        index = _parameters.whole("round", round)
        return self._like_sample(_native.boosted_loadings(self._fitted(), index))

    @property
    def feature_importances_(self) -> Array:
        """How much the rounds rely on each column, or on each pixel ``(h, w)``. They sum to 1."""
        return self._like_sample(_native.boosted_importances(self._fitted()))

    @property
    def n_rounds_(self) -> int:
        """The rounds that the model has, which may be fewer than the most allowed."""
        return _native.boosted_rounds(self._fitted())

    def _apply(self, X: Any, *, as_probabilities: bool) -> Array:
        model = self._fitted()
        return self._by_class(_native.boosted_apply(model, self._samples(X), as_probabilities))

    def _stages(self, X: Any, *, as_probabilities: bool) -> Iterator[Array]:
        model = self._fitted()
        return map(self._by_class, _native.Stages(model, self._samples(X), as_probabilities))

    def _best(self, votes: Array) -> Array:
        return np.asarray(self.classes_[votes.argmax(axis=1)])

    def _like_sample(self, values: list[float]) -> Array:
        return np.reshape(values, self._sample_shape[:2])

    def _samples(self, X: Any, *, reset: bool = False) -> Array | Pictures:
        if holds_pictures(X):
            return self._pictures(X, reset=reset)
        return self._table_if_learnt_so(X, reset=reset)

    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {
            "algorithm": self._algorithm(),
            "mask": "auto",
            "mirror": _parameters.flag("mirror", self.mirror),
            "size": _parameters.size("size", self.size),
            "seed": _parameters.seed(self.random_state),
        }
        if self.n_rounds is not None:
            settings["rounds"] = _parameters.whole("n_rounds", self.n_rounds, 1)
        if self.basis is not None:
            bases = ("gradients", "pixels", "haar")
            settings["basis"] = _parameters.choice("basis", self.basis, bases)
        if self.mask_sigma == math.inf:
            settings["mask"] = "off"
        elif self.mask_sigma is not None:
            settings["mask"] = {"sigma": _parameters.number("mask_sigma", self.mask_sigma)}
        if self.n_copies is not None:
            settings["copies"] = _parameters.whole("n_copies", self.n_copies)
        if self.colour is not None:
            settings["colour"] = _parameters.flag("colour", self.colour)
        if _parameters.flag("early_stopping", self.early_stopping):
            settings["early_stopping"] = {
                "share": _parameters.number("validation_fraction", self.validation_fraction),
                "patience": _parameters.whole("n_iter_no_change", self.n_iter_no_change, 1),
            }
        return settings

    def _algorithm(self) -> str | dict[str, Any]:
        if _parameters.choice("algorithm", self.algorithm, ("auto", "paper")) == "auto":
            for name, default in _PAPER_DEFAULTS.items():
                if (value := getattr(self, name)) != default:
                    _parameters.refuse(name, f"{default!r} unless algorithm='paper'", value)
            return "auto"
        paper = {
            "marginals": _parameters.choice("marginals", self.marginals, ("gaussian", "histogram")),
            "axes": None if self.n_axes is None else _parameters.whole("n_axes", self.n_axes, 1),
            "variance_share": _parameters.number("variance_share", self.variance_share),
        }
        return {"paper": paper}

    @classmethod
    def _parameters_of(cls, settings: dict[str, Any]) -> dict[str, Any]:
        algorithm, mask, size = settings["algorithm"], settings["mask"], settings["size"]
        parameters = {
            "n_rounds": settings["rounds"],
            "n_copies": settings["copies"],
            "mask_sigma": None if mask == "auto" else math.inf if mask == "off" else mask["sigma"],
            "size": size and tuple(size),
            "random_state": settings["seed"],
            **{name: settings[name] for name in ("basis", "mirror", "colour")},
        }
        if algorithm != "auto":
            paper = algorithm["paper"]
            parameters |= {"algorithm": "paper", "n_axes": paper.pop("axes"), **paper}
        if stopping := settings["early_stopping"]:
            parameters |= {
                "early_stopping": True,
                "validation_fraction": stopping["share"],
                "n_iter_no_change": stopping["patience"],
            }
        return parameters
