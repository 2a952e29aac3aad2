"""Robust incremental LDA."""

import json
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import assert_all_finite

from . import _labels, _native, _parameters
from ._base import Classifier, decision
from ._inputs import Array, Pictures, as_masks, as_pictures, holds_pictures

#: Parameters with the same name in the settings, where None leaves the library's default.
_OPTIONAL = {
    "colour": _parameters.flag,
    "variance_share": _parameters.number,
    "max_components": _parameters.whole,
    "shrinkage": _parameters.number,
    "exemplars": _parameters.whole,
    "truncate_every": _parameters.whole,
}


class _Recognitions(NamedTuple):
    best: Array
    probabilities: Array
    scores: Array
    coordinates: Array
    typicality: Array
    set_aside: Array


class Recognition(NamedTuple):
    """What :meth:`RobustLDA.recognise` says, with a value for each image in each field."""

    #: The most probable class.
    label: Array
    #: Its probability, given that the image shows one of the classes.
    probability: Array
    #: See :meth:`RobustLDA.typicality`.
    typicality: Array
    #: The share of the pixels that were missing or distrusted.
    set_aside: Array


class RobustLDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Classifier):
    """A recogniser that learns one image at a time and sees through occlusion.

    ``X`` is ``(n, h, w)``, ``(n, h, w, 3)`` or a list of images of any sizes: 8-, 12- or 16-bit,
    or floats. A ``mask`` is true where a pixel is missing, and has the shape of one image or of
    all, without channels; in a list of masks, None is an image with nothing missing.

    Rows ``(n, d)`` must hold values of one kind, such as flattened images, spectra or embeddings:
    the columns are not scaled, so one in larger units drowns the rest, as does a large offset. For
    other tables use :class:`LinearDiscriminantAnalysis`, or put a ``StandardScaler`` first.

    Parameters are read by ``fit`` or the first ``partial_fit``. None stands for the default.

    Parameters
    ----------
    repair : {"auto", "paper", "off"}, default="auto"
        How occluded pixels are found: by comparing parts with earlier images, by Algorithm 1 of
        Uray, Bischof and Mayer, or not at all. The attribute of this name is the method
        :meth:`repair`; read the parameter with ``get_params()``.
    classifier : {"parts", "exemplars", "centres"} or None, default=None
        By default the one that goes with the repair: parts, centres and exemplars respectively.
    size : (width, height) or None, default=None
        What images are brought to. By default their median size, within 16,384 pixels.
    colour : bool or None, default=None
        Whether colour is kept. By default it is if half of the first images have it.
    variance_share : float or None, default=None
        The share of the variance that the principal vectors hold.
    max_components : int or None, default=None
        The most principal vectors.
    shrinkage : float or None, default=None
        The share of the summed within-class variance that is added to every direction.
    exemplars : int or None, default=None
        How many images are kept as exemplars.
    truncate_every : int or None, default=None
        How many images are learnt between truncations of the basis.
    paper_repair : dict or None, default=None
        Read only with ``repair="paper"``. The keys and their defaults are ``hypotheses`` (100),
        ``sample_per_vector`` (12), ``final_per_vector`` (5), ``trim_share`` (0.25),
        ``error_threshold`` (50 grey levels of 255), ``outlier_threshold`` (80),
        ``squared_errors`` (False) and ``refinements`` (10).
    random_state : int, RandomState or None, default=None
        Seeds the hypotheses of ``repair="paper"``; nothing else is random. None is seed 0.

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
        repair: Literal["auto", "paper", "off"] = "auto",
        *,
        classifier: Literal["parts", "exemplars", "centres"] | None = None,
        size: tuple[int, int] | None = None,
        colour: bool | None = None,
        variance_share: float | None = None,
        max_components: int | None = None,
        shrinkage: float | None = None,
        exemplars: int | None = None,
        truncate_every: int | None = None,
        paper_repair: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self._repair = repair
        self.classifier = classifier
        self.size = size
        self.colour = colour
        self.variance_share = variance_share
        self.max_components = max_components
        self.shrinkage = shrinkage
        self.exemplars = exemplars
        self.truncate_every = truncate_every
        self.paper_repair = paper_repair
        self.random_state = random_state

    # `repair` names both a parameter and a method, so the parameter is stored out of its way.
    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__("_repair" if name == "repair" else name, value)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments by name."""
        return {**super().get_params(deep), "repair": self._repair}

    def fit(self, X: Any, y: Any, mask: Any = None) -> Self:
        """Learn from ``X`` alone, which sets the model's size, colour and scale."""
        settings, targets = json.dumps(self._settings()), _labels.as_targets(y)
        with self._refitting():
            pictures = self._samples(X, mask, reset=True)
            model = _native.robust_fit(settings, pictures, targets.native())
            self._adopt(model, targets.classes, y)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, mask: Any = None) -> Self:
        """Learn more images, in order.

        New classes may come at any time, so ``classes`` is not needed and is ignored. After
        Ctrl-C, the images before the interruption stay learnt.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, mask)
        pictures, targets = self._samples(X, mask), _labels.as_targets(y)
        _labels.check_same_kind(self.classes_, targets.classes)
        try:
            _native.robust_learn(self._model, pictures, targets.native())
        finally:
            self._note_classes(targets.classes)
        return self

    def forget(self, label: Any) -> Self:
        """Remove a class with its exemplars, so that it is never predicted again.

        This is not erasure: its images have shaped the basis and the shared scatter, which stay.
        """
        self._forget(label)
        return self

    def predict(self, X: Any, mask: Any = None) -> Array:
        """Return the most probable label of each image. See :meth:`typicality` for strangers."""
        best = self._recognise(X, mask).best
        return self._labels[best]

    def recognise(self, X: Any, mask: Any = None) -> Recognition:
        """Return the label, probability, typicality and share set aside, all in one pass."""
        found = self._recognise(X, mask)
        probability = found.probabilities.max(axis=1)
        return Recognition(self._labels[found.best], probability, found.typicality, found.set_aside)

    def predict_proba(self, X: Any, mask: Any = None) -> Array:
        """Return the probability of each class, given that the image shows one of them."""
        return self._by_class(self._recognise(X, mask).probabilities)

    def predict_log_proba(self, X: Any, mask: Any = None) -> Array:
        """Return the logarithm of each probability, which does not underflow."""
        return self._by_class(self._recognise(X, mask).scores)

    def decision_function(self, X: Any, mask: Any = None) -> Array:
        """Return the log probabilities, or for two classes the log odds of the second, ``(n,)``."""
        return decision(self.predict_log_proba(X, mask))

    def transform(self, X: Any, mask: Any = None) -> Array:
        """Return the discriminant coordinates of the repaired images."""
        return self._recognise(X, mask).coordinates

    def fit_transform(self, X: Any, y: Any = None, mask: Any = None) -> Array:
        """Learn from ``X`` alone and return its coordinates, both under ``mask``."""
        return self.fit(X, y, mask).transform(X, mask)

    def score(self, X: Any, y: Any, sample_weight: Any = None, mask: Any = None) -> float:
        """Return the share of the images that :meth:`predict` labels rightly."""
        return float(accuracy_score(y, self.predict(X, mask), sample_weight=sample_weight))

    def typicality(self, X: Any, mask: Any = None) -> Array:
        """Return a p-value for each image: below 0.01 fall about 1% of known classes' images."""
        return self._recognise(X, mask).typicality

    def repair(self, X: Any, mask: Any = None) -> tuple[Any, Any]:
        """Return the images with what was in the way replaced, and masks that are true there.

        The images keep the shape, type and scale of ``X``. A list of images of several sizes
        gives two lists.
        """
        restored = _native.robust_restore(self._fitted(), self._samples(X, mask))
        is_table = not holds_pictures(X)
        originals = np.asarray(X) if is_table or not isinstance(X, list | tuple) else X
        images, masks = [], []
        for original, (image, found) in zip(originals, restored, strict=True):
            images.append(_painted(original, image, found))
            masks.append(found[0] if is_table else found)
        if len({image.shape for image in images}) > 1:
            return images, masks
        return np.stack(images), np.stack(masks)

    @property
    def class_count_(self) -> Array:
        """How many images of each class the model has learnt: ``(n_classes,)``."""
        return self._by_class(np.array(_native.robust_counts(self._fitted())))

    @property
    def axes_(self) -> Array:
        """The discriminant axes, strongest first, each in the shape of the model's images."""
        axes = np.moveaxis(_native.robust_axes(self._fitted())[0], 1, -1)
        is_grey = self._sample_shape[2:] == (1,)
        return axes.reshape(len(axes), *(self._sample_shape[:2] if is_grey else self._sample_shape))

    @property
    def eigenvalues_(self) -> Array:
        """The between-class variance along each axis, in units of the within-class variance."""
        return np.array(_native.robust_axes(self._fitted())[1])

    @property
    def _n_features_out(self) -> int:
        return len(self.eigenvalues_)

    def _recognise(self, X: Any, mask: Any) -> _Recognitions:
        return _Recognitions(*_native.robust_recognise(self._fitted(), self._samples(X, mask)))

    def _samples(self, X: Any, mask: Any, *, reset: bool = False) -> Pictures:
        """Check ``X``; rows become images one pixel high."""
        if holds_pictures(X):
            return self._pictures(X, mask, reset=reset)
        rows = self._table_if_learnt_so(X, reset=reset)
        if getattr(X, "dtype", None) in (np.uint8, np.uint16):
            rows = np.asarray(X)
        if (mask := as_masks(mask)) is None:
            assert_all_finite(rows, input_name="X")
        return as_pictures(rows[:, np.newaxis], None if mask is None else np.expand_dims(mask, -2))

    def _settings(self) -> dict[str, Any]:
        repair = _parameters.choice("repair", self._repair, ("auto", "paper", "off"))
        if not isinstance(self.paper_repair, dict | None):
            _parameters.refuse("paper_repair", "a dict or None", self.paper_repair)
        paper = {
            name: np.asarray(value).item() for name, value in (self.paper_repair or {}).items()
        }
        settings: dict[str, Any] = {
            "repair": {"paper": paper} if repair == "paper" else repair,
            "size": _parameters.size("size", self.size),
            "seed": _parameters.seed(self.random_state),
        }
        if self.classifier is not None:
            options = ("parts", "exemplars", "centres")
            settings["classifier"] = _parameters.choice("classifier", self.classifier, options)
        for name, check in _OPTIONAL.items():
            if (value := getattr(self, name)) is not None:
                settings[name] = check(name, value)
        return settings

    @classmethod
    def _parameters_of(cls, settings: dict[str, Any]) -> dict[str, Any]:
        repair, size = settings["repair"], settings["size"]
        return {
            "repair": "paper" if isinstance(repair, dict) else repair,
            "paper_repair": repair["paper"] if isinstance(repair, dict) else None,
            "classifier": settings["classifier"],
            "size": size and tuple(size),
            "random_state": settings["seed"],
            **{name: settings[name] for name in _OPTIONAL},
        }


def _painted(original: Any, restored: Array, mask: Array) -> Array:
    """Return ``original`` with the masked pixels of ``restored``, which may be float32."""
    image = np.array(original)
    if image.size != restored.size:  # Pillow converted it
        return restored
    if image.dtype.kind != "f" and restored.dtype.kind == "f":
        limits = (
            (0, 1)
            if image.dtype.kind == "b"
            else (np.iinfo(image.dtype).min, np.iinfo(image.dtype).max)
        )
        restored = restored.round().clip(*limits)
    pixels = image.reshape(restored.shape)
    pixels[mask] = restored[mask]
    return pixels.reshape(image.shape)
