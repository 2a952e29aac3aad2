import math
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.datasets import load_digits, load_iris, make_moons
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import fisherline
from fisherline import BoostedLDA

IRIS = load_iris(return_X_y=True)


def bars(count, seed, shape=(14, 18)):
    """Noise with a flat or an upright bar in its left half."""
    rng = np.random.default_rng(seed)
    images = rng.integers(60, 140, (count, *shape), dtype=np.uint8)
    images[0::2, 6:8, 1:8] += 80
    images[1::2, 3:11, 4:6] += 80
    return images, np.resize(["flat", "upright"], count)


@parametrize_with_checks([BoostedLDA(20), BoostedLDA(5, algorithm="paper")])
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("data", "least"),
    [
        (IRIS, 0.956),
        (load_digits(return_X_y=True), 0.98),
        (make_moons(1000, noise=0.2, random_state=0), 0.96),
    ],
    ids=["iris", "digits", "moons"],
)
def test_ten_fold_accuracy_at_the_defaults(data, least):
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    assert cross_val_score(BoostedLDA(), *data, cv=folds).mean() >= least


@pytest.mark.parametrize("algorithm", ["auto", "paper"])
def test_each_stage_is_the_model_of_that_many_rounds(algorithm):
    X, y = IRIS
    model, shorter = (BoostedLDA(n, algorithm=algorithm).fit(X, y) for n in (9, 4))
    for method in ("predict", "predict_proba", "decision_function"):
        stages = list(getattr(model, f"staged_{method}")(X))
        assert len(stages) == model.n_rounds_ == 9
        assert_array_equal(stages[3], getattr(shorter, method)(X))
        assert_array_equal(stages[8], getattr(model, method)(X))


def test_votes_are_log_probabilities():
    model = BoostedLDA(10).fit(*IRIS)
    assert_allclose(model.predict_proba(IRIS[0]), softmax(model.decision_function(IRIS[0]), axis=1))


def test_the_papers_first_axis_is_fishers():
    X, y = IRIS
    found = BoostedLDA(1, algorithm="paper").fit(X, y).coordinates(X)[:, 0]
    fishers = fisherline.LinearDiscriminantAnalysis().fit_transform(X, y)[:, 0]
    assert abs(np.corrcoef(found, fishers)[0, 1]) > 1 - 1e-6


def test_early_stopping_cuts_the_rounds_on_noise():
    X = np.random.default_rng(0).normal(size=(150, 4))
    model = BoostedLDA(300, early_stopping=True, validation_fraction=0.3).fit(X, IRIS[1])
    assert model.n_rounds_ < 30


def test_images_of_any_depth_and_size_are_classified():
    (images, labels), (unseen, truth) = bars(40, 0), bars(30, 1)
    model = BoostedLDA(30).fit(images, labels)
    assert model.score(unseen, truth) == 1
    expected = model.decision_function(unseen)
    for copy in (unseen / 255, unseen.astype(np.uint16) * 257, np.stack([unseen] * 3, axis=-1)):
        assert_allclose(model.decision_function(copy), expected, atol=1e-3)
    enlarged = [np.kron(image, np.ones((k, k), np.uint8)) for k, image in enumerate(unseen, 1)]
    assert model.score(enlarged, truth) == 1


def test_importances_point_at_what_differs():
    model = BoostedLDA(30).fit(*bars(60, 0))
    importances = model.feature_importances_
    assert importances.shape == model.loadings(3).shape == (14, 18)
    assert importances.sum() == pytest.approx(1)
    assert importances[:, :9].sum() > 0.65


@pytest.mark.parametrize(
    "parameters",
    [
        {"mirror": True, "n_copies": 2, "size": (12, 10), "colour": True, "mask_sigma": 2.0},
        {"basis": "pixels", "mask_sigma": math.inf, "early_stopping": True, "n_iter_no_change": 2},
        {"algorithm": "paper", "basis": "haar", "marginals": "histogram", "n_axes": 2},
    ],
)
def test_a_saved_model_keeps_its_parameters_and_answers(parameters, tmp_path):
    images, labels = bars(30, 0)
    model = BoostedLDA(4, random_state=7, **parameters).fit(images, labels)
    model.save(tmp_path / "bars.lda")
    for copy in (fisherline.load(tmp_path / "bars.lda"), pickle.loads(pickle.dumps(model))):
        assert copy.get_params() == model.get_params()
        assert_array_equal(copy.predict_proba(images), model.predict_proba(images))
        assert_array_equal(copy.classes_, ["flat", "upright"])


def test_column_names_are_saved_and_checked(tmp_path):
    table = pd.DataFrame(IRIS[0], columns=list("abcd"))
    BoostedLDA(3).fit(table, IRIS[1]).save(tmp_path / "iris.lda")
    with pytest.raises(ValueError, match="feature names"):
        fisherline.load(tmp_path / "iris.lda").predict(table[list("dcba")])


def test_progress_is_printed_only_on_request(capsys):
    BoostedLDA(3).fit(*IRIS)
    assert capsys.readouterr().err == ""
    BoostedLDA(3, verbose=True).fit(*IRIS)
    assert capsys.readouterr().err.endswith("boosting: 3 of 3\n")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_rounds": 0}, "n_rounds"),
        ({"n_rounds": 10**6}, "^n_rounds"),
        ({"mirror": True}, "needs images"),
        ({"mask_sigma": 1}, "^mask_sigma needs images"),
        ({"mask_sigma": math.nan}, "mask_sigma"),
        ({"basis": "fourier"}, "basis"),
        ({"marginals": "histogram"}, "algorithm='paper'"),
        ({"early_stopping": True, "validation_fraction": 1}, "^validation_fraction must be"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        BoostedLDA(**parameters).fit(*IRIS)


def test_input_of_the_wrong_kind_is_named():
    images, labels = bars(10, 0)
    model = BoostedLDA(2).fit(images, labels)
    with pytest.raises(ValueError, match=r"\[image\]"):
        model.predict(images[0])
    with pytest.raises(ValueError, match="only 2 rounds"):
        model.loadings(2)
    with pytest.raises(ValueError, match="from a table"):
        BoostedLDA(2).fit(*IRIS).predict(images)
