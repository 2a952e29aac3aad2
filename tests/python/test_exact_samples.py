"""Trials and images in the exact model."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from tables import assert_close

import fisherline
from fisherline import LinearDiscriminantAnalysis as LDA

rng = np.random.default_rng(0)
y = np.arange(400) % 2
TRIALS = rng.normal(size=(400, 4, 10)) + 0.5 * y[:, None, None]
POWERS = rng.gamma(4, size=(400, 4, 10)) * np.where(y, 3, 0.1)[:, None, None]
SPIKED = TRIALS.copy()
SPIKED[0, 0, :2] = 20, -20
IMAGES = (100 + 20 * TRIALS).astype(np.uint8)

NUMBERS = {
    "signed": TRIALS,
    "single": TRIALS.astype(np.float32),
    "a spike": SPIKED,
    "two amplitudes": POWERS,
    "counts": (30 * POWERS).astype(np.uint16),
    "an offset": TRIALS + 1e8,
    "floats to 1": IMAGES / 255,
    "four axes": TRIALS.reshape(-1, 2, 4, 5),
    "one row of bytes": IMAGES.reshape(-1, 1, 40),
}


@pytest.mark.parametrize("samples", NUMBERS.values(), ids=NUMBERS)
def test_samples_give_the_model_of_their_rows(samples):
    rows = samples.reshape(400, 40)
    model, flat = LDA().fit(samples, y), LDA().fit(rows, y)
    assert_array_equal(model.means_, flat.means_, strict=True)
    expected = flat.predict_proba(rows)
    for X in (samples, list(samples), rows):
        assert_array_equal(model.predict_proba(X), expected, strict=True)
    assert_array_equal(flat.predict_proba(samples), expected)


@pytest.mark.parametrize("samples", [*NUMBERS.values(), IMAGES], ids=[*NUMBERS, "bytes"])
def test_classes_learnt_apart_give_one_fit(samples):
    expected = LDA().fit(samples, y).transform(samples)
    first, second = (samples[0::2], y[0::2]), (samples[1::2], y[1::2])
    assert_close(LDA().fit(*first).merge(LDA().fit(*second)).transform(samples), expected, 1e-4)
    assert_close(LDA().fit(*second).partial_fit(*first).transform(samples), expected, 1e-4)


def test_another_shape_is_refused(tmp_path):
    model, turned = LDA().fit(TRIALS, y), TRIALS.transpose(0, 2, 1)
    model.save(tmp_path / "trials.lda")
    for copy in (
        model,
        pickle.loads(pickle.dumps(model)),
        fisherline.load(tmp_path / "trials.lda"),
    ):
        for X in (TRIALS[:, :3], turned, [TRIALS[0], turned[0]]):
            with pytest.raises(ValueError, match=r"learnt from \(4, 10\)"):
                copy.predict(X)
        with pytest.raises(ValueError, match="cannot be merged"):
            copy.merge(LDA().fit(turned, y))
        assert_array_equal(copy.predict(TRIALS[..., None]), model.predict(TRIALS))


def test_nan_in_a_trial_is_named():
    with pytest.raises(ValueError, match="NaN at row 0, column 0"):
        LDA().fit(np.where(SPIKED == 20, np.nan, SPIKED), y)


def test_a_model_of_bytes_converts_other_scales_and_sizes():
    model, rows = LDA().fit(IMAGES, y), IMAGES.reshape(400, 40)
    expected = LDA().fit(rows, y).predict_proba(rows)
    pillow = [Image.fromarray(image) for image in IMAGES]
    for X in (IMAGES, rows, IMAGES / 255, IMAGES / 1, IMAGES.astype(np.uint16) * 257, pillow):
        assert_close(model.predict_proba(X), expected, 1e-4)
    assert model.score(IMAGES.repeat(2, axis=1).repeat(2, axis=2), y) > 0.9
    mixed = [image / 255 if at % 3 else image for at, image in enumerate(IMAGES)]
    assert_close(LDA().fit(mixed, y).predict_proba(IMAGES), expected, 1e-4)


@pytest.mark.parametrize(
    ("learnt", "given"),
    [
        (IMAGES / 255, IMAGES),
        (IMAGES / 255, IMAGES.reshape(400, 40)),
        (IMAGES / 255, IMAGES.astype(np.uint16) * 257),
        (IMAGES.astype(np.uint16) * 16, IMAGES),
        (IMAGES.astype(np.uint16) * 16, IMAGES / 255),
        (IMAGES, IMAGES.reshape(400, 40) / 255),
        ((IMAGES > 100).astype(np.uint8), (IMAGES > 100).astype(float)),
    ],
)
def test_another_type_on_another_scale_is_refused(tmp_path, learnt, given):
    LDA().fit(learnt, y).save(tmp_path / "images.lda")
    model = fisherline.load(tmp_path / "images.lda")
    for call in (model.predict, lambda X: model.partial_fit(X, y)):
        with pytest.raises(ValueError, match="another scale"):
            call(given)
    if given.ndim == 3:
        with pytest.raises(ValueError, match=r"cannot be merged|one shape and type"):
            model.merge(LDA().fit(given, y))


@pytest.mark.parametrize(
    "scales",
    [(IMAGES / 255, IMAGES / 1), (IMAGES.astype(np.uint16) * 16, IMAGES.astype(np.uint16) * 257)],
)
def test_the_same_type_with_another_white_is_refused(scales):
    for learnt, given in (scales, scales[::-1]):
        with pytest.raises(ValueError, match="another scale"):
            LDA().fit(learnt, y).predict(given)


def test_a_trial_of_unusual_amplitude_is_answered():
    for X, factor in ((TRIALS, 255), (IMAGES / 255, 20), (IMAGES / 255, 1e-3)):
        rows = (factor * X).reshape(400, -1)
        expected = LDA().fit(X.reshape(400, -1), y).predict(rows)
        assert_array_equal(LDA().fit(X, y).predict(factor * X), expected)


def test_amplitudes_far_apart_are_not_taken_for_another_scale():
    rng = np.random.default_rng(0)
    for size in (1, 30, 1000):
        powers = size * rng.exponential(1, (400, 4, 8)) * rng.lognormal(0, 1.5, (400, 1, 1))
        model = LDA().fit(powers, y)
        assert_array_equal([model.predict(one[None])[0] for one in powers], model.predict(powers))
    counts = [rng.poisson(mean, (20, 4, 8)).astype(np.uint16) for mean in (300, 5000)]
    for quiet, loud in (counts, [rng.uniform(0, most, (20, 4, 8)) for most in (0.4, 60)]):
        assert (
            LDA().partial_fit(quiet, [0] * 20).partial_fit(loud, [1] * 20).score(loud, [1] * 20)
            == 1
        )


def test_the_command_refuses_trials_of_another_shape_or_scale(tmp_path):
    def run(*words):
        command = [sys.executable, "-m", "fisherline", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    for name, X in {"unit": IMAGES / 255, "turned": IMAGES.mT / 255, "bytes": IMAGES}.items():
        np.savez(tmp_path / name, X=np.ascontiguousarray(X), y=y)
    assert run("train", "unit.npz", "--method", "exact", "-o", "m.lda").returncode == 0
    assert run("eval", "m.lda", "unit.npz").returncode == 0
    for action in ("predict", "eval", "learn"):
        assert "the model learnt from 4×10" in run(action, "m.lda", "turned.npz").stderr
        assert "another scale" in run(action, "m.lda", "bytes.npz").stderr


def test_another_type_on_the_same_scale_is_read():
    model = LDA().fit(IMAGES / 1, y)
    assert_array_equal(model.predict_proba(IMAGES), model.predict_proba(IMAGES / 1))


def test_frames_of_different_scales_are_not_merged():
    ours, theirs = (LDA().fit([*X[1:], X[0, :3]], y) for X in (TRIALS, SPIKED * 2))
    with pytest.raises(ValueError, match="read their samples differently"):
        ours.merge(theirs)
