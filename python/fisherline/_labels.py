"""Labels of any type that scikit-learn takes, numbered for the native module."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from . import _native

Label: TypeAlias = bool | int | float | str


class Targets(NamedTuple):
    """The sorted distinct labels, and each sample's number among them."""

    classes: NDArray[Any]
    codes: NDArray[np.uint32]

    def native(self) -> tuple[list[Label], NDArray[np.uint32]]:
        """Return them as the native module takes them."""
        return plain_labels(self.classes), self.codes

    def including(self, classes: Any) -> "Targets":
        """Return the same samples, numbered among more classes."""
        wider = union(self.classes, as_targets(classes).classes)
        return Targets(wider, np.searchsorted(wider, self.classes).astype(np.uint32)[self.codes])


def as_targets(y: Any) -> Targets:
    """Check and number the labels ``y``."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels.ndim != 1 or labels.dtype.kind == "c":
        labels = column_or_1d(y, warn=True)
    # Sorting every label, as scikit-learn's checks do, would take longer than most fits.
    quick = _number_text(labels) if labels.dtype.kind in "OUT" else _number_whole(labels)
    if quick is not None:
        return quick
    if labels.dtype.kind == "O" and any(isinstance(label, str) for label in labels):
        row = next(row for row, label in enumerate(labels) if not isinstance(label, str))
        raise ValueError(f"y mixes text with {labels[row]!r} at row {row} (counting from 0).")
    if labels.dtype.kind not in "iu":
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    return Targets(classes, codes.astype(np.uint32))


def _number_whole(labels: NDArray[Any]) -> Targets | None:
    if labels.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            integers = labels.astype(np.int64)
        if not (integers == labels).all():
            return None
    elif labels.dtype.kind in "bi" or (labels.dtype.kind == "u" and labels.itemsize < 8):
        integers = np.ascontiguousarray(labels, dtype=np.int64)
    else:
        return None
    numbered = _native.number_integers(integers)
    return numbered and Targets(numbered[0].astype(labels.dtype), numbered[1])


def _number_text(labels: NDArray[Any]) -> Targets | None:
    items = labels.tolist()
    distinct = set(items)
    if not all(isinstance(label, str) for label in distinct):
        return None
    numbers = {label: number for number, label in enumerate(sorted(distinct))}
    codes = np.fromiter(map(numbers.__getitem__, items), np.uint32, len(items))
    return Targets(np.array(list(numbers), dtype=labels.dtype), codes)


def plain_labels(labels: NDArray[Any]) -> list[Label]:
    """Return labels as a model file holds them. Dates and the like become text."""
    plain = labels.dtype.kind in "bifOUT" or (labels.dtype.kind == "u" and labels.max() < 2**63)
    return list((labels if plain else labels.astype(str)).tolist())


def from_plain(labels: list[Label]) -> NDArray[Any]:
    """Return the labels of a model file as an array: of text, if they are of several kinds."""
    if len({_family(np.asarray(label)) for label in labels}) > 1:
        return np.array(
            [
                str(label).removesuffix(".0") if isinstance(label, float) else str(label)
                for label in labels
            ]
        )
    return np.array(labels)


def check_same_kind(known: NDArray[Any], new: NDArray[Any]) -> None:
    """Refuse to mix numbers, text and truth values, as scikit-learn does."""
    if known.dtype != new.dtype and _family(known) != _family(new):
        raise ValueError(
            f"Mix of label input types: the classes are {_family(known)}, such as "
            f"{known[:1].tolist()[0]!r}, but got {_family(new)}, such as {new[:1].tolist()[0]!r}."
        )


def union(known: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
    """Return the sorted labels of both."""
    check_same_kind(known, new)
    return np.union1d(known, new)


def _family(labels: NDArray[Any]) -> str:
    families = {"b": "truth values", "iuf": "numbers", "OUT": "text"}
    return next((name for kinds, name in families.items() if labels.dtype.kind in kinds), "dates")
