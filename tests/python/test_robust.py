"""RobustLDA on pictures: what the Python interface adds to the library."""

import json

import numpy as np
import pytest
from commands import command
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import fisherline
from fisherline import RobustLDA


def views(turns, names=("pear", "fig", "lime"), channels=()):
    """Waves that belong to each name and drift as it turns, 48 high and 56 wide."""
    rows, columns = np.indices((48, 56, *channels))[:2, ..., None]
    images, labels = [], []
    for turn in turns:
        for name in names:
            rng = np.random.default_rng(list(name.encode()))
            across, down, phase, drift = rng.uniform(-0.5, 0.5, (4, *channels, 10))
            waves = np.sin(across * columns + down * rows + 6 * phase + 0.1 * drift * turn)
            images.append(125 + 12 * waves.sum(axis=-1))
            labels.append(name)
    return np.round(images).astype(np.uint8), np.array(labels)


def covered(images):
    mask = np.zeros(images.shape[:3], bool)
    mask[:, 10:34, 20:44] = True
    images = images.copy()
    images[mask] = np.random.default_rng(0).integers(225, 245, images[mask].shape)
    return images, mask


def rms(images, truth):
    return np.sqrt(np.mean(np.square(images - truth.astype(float))))


X, y = views(range(0, 16, 2))
NEW, LABELS = views([3, 9])
OCCLUDED, MASKS = covered(NEW)


@pytest.fixture(scope="module")
def model():
    return RobustLDA().fit(X, y)


@pytest.mark.parametrize("channels", [(), (3,)])
def test_an_occluder_is_set_aside_and_painted_out(channels):
    model = RobustLDA().fit(*views(range(0, 16, 2), channels=channels))
    clean, labels = views([3, 9], channels=channels)
    occluded, truth = covered(clean)
    repaired, masks = model.repair(occluded)
    assert (repaired.shape, repaired.dtype) == (clean.shape, clean.dtype)
    assert np.mean(masks != truth) < 0.04
    assert rms(repaired, clean) < 0.3 * rms(occluded, clean)
    assert_array_equal(repaired[~masks], occluded[~masks])
    assert_array_equal(model.predict(occluded), labels)
    assert_array_equal(model.repair(clean)[0], clean)


def test_recognise_agrees_with_the_single_methods(model):
    found = model.recognise(OCCLUDED)
    assert isinstance(found, fisherline.Recognition)
    assert_array_equal(found.label, model.predict(OCCLUDED))
    assert_array_equal(found.probability, model.predict_proba(OCCLUDED).max(axis=1))
    assert_array_equal(found.typicality, model.typicality(OCCLUDED))
    assert_allclose(found.set_aside, model.repair(OCCLUDED)[1].mean(axis=(1, 2)))
    assert_array_equal(model.classes_[model.predict_proba(OCCLUDED).argmax(axis=1)], found.label)


SCALES = {
    "12 bits": lambda images: np.round(images * (4095 / 255)).astype(np.uint16),
    "16 bits": lambda images: images.astype(np.uint16) * 257,
    "floats to 1": lambda images: images / 255,
    "floats to 255": lambda images: images.astype(np.float32),
    "wide integers": lambda images: images.astype(np.int64),
}


@pytest.mark.parametrize("scale", SCALES.values(), ids=SCALES)
def test_the_scale_changes_nothing(model, scale):
    expected = model.predict_proba(OCCLUDED)
    assert_allclose(model.predict_proba(scale(OCCLUDED)), expected, atol=1e-3)
    assert_allclose(RobustLDA().fit(scale(X), y).predict_proba(OCCLUDED), expected, atol=1e-3)
    repaired = model.repair(scale(OCCLUDED))[0]
    assert repaired.dtype == scale(NEW).dtype
    assert rms(repaired, scale(NEW)) < 0.3 * rms(scale(OCCLUDED), scale(NEW))


@pytest.mark.parametrize("repair", ["auto", "paper", "off"])
def test_masked_pixels_are_never_read(repair):
    spoilt = np.where(MASKS, np.nan, NEW / 255)
    first, second = (
        RobustLDA(repair).fit(X / 255, y).partial_fit(images, LABELS, mask=MASKS)
        for images in (spoilt, NEW / 255)
    )
    assert_array_equal(first.transform(spoilt, MASKS), second.transform(NEW / 255, MASKS[0]))
    with pytest.raises(ValueError, match="NaN"):
        first.predict(spoilt)


def test_fit_transform_and_score_take_the_mask():
    spoilt, model = np.where(MASKS, np.nan, NEW / 255), RobustLDA()
    coordinates = model.fit_transform(spoilt, LABELS, mask=MASKS)
    assert_array_equal(coordinates, model.transform(spoilt, MASKS))
    assert model.score(spoilt, LABELS, mask=MASKS) == 1


@pytest.mark.parametrize("form", [list, np.asarray])
@pytest.mark.parametrize("masks", [[None, MASKS[0]], [MASKS[0], None], [None, None]])
def test_none_among_masks_hides_nothing(model, form, masks):
    alone = [model.transform([image], mask)[0] for image, mask in zip(NEW, masks, strict=False)]
    assert_allclose(model.transform(form(NEW[:2]), masks), alone, atol=1e-4)


def test_images_of_other_sizes_keep_theirs(model):
    sizes = [(112, 96), (28, 24), (56, 48)]
    images = [np.asarray(Image.fromarray(NEW[at]).resize(size)) for at, size in enumerate(sizes)]
    assert_array_equal(model.predict(images), LABELS[:3])
    assert [image.shape[::-1] for image in model.repair(images)[0]] == sizes


def test_classes_come_and_go():
    model = RobustLDA().partial_fit(X[:1], y[:1]).partial_fit(X[1:], y[1:])
    apples = views(range(6), ["apple"])
    assert model.typicality(apples[0]).max() < 0.05
    model.partial_fit(*apples).forget("fig")
    assert_array_equal(model.classes_, ["apple", "lime", "pear"])
    assert_array_equal(model.class_count_, [6, 8, 8])
    assert model.score(*views([5], ["pear", "apple", "lime"])) == 1
    with pytest.raises(ValueError, match="fig"):
        model.forget("fig")


def test_the_command_and_python_share_a_model(model, tmp_path):
    path, picture = tmp_path / "fruit.lda", tmp_path / "picture.png"
    model.save(path)
    Image.fromarray(OCCLUDED[0]).save(picture)
    answer = json.loads(command("predict", path, picture, "--format", "json"))
    for field, values in model.recognise(OCCLUDED[:1])._asdict().items():
        assert answer[field] == values[0]

    expected = fisherline.load(path).partial_fit(OCCLUDED[:1], LABELS[:1])
    command("learn", path, picture, "--label", LABELS[0])
    assert_array_equal(fisherline.load(path).transform(NEW), expected.transform(NEW))
