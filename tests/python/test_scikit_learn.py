"""The exact model gives scikit-learn's numbers, and passes its tests."""

import inspect
import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import datasets
from sklearn.covariance import OAS, oas
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as Theirs
from sklearn.tests import test_discriminant_analysis as their_tests
from tables import assert_close, blobs

from fisherline import LinearDiscriminantAnalysis

# Each of these asserts a limit that we lift.
LIFTED = {"test_lda_predict", "test_lda_transform", "test_lda_store_covariance"}


def their_cases():
    for name, test in inspect.getmembers(their_tests, inspect.isfunction):
        if not name.startswith("test_lda_") or name in LIFTED:
            continue
        axes = []
        for mark in getattr(test, "pytestmark", []):
            names = [part.strip() for part in mark.args[0].split(",")]
            rows = [value if len(names) > 1 else [value] for value in mark.args[1]]
            axes.append([dict(zip(names, row, strict=True)) for row in rows])
        for number, parts in enumerate(itertools.product(*axes)):
            arguments = {key: value for part in parts for key, value in part.items()}
            yield pytest.param(test, arguments, id=f"{name}-{number}")


@pytest.mark.parametrize(("test", "arguments"), list(their_cases()))
def test_their_tests_pass_with_our_class(test, arguments, monkeypatch):
    monkeypatch.setattr(their_tests, "LinearDiscriminantAnalysis", LinearDiscriminantAnalysis)
    test(**arguments)


def test_the_constructor_has_their_arguments_and_defaults():
    theirs = list(inspect.signature(Theirs).parameters.values())
    ours = list(inspect.signature(LinearDiscriminantAnalysis).parameters.values())
    assert [(p.name, p.default) for p in ours[: len(theirs)]] == [
        (p.name, p.default) for p in theirs
    ]


DATA = {
    "iris": lambda: datasets.load_iris(return_X_y=True),
    "wine": lambda: datasets.load_wine(return_X_y=True),
    "digits": lambda: datasets.load_digits(return_X_y=True),
    "two classes": lambda: blobs(300, 9, 2),
    "many classes": lambda: blobs(400, 5, 40),
    "small classes": lambda: blobs(150, 30, 10),
    "large classes": lambda: blobs(40_000, 20, 2),
    "wide": lambda: blobs(40, 90, 4),
}


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize(
    ("solver", "shrinkage"),
    [
        ("svd", None),
        ("lsqr", None),
        ("eigen", None),
        ("lsqr", 0.3),
        ("lsqr", "auto"),
        ("eigen", "auto"),
    ],
)
def test_the_numbers_are_theirs(data, solver, shrinkage):
    is_singular = data == "wide" or (data == "digits" and solver == "eigen")
    if is_singular and shrinkage is None:
        solver = "svd"
    X, y = DATA[data]()
    ours = LinearDiscriminantAnalysis(solver, shrinkage).fit(X, y)
    theirs = Theirs(solver, shrinkage, store_covariance=True).fit(X, y)
    for name in ["coef_", "intercept_", "means_", "priors_", "covariance_"]:
        assert_close(getattr(ours, name), getattr(theirs, name))
    fresh = X + np.random.default_rng(0).normal(size=X.shape) * X.std(axis=0) * 0.3
    assert_array_equal(ours.predict(fresh), theirs.predict(fresh))
    assert_close(ours.decision_function(fresh), theirs.decision_function(fresh))
    assert_close(ours.predict_proba(fresh), theirs.predict_proba(fresh))
    if solver != "lsqr" and shrinkage is None:
        assert_close(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
        assert_close(np.abs(ours.transform(fresh)), np.abs(theirs.transform(fresh)))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_redundant_columns_give_their_scores(dtype):
    X, y = datasets.make_classification(3000, 120, n_informative=9, n_classes=3, random_state=0)
    scores = LinearDiscriminantAnalysis().fit(X.astype(dtype), y).decision_function(X)
    assert_close(scores, Theirs().fit(X, y).decision_function(X), 1e-5)


def test_priors_and_components_are_theirs():
    X, y = datasets.load_wine(return_X_y=True)
    arguments = {"priors": [0.7, 0.2, 0.1], "n_components": 1}
    ours, theirs = LinearDiscriminantAnalysis(**arguments).fit(X, y), Theirs(**arguments).fit(X, y)
    assert_close(ours.xbar_, theirs.xbar_)
    assert_close(ours.decision_function(X), theirs.decision_function(X))
    assert_close(np.abs(ours.transform(X)), np.abs(theirs.transform(X)))
    assert_close(np.abs(ours.scalings_), np.abs(theirs.scalings_))


@pytest.mark.parametrize("data", ["wine", "wide"])
def test_a_covariance_estimator_gives_their_scores(data):
    X, y = DATA[data]()
    ours = LinearDiscriminantAnalysis("lsqr", covariance_estimator=OAS()).fit(X, y)
    theirs = Theirs("lsqr", covariance_estimator=OAS()).fit(X, y)
    assert_close(ours.decision_function(X), theirs.decision_function(X))
    with pytest.raises(ValueError, match="partial_fit cannot be used with a covariance_estimator"):
        ours.partial_fit(X, y)


@pytest.mark.parametrize("data", ["wine", "wide"])
def test_oas_is_theirs_on_the_standardised_residuals(data):
    X, y = DATA[data]()
    ours = LinearDiscriminantAnalysis("lsqr", "oas").fit(X, y)
    residuals = X - ours.means_[y]
    scales = residuals.std(axis=0)
    correlations, shrinkage = oas(residuals / scales)
    assert ours.shrinkage_ == pytest.approx(shrinkage)
    assert_close(ours.covariance_, correlations * np.outer(scales, scales))
    assert_close(ours.coef_, np.linalg.solve(ours.covariance_, ours.means_.T).T)
