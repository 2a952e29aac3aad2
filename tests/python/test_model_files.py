"""A model file opens in Python and on the command line, whichever wrote it.

The command reads and writes with `ModelFile`, as any Rust program does.
"""

import json

import numpy as np
import pandas as pd
import pytest
from commands import command
from numpy.testing import assert_array_equal
from sklearn.covariance import OAS
from tables import assert_close, blobs

import fisherline
from fisherline import LinearDiscriminantAnalysis as LDA

X, y = blobs(90, 4, 3)
TABLE = pd.DataFrame(X, columns=["a", "b", "c", "d"])
LABELS = pd.Series(np.array(["elm", "ash", "oak"])[y], name="tree")


def assert_the_command_agrees(path, model):
    # In another order, since the command finds columns by name.
    TABLE[["d", "b", "a", "c"]].to_csv(path.with_name("new.csv"), index=False)
    lines = command("predict", path, path.with_name("new.csv"), "--format", "json").splitlines()
    answers = pd.DataFrame(map(json.loads, lines))
    assert_array_equal(answers.label, model.predict(TABLE))
    assert_close(answers.probability.to_numpy(), model.predict_proba(TABLE).max(axis=1), 1e-4)


def test_the_command_opens_and_teaches_a_model_from_python(tmp_path):
    path, more = tmp_path / "trees.model", tmp_path / "more.csv"
    model = LDA(shrinkage=0.1).fit(TABLE[:50], LABELS[:50])
    model.save(path)
    assert_the_command_agrees(path, model)
    TABLE.assign(tree=LABELS)[50:].to_csv(more, index=False)
    command("learn", path, more)
    assert_close(fisherline.load(path).coef_, model.partial_fit(TABLE[50:], LABELS[50:]).coef_)


def test_python_opens_a_model_from_the_command(tmp_path):
    path = tmp_path / "trees.model"
    TABLE.assign(tree=LABELS).to_csv(tmp_path / "trees.csv", index=False)
    command("train", tmp_path / "trees.csv", "-o", path)
    model = fisherline.load(path)
    assert model.get_params() == LDA(shrinkage="oas").get_params()
    assert_close(model.coef_, LDA(shrinkage="oas").fit(TABLE, LABELS).coef_)
    assert_the_command_agrees(path, model)


@pytest.mark.parametrize("features", [4, 200])
@pytest.mark.parametrize(
    "model",
    [LDA(), LDA("eigen", "auto", [0.5, 0.25, 0.25], 1), LDA(priors="equal", forgetting=0.99)],
    ids=repr,
)
def test_a_loaded_model_is_the_saved_one(tmp_path, model, features):
    X, y = blobs(90, features, 3)
    model.fit(X, y).save(tmp_path / "saved.model")
    loaded = fisherline.load(tmp_path / "saved.model")
    assert loaded.get_params() == model.get_params()
    assert_array_equal(loaded.transform(X), model.transform(X))
    assert_array_equal(loaded.partial_fit(X + 1, y).coef_, model.partial_fit(X + 1, y).coef_)


def test_a_loaded_model_keeps_the_covariance_of_its_estimator(tmp_path):
    model = LDA(covariance_estimator=OAS()).fit(X, y)
    model.save(tmp_path / "oas.model")
    loaded = fisherline.load(tmp_path / "oas.model")
    for change in (
        lambda: loaded.partial_fit(X, y),
        lambda: loaded.merge(LDA().fit(X, y)),
        lambda: loaded.forget(0),
    ):
        with pytest.raises(ValueError, match="covariance estimator"):
            change()
    assert_array_equal(loaded.coef_, model.coef_)
    expected = LDA().fit(X, y).partial_fit(X, y).coef_
    for released in (
        loaded.set_params(shrinkage=None),
        model.set_params(covariance_estimator=None),
    ):
        assert_close(released.partial_fit(X, y).coef_, expected)


@pytest.mark.parametrize("dtype", [np.float64, np.uint16])
def test_the_command_and_python_read_trials_alike(tmp_path, dtype):
    rng = np.random.default_rng(0)
    trials = (rng.gamma(4, size=(90, 4, 10)) * np.array([3, 10, 90])[y, None, None]).astype(dtype)
    np.savez(tmp_path / "trials.npz", X=trials, y=y)
    command("train", tmp_path / "trials.npz", "--method", "exact", "-o", tmp_path / "theirs.lda")
    ours = LDA(shrinkage="oas").fit(trials, y)
    assert_close(
        fisherline.load(tmp_path / "theirs.lda").transform(trials), ours.transform(trials), 1e-5
    )
    ours.save(tmp_path / "ours.lda")
    lines = command("predict", tmp_path / "ours.lda", tmp_path / "trials.npz", "--format", "json")
    assert [json.loads(line)["label"] for line in lines.splitlines()] == ours.predict(
        trials
    ).tolist()


def test_a_missing_or_damaged_file_is_named(tmp_path):
    path = tmp_path / "cut.model"
    with pytest.raises(FileNotFoundError, match=r"cut\.model"):
        fisherline.load(path)
    LDA().fit(X, y).save(path)
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(ValueError, match="cut short"):
        fisherline.load(path)
