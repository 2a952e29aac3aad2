"""Trials and images as the rows of an exact model.

Only 8-bit images and lists of unlike images are pictures, which a frame resizes and rescales. All
else is numbers: a frame would guess the scale of each sample, and lose a difference in amplitude.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ._inputs import Array, unpack


class Form(NamedTuple):
    """The shape of one sample, and its bits if it has one of the unsigned types of images."""

    shape: tuple[int, ...]
    bits: int | None

    @property
    def is_picture(self) -> bool:
        """Whether it is a grey or colour image, whose type says what white is."""
        return self.bits == 8 and self.shape[0] > 1 and self.shape[2:] in ((), (3,))


def bits_of(X: Any) -> int | None:
    """Return 8 or 16 for unsigned whole numbers of that size; a list has those of its first."""
    dtype = getattr(unpack(X[0]) if isinstance(X, list | tuple) else X, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind == "u" and dtype.itemsize <= 2:
        return 8 * dtype.itemsize
    return None


def flatten(X: Any) -> tuple[Array, Form] | None:
    """Return the samples as rows of their own type, or None for a list of unlike samples."""
    if isinstance(X, list | tuple):
        X = [unpack(sample) for sample in X]
        if len({(sample.shape, bits_of(sample)) for sample in X}) > 1:
            return None
    stack = np.asarray(X)
    shape = stack.shape[1:3] if stack.shape[3:] == (1,) else stack.shape[1:]
    return stack.reshape(len(stack), math.prod(shape)), Form(shape, bits_of(stack))
