"""Checks of an estimator's parameters on their way into the settings of the native module.

These check types; the ranges are checked once, in Rust.
"""

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np


def refuse(name: str, wanted: str, value: Any) -> NoReturn:
    """Raise the error for a parameter."""
    raise ValueError(f"The {name!r} parameter must be {wanted}. Got {value!r} instead.")


def whole(name: str, value: Any, least: int = 0) -> int:
    """Return a whole number of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        refuse(name, f"a whole number of at least {least}", value)
    return int(value)


def number(name: str, value: Any) -> float:
    """Return a finite number."""
    if not isinstance(value, int | float | np.integer | np.floating) or not math.isfinite(value):
        refuse(name, "a finite number", value)
    return float(value)


def flag(name: str, value: Any) -> bool:
    """Return a truth value."""
    if not isinstance(value, int | np.bool_):
        refuse(name, "True or False", value)
    return bool(value)


def choice(name: str, value: Any, options: Sequence[str]) -> str:
    """Return one of ``options``."""
    if not isinstance(value, str) or value not in options:
        refuse(name, "one of " + ", ".join(map(repr, options)), value)
    return value


def size(name: str, value: Any) -> tuple[int, int] | None:
    """Return ``(width, height)`` or None."""
    if value is None:
        return None
    if np.shape(value) != (2,):
        refuse(name, "(width, height) or None", value)
    return whole(name, value[0], 1), whole(name, value[1], 1)


def seed(random_state: Any) -> int:
    """Return the seed for scikit-learn's ``random_state``. None is 0, so that fits repeat."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return 0 if random_state is None else whole("random_state", random_state)
