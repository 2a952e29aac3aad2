"""The installed ``fisherline`` command on public data sets, at default settings."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.skipif(
    "FISHERLINE_DATA" not in os.environ, reason="FISHERLINE_DATA does not name the data sets"
)


@pytest.fixture
def data():
    return Path(os.environ["FISHERLINE_DATA"]).resolve()


@pytest.fixture
def fisherline(data, tmp_path):
    def run(*words):
        command = ["fisherline", *map(str, words), "--format", "json"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run


def views(folder):
    """The files of each class in the order of their numbers: classes × views."""

    def numbered(parent):
        return sorted(parent.iterdir(), key=lambda path: int(re.sub(r"\D", "", path.stem)))

    return np.array([numbered(subfolder) for subfolder in numbered(folder)])


def manifest(path, files):
    """Lists one view of every class, then the next view of every class."""
    path.write_text("".join(f"{file},{file.parent.name}\n" for file in files.T.flat))
    return path


def spoilt(files, folder, spoil):
    """Copies of the files, each changed in place by ``spoil(pixels, rng)``."""
    rng = np.random.default_rng(0)
    copies = np.array([folder / file.parent.name / f"{file.stem}.pgm" for file in files.flat])
    for file, copy in zip(files.flat, copies, strict=True):
        with Image.open(file) as image:
            pixels = np.array(image.convert("L"))
        spoil(pixels, rng)
        copy.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(copy)
    return copies.reshape(files.shape)


def salt_and_pepper(pixels, rng):
    hit = rng.random(pixels.shape) < 0.2
    pixels[hit] = 255 * rng.integers(2, size=hit.sum())


def white_bar(pixels, rng):
    height = round(0.4 * len(pixels))
    top = rng.integers(len(pixels) - height + 1)
    pixels[top : top + height] = 255


@pytest.mark.parametrize(("name", "first"), [("coil20", 4), ("sheffield", 2)])
@pytest.mark.parametrize(("noisy", "least"), [(False, 0.99), (True, 0.98)])
def test_a_stream_is_learnt(fisherline, data, tmp_path, name, first, noisy, least):
    files = views(data / name)
    train, test = files[:, 0::2], files[:, 1::2]
    stream = train[:, first:]
    if noisy:
        stream = spoilt(stream, tmp_path / "noisy", salt_and_pepper)
    fisherline("train", manifest(tmp_path / "first.csv", train[:, :first]), "-o", "m.lda")
    fisherline("learn", "m.lda", manifest(tmp_path / "stream.csv", stream))
    [figures] = fisherline("eval", "m.lda", manifest(tmp_path / "test.csv", test))
    assert figures["samples"] == test.size
    assert figures["accuracy"] >= least
    assert figures["rejected"] <= 0.03


def test_faces_are_recognised_behind_a_bar(fisherline, data, tmp_path):
    files = views(data / "orl")
    fisherline("train", manifest(tmp_path / "train.csv", files[:, 0::2]), "-o", "m.lda")
    [clean] = fisherline("eval", "m.lda", manifest(tmp_path / "test.csv", files[:, 1::2]))
    spoilt(files[:, 1::2], tmp_path / "barred", white_bar)
    [barred] = fisherline("eval", "m.lda", "barred")
    assert clean["accuracy"] >= 0.96
    assert barred["accuracy"] >= 0.9
    assert 0.35 <= barred["set_aside"] <= 0.55


def test_labels_come_from_the_names_of_files_without_extension(fisherline, data):
    labelled = [data / "yale15", "--label-pattern", r"^(subject\d+)"]
    [summary] = fisherline("train", *labelled, "-o", "m.lda")
    assert (summary["samples"], summary["classes"]) == (165, 15)
    [answer] = fisherline("predict", "m.lda", data / "yale15/subject07.happy")
    assert answer["label"] == "subject07"
    [figures] = fisherline("eval", "--folds", 3, *labelled)
    assert figures["accuracy"] >= 0.9
