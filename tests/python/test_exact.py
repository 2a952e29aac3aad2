"""What the exact model does beyond scikit-learn's, and the input that it takes and refuses."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError
from tables import assert_close, blobs

from fisherline import LinearDiscriminantAnalysis as LDA

X, y = blobs(120, 6, 3)


@pytest.mark.parametrize("shrinkage", [None, 0.2, "oas"])
@pytest.mark.parametrize("features", [6, 40, 200])
def test_updates_and_merges_give_the_batch_result(features, shrinkage):
    X, y = blobs(120, features, 4)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    expected = LDA(shrinkage=shrinkage).fit(X, y, weights).decision_function(X)
    # The classes arrive one after another, the last first.
    first, *later = np.split(np.argsort(-y), [20, 95, 96, 97, 100])
    updated = LDA(shrinkage=shrinkage).fit(X[first], y[first], weights[first])
    merged = copy.deepcopy(updated)
    for rows in later:
        updated.partial_fit(X[rows], y[rows], sample_weight=weights[rows]).predict(X[:1])
        merged.merge(LDA().fit(X[rows], y[rows], weights[rows]))
    assert_close(updated.decision_function(X), expected)
    assert_close(merged.decision_function(X), expected)
    assert updated.n_samples_seen_ == merged.n_samples_seen_ == len(y)


def test_auto_becomes_oas_after_an_update():
    updated = LDA(shrinkage="auto").fit(X[:60], y[:60]).partial_fit(X[60:], y[60:])
    assert_close(updated.coef_, LDA(shrinkage="oas").fit(X, y).coef_)


def test_announced_classes_have_no_probability_until_they_come():
    model = LDA().partial_fit(X[y < 2], y[y < 2], classes=[0, 1, 2])
    assert_array_equal(model.predict_proba(X)[:, 2], 0)
    assert_close(model.partial_fit(X[y == 2], y[y == 2]).coef_, LDA().fit(X, y).coef_)


def test_changed_parameters_apply_from_the_next_update():
    model = LDA().fit(X[:60], y[:60]).partial_fit(X[60:61], y[60:61])
    model.set_params(shrinkage=0.5, priors=np.full(3, 1 / 3)).partial_fit(X[61:62], y[61:62])
    model.priors[:] = [0.6, 0.2, 0.2]
    model.partial_fit(X[62:], y[62:])
    assert_close(model.intercept_, LDA(shrinkage=0.5, priors=[0.6, 0.2, 0.2]).fit(X, y).intercept_)


def test_forgetting_follows_a_signal_whose_classes_swap():
    stream = np.tile(X, (2, 1)), np.concatenate([y, (y + 1) % 3])
    best = LDA().fit(X, y).score(X, y)
    assert LDA(forgetting=0.97).fit(*stream).score(X, (y + 1) % 3) > best - 0.05
    assert LDA().fit(*stream).score(X, (y + 1) % 3) < 0.65


def test_a_forgotten_class_is_never_predicted():
    model = LDA(priors=[0.5, 0.25, 0.25]).fit(X, y).forget(1)
    assert model.classes_.tolist() == [0, 2] == np.unique(model.predict(X)).tolist()
    assert_close(model.priors_, np.array([2 / 3, 1 / 3]))


@pytest.mark.parametrize(("priors", "left"), [("equal", "equal"), ([2, 1, 1], [1, 1])])
def test_forget_applies_changed_priors(priors, left):
    model = LDA().fit(X[:100], y[:100]).set_params(priors=priors).forget(0)
    assert model.priors == left
    assert_array_equal(model.priors_, [0.5, 0.5])


def test_a_copy_learns_apart():
    model = LDA().fit(X, y)
    before = model.predict_proba(X)
    assert copy.copy(model).partial_fit(X, y + 1).classes_.tolist() == [0, 1, 2, 3]
    assert_array_equal(model.predict_proba(X), before)


@pytest.mark.parametrize(
    "names",
    [
        np.array(["b", "é", "a"]),
        np.array(["b", "10", "9"], dtype=object),
        np.array([7, -3, 10**15]),
        np.array([200, 3, 10], dtype=np.uint8),
        np.array([2**63 + 5, 10, 9], dtype=np.uint64),
        np.array([2.0, -1.0, 10.0]),
        np.array(["2024-05-01", "2023-01-01", "2025-01-01"], dtype="datetime64[D]"),
    ],
    ids=lambda names: str(names.dtype),
)
def test_labels_come_back_as_they_were_given(names):
    model, numbered = LDA().fit(X[:60], names[y[:60]]), LDA().fit(X, y)
    predicted = model.partial_fit(X[60:], names[y[60:]]).predict(X)
    assert predicted.dtype == names.dtype
    assert_array_equal(predicted, names[numbered.predict(X)])
    assert_close(model.predict_proba(X), numbered.predict_proba(X)[:, names.argsort()])


@pytest.mark.parametrize("dtype", ["category", "string", "Int64"])
def test_labels_may_be_any_pandas_column(dtype):
    labels = pd.Series(y).astype(dtype)
    assert LDA().fit(X, labels).score(X, labels) == LDA().fit(X, y).score(X, y)


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
        lambda X: X.astype(">f8"),
        lambda X: X.astype(object),
        np.ndarray.tolist,
        pd.DataFrame,
        lambda X: pd.DataFrame(X, columns=list("abcdef")).convert_dtypes(),
    ],
)
def test_every_form_of_a_table_gives_the_same_answers(form):
    assert_close(LDA().fit(form(X), y).transform(form(X)), LDA().fit(X, y).transform(X), 1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("method", ["decision_function", "predict_proba", "transform"])
def test_a_row_has_the_same_answer_alone_and_among_others(method, dtype):
    X, y = blobs(3000, 300, 21)
    X = X.astype(dtype)
    answer = getattr(LDA().fit(X, y), method)
    together = answer(X)
    assert together.dtype == dtype
    assert_array_equal(answer(np.asfortranarray(X)), together)
    for row in (0, 1501, 2999):
        assert_array_equal(answer(X[row : row + 1])[0], together[row])


def test_sparse_rows_are_predicted():
    model = LDA().fit(X, y)
    assert_array_equal(model.predict_proba(sparse.csr_array(X)), model.predict_proba(X))


def test_a_settled_stream_holds_no_row():
    X, y = blobs(201, 40, 3)
    model = LDA(shrinkage="oas").fit(X[:200], y[:200]).partial_fit(X[200:], y[200:])
    before = model.coef_
    assert X[200].tobytes() in pickle.dumps(model)
    assert X[200].tobytes() not in pickle.dumps(model.settle())
    assert_close(model.coef_, before, 1e-12)


@pytest.mark.parametrize(("value", "name"), [(np.nan, "NaN"), (-np.inf, "infinity")])
@pytest.mark.parametrize("method", ["fit", "partial_fit", "predict", "transform"])
def test_a_value_that_is_not_finite_is_named_and_changes_nothing(method, value, name):
    model, spoilt = LDA().fit(X, y), X.copy()
    spoilt[17, 4] = value
    before = model.coef_
    with pytest.raises(ValueError, match=f"{name} at row 17, column 4"):
        getattr(model, method)(*([spoilt, y + 5] if "fit" in method else [spoilt]))
    assert_array_equal(model.coef_, before)
    assert model.classes_.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: LDA(shrinkage=1.5).fit(X, y), "shrinkage must be between 0 and 1"),
        (lambda: LDA(shrinkage="OAS").fit(X, y), "'shrinkage' parameter"),
        (lambda: LDA(tol=-1).fit(X, y), "^tol must not be negative"),
        (lambda: LDA(forgetting=0).fit(X, y), "forgetting must be above 0"),
        (lambda: LDA(priors=[0.5, 0.5]).fit(X, y), "2 for 3 classes"),
        (lambda: LDA(n_components=3).fit(X, y), "n_components cannot be larger"),
        (lambda: LDA().fit(X, y[1:]), "120 samples, but 119 labels"),
        (lambda: LDA().fit(X, y + 0.5), "continuous"),
        (lambda: LDA().fit(X, y, -np.ones(len(y))), "weight of sample 0"),
        (lambda: LDA().fit(X * 1e200, y), "too large"),
        (lambda: LDA(shrinkage="auto").fit(X * 1e200, y), "too large"),
        (lambda: LDA(shrinkage="auto").fit(X, y, np.zeros(len(y))), "weights are zero"),
        (lambda: LDA().fit(X * 1e-170, y), "column 0 .* too small"),
        (lambda: LDA().fit(X, y).partial_fit(X, y.astype(str)), "Mix of label input types"),
        (lambda: LDA().fit(X, y).predict(X[:, 1:]), "5 features"),
        (
            lambda: LDA().fit(X, y).merge(LDA().fit(X[:, 1:], y)),
            "6 columns cannot be merged with one of 5",
        ),
        (lambda: LDA().fit(X, y).forget(9), "no class 9"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_models_of_differently_named_columns_are_not_merged():
    ours, theirs = (
        LDA().fit(pd.DataFrame(X[:, :2], columns=[*names]), y) for names in ("ab", "ba")
    )
    with pytest.raises(ValueError, match="names or their order"):
        ours.merge(theirs)


def test_attributes_wait_for_a_fit():
    assert not hasattr(LDA(), "coef_")
    with pytest.raises(NotFittedError):
        LDA().merge(LDA().fit(X, y))
