"""Generated tables for the tests of the exact model."""

import numpy as np
from numpy.testing import assert_allclose


def blobs(count, features, classes, seed=0):
    """Gaussian classes whose columns are correlated, off centre and of different scales."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(count) % classes
    shared = rng.normal(size=(count, 3)) @ rng.normal(size=(3, features))
    X = rng.normal(size=(count, features)) + shared + rng.normal(size=(classes, features))[y]
    return X * rng.uniform(0.5, 2, features) + 3, y


def assert_close(actual, expected, tolerance=1e-7):
    """Equal but for `tolerance` of the largest expected value."""
    assert actual.shape == expected.shape
    assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())
