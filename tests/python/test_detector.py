import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import fisherline
from fisherline import Detector

BOXES = [[20, 10, 16, 24], [70, 30, 44, 66]]


def scene(seed, boxes=()):
    """Grey clutter, with a tall sign in each box: a dark disc above a dark bar, on white."""
    rng = np.random.default_rng(seed)
    image = np.full((120, 160), 128.0)
    for x, y, width, height, level in rng.integers([160, 120, 40, 40, 255], size=(80, 5)):
        image[y : y + height, x : x + width] = level
    for x, y, width, height in boxes:
        down, across = (np.indices((height, width)) + 0.5) / width
        disc = np.hypot(across - 0.5, down - 0.5) < 0.3
        bar = (abs(across - 0.5) < 0.35) & (abs(down - 1.15) < 0.1)
        image[y : y + height, x : x + width] = np.where(disc | bar, 40, 220)
    return (image + rng.uniform(-12, 12, image.shape)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def detector():
    photographs = [scene(seed, BOXES) for seed in range(15)]
    return Detector(window=(14, 21), n_rounds=48).fit(photographs, [], boxes=[BOXES] * 15)


def test_boxes_on_photographs_teach_a_detector(detector):
    truth = [[10, 40, 30, 45], [100, 20, 20, 30]]
    found = detector.detect(scene(99, truth))
    assert_allclose(found[found[:, 0].argsort(), :4], truth, atol=2)
    assert detector.score([scene(99, truth), scene(98)], [truth, []], overlap=0.8) == 1
    assert (detector.window_, detector.n_rounds_) == ((14, 21), 48)


def test_crops_and_backgrounds_teach_one_too(capsys):
    crops = [Detector.crop(scene(seed, BOXES), BOXES)[0] for seed in range(5)]
    backgrounds = np.stack([scene(seed) for seed in range(5)])
    detector = Detector(n_rounds=24, verbose=True).fit(np.stack(crops), backgrounds)
    assert detector.window_ == (16, 24)
    assert detector.score([scene(99, BOXES)], [BOXES]) == 1
    assert "mining hard negatives" in capsys.readouterr().err


def test_the_options_of_a_scan(detector):
    image = scene(99, BOXES)
    assert_allclose(detector.detect(image, smallest=30)[:, :4], BOXES[1:], atol=3)
    assert_allclose(detector.detect(image, largest=22)[:, :4], BOXES[:1], atol=3)
    every = detector.detect(image, false_alarms=math.inf)
    assert_array_equal(every[:2], detector.detect(image))
    assert len(detector.detect(image, false_alarms=1e-300)) == 0


def test_depth_and_colour_change_nothing(detector):
    image = scene(99, BOXES)
    for copy in (image / 255, image.astype(np.uint16) * 257, np.dstack([image] * 3)):
        assert_allclose(detector.detect(copy), detector.detect(image), atol=0.01)


def test_an_image_smaller_than_the_window_has_no_boxes(detector):
    assert detector.detect(np.zeros((5, 5), np.uint8)).shape == (0, 5)


def test_crops_repeat_the_edge():
    image = np.arange(12, dtype=np.uint8).reshape(3, 4)
    assert_array_equal(Detector.crop(image, [2, -1, 3, 2])[0], [[2, 3, 3], [2, 3, 3]])
    assert Detector.crop(image, np.empty((0, 5))) == []


def test_a_saved_detector_keeps_its_parameters_and_answers(detector, tmp_path):
    detector.save(tmp_path / "signs.lda")
    for copy in (fisherline.load(tmp_path / "signs.lda"), pickle.loads(pickle.dumps(detector))):
        assert (copy.window, copy.n_rounds) == ((14, 21), 48)
        assert_array_equal(copy.detect(scene(99, BOXES)), detector.detect(scene(99, BOXES)))


def test_bad_input_is_named(detector):
    image = scene(0)
    for call, message in [
        (lambda: Detector().fit([image]), "need backgrounds"),
        (lambda: Detector().fit([image], []), "need backgrounds"),
        (lambda: Detector().fit([image], image), "backgrounds must be"),
        (lambda: Detector().fit([image], boxes=[]), "boxes for 0"),
        (lambda: Detector().fit([image], boxes=[[]]), "no crops"),
        (lambda: Detector().fit([image], boxes=[[[900, 0, 9, 9]]]), "does not lie on"),
        (lambda: Detector().fit([image], boxes=[[[0, 0, -9, 9]]]), "above 0"),
        (lambda: Detector(window=(4, 4)).fit([image], [image]), "window"),
        (lambda: detector.detect(np.stack([image] * 2)), r"shape \(h, w\)"),
        (lambda: detector.detect(image, false_alarms=0), "false_alarms"),
        (lambda: detector.detect(image, smallest=1), "smallest"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(NotFittedError):
        clone(detector).detect(image)
