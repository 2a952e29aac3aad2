"""Tables, pictures and weights in the forms that the native module borrows."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

Array: TypeAlias = NDArray[Any]
#: Stacks of images (n, height, width, channels), and for each its masks (n, height, width).
Pictures: TypeAlias = tuple[list[Array], list[NDArray[np.bool_] | None]]

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_PIXEL_TYPES = (np.dtype(np.uint8), np.dtype(np.uint16), np.dtype(np.float32))


def plain_table(X: Any) -> tuple[Array, list[str] | None] | None:
    """Return a table of numbers as floats, with its column names, or None if it is not plain.

    scikit-learn's checks take longer than a prediction, so only the rest goes through them.
    """
    names = None
    if type(X) is not np.ndarray:
        if type(X) is list:
            if not X or not (type(X[0]) is list or (type(X[0]) is np.ndarray and X[0].ndim == 1)):
                return None
        elif "pandas" in sys.modules and type(X) is sys.modules["pandas"].DataFrame:
            names = X.columns.tolist()
            if set(map(type, names)) != {str} or len(set(names)) < len(names):
                return None
            X = X.to_numpy()
        else:
            return None
        X = np.asarray(X)
    if X.ndim != 2 or X.size == 0:
        return None
    if X.dtype in FLOATS:
        return (X, names) if X.flags.aligned else None
    return (X.astype(np.float64), names) if X.dtype.kind in "biu" else None


def holds_pictures(X: Any) -> bool:
    """Tell ``(n, h, w)``, ``(n, h, w, 3)`` or a list of images from a table."""
    if isinstance(X, list | tuple):
        return len(X) > 0 and np.ndim(X[0]) >= 2
    return len(getattr(X, "shape", ())) >= 3


def as_pictures(X: Any, mask: Any = None) -> Pictures:
    """Check an array of images, or a list of images of any sizes, and their masks.

    Images in C order of ``uint8``, ``uint16`` or ``float32`` are not copied. ``mask`` is true
    where a pixel is missing: one for each image, which may be None, or one for all.
    """
    is_list = isinstance(X, list | tuple)
    stacks = [_stack(unpack(image)[np.newaxis]) for image in X] if is_list else [_stack(X)]
    if not stacks:
        raise ValueError("There are no images.")
    if mask is None:
        return stacks, [None] * len(stacks)
    if not is_list or (mask[0] is not None and np.ndim(mask[0]) < 2):
        return stacks, [_masks(mask, stack) for stack in stacks]
    if len(mask) != len(stacks):
        raise ValueError(f"There are {len(stacks)} images, but {len(mask)} masks.")
    return stacks, [_masks(own, stack) for own, stack in zip(mask, stacks, strict=True)]


def unpack(image: Any) -> Array:
    """Return the values of one image."""
    # The array of a Pillow image in another mode would hold palette numbers or other colours.
    mode = getattr(image, "mode", None)
    if isinstance(mode, str) and mode not in ("1", "L", "I", "F", "RGB") and ";16" not in mode:
        image = image.convert("RGB")
    return np.asarray(image)


def _stack(images: Any) -> Array:
    stack = np.asarray(images)
    shape = stack.shape
    if stack.ndim == 3:
        stack = stack[..., np.newaxis]
    if stack.ndim != 4 or stack.shape[3] not in (1, 3) or stack.size == 0:
        raise ValueError(f"Images must have the shape (n, h, w) or (n, h, w, 3), not {shape}.")
    if stack.dtype.kind not in "biuf":
        raise ValueError(f"Images must hold real numbers, not {stack.dtype}.")
    dtype = stack.dtype.newbyteorder("=")
    with np.errstate(over="ignore"):
        return np.require(stack, dtype if dtype in _PIXEL_TYPES else np.float32, ["C", "A"])


def as_masks(mask: Any) -> NDArray[np.bool_] | None:
    """Return masks of one shape as an array. None in a list stands for no missing pixel."""
    if isinstance(mask, list | tuple) and any(own is None for own in mask):
        like = next((own for own in mask if own is not None), None)
        mask = like if like is None else [np.zeros_like(like) if m is None else m for m in mask]
    return None if mask is None else np.asarray(mask) != 0


def _masks(mask: Any, stack: Array) -> NDArray[np.bool_] | None:
    if (missing := as_masks(mask)) is None:
        return None
    if missing.shape not in (stack.shape[:3], stack.shape[1:3]):
        raise ValueError(
            f"The mask has the shape {missing.shape}, but the images have {stack.shape[:3]}."
        )
    return np.ascontiguousarray(np.broadcast_to(missing, stack.shape[:3]))


def as_weights(sample_weight: Any, count: int) -> NDArray[np.float64] | None:
    """Check the shape of the weights of ``count`` samples. A number stands for all."""
    if sample_weight is None:
        return None
    if isinstance(sample_weight, int | float | np.number):
        return np.full(count, sample_weight, dtype=np.float64)
    if type(sample_weight) is not np.ndarray or sample_weight.dtype.kind not in "biuf":
        sample_weight = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
    if sample_weight.shape != (count,):
        raise ValueError(f"sample_weight.shape == {sample_weight.shape}, expected {(count,)}.")
    return np.require(sample_weight, np.float64, ["C", "A"])
