"""Each way of installing gives a product that does its main job outside the checkout.

These tests compile for minutes, so only ``.ci/run`` runs them. Git installs see the last commit.
"""

import json
import os
import shlex
import subprocess
import sys
import time
import venv
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
PIP = [sys.executable, "-m", "pip"]
# The checkout's compiled dependencies are reused, and the rest is not optimised.
QUICKLY = [
    f"--config=profile.release.package.{crate.name}.opt-level=0"
    for crate in (ROOT / "crates").iterdir()
]
STRIPES = {"level": (0, 1), "rising": (1, 1), "upright": (1, 0)}

PYTHON_JOB = """
import sys
import numpy as np
import fisherline

assert fisherline.__file__.startswith(sys.argv[1]), fisherline.__file__
assert fisherline.load("stripes.lda").predict(np.load("hidden.npy")).tolist() == ["rising"]
lda = fisherline.LinearDiscriminantAnalysis().fit([[0], [1], [4], [5]], list("aabb"))
assert lda.partial_fit([[9]], ["c"]).predict([[1], [8]]).tolist() == ["a", "c"]
"""


def run(*words, **options):
    return subprocess.run(words, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


@pytest.fixture(autouse=True)
def pictures(tmp_path, monkeypatch):
    """Two classes to train on, a third to learn, and one of the third behind a square."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    rng = np.random.default_rng(0)
    rows, columns = np.mgrid[:32, :32]

    def picture(name):
        across, down = STRIPES[name]
        stripes = (across * columns + down * rows) // 4 % 2
        return (50 + 120 * stripes + rng.integers(20, size=stripes.shape)).astype(np.uint8)

    for name in STRIPES:
        folder = Path("later" if name == "rising" else "first", name)
        folder.mkdir(parents=True)
        for number in range(4):
            Image.fromarray(picture(name)).save(folder / f"{number}.png")
    hidden = picture("rising")
    hidden[4:18, 4:18] = 255
    Image.fromarray(hidden).save("hidden.png")
    np.save("hidden.npy", [hidden])


def check_command(command):
    run(command, "train", "first", "-o", "stripes.lda")
    run(command, "learn", "stripes.lda", "later")
    answer = run(command, "predict", "stripes.lda", "hidden.png", "--format", "json")
    assert json.loads(answer)["nearest"] == "rising"


@pytest.fixture(scope="module")
def quick_build():
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
    yield os.environ | {"CARGO_TARGET_DIR": str(target), "MATURIN_PEP517_ARGS": shlex.join(QUICKLY)}
    # The native module has one file name however it was built, so the slow one must not stay.
    run("cargo", "clean", "--release", "--package", "fisherline-python", cwd=ROOT)


def check_source(source, environment):
    site = Path("site").resolve()
    run(*PIP, "install", "--no-deps", "--no-cache-dir", "--target", site, source, env=environment)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(site))
        check_command(site / "bin/fisherline")
        run(sys.executable, "-c", PYTHON_JOB, site)


def test_the_wheel_needs_only_what_it_declares():
    run(*PIP, "wheel", "--no-deps", ROOT)
    [wheel] = Path().glob("fisherline-*-abi3-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {Path(name).name for name in archive.namelist()}
    assert names >= {"py.typed", "_native.pyi", *(file.name for file in ROOT.glob("LICENSE*"))}

    home = Path("environment").resolve()
    venv.create(home)
    run(*PIP, "--python", home, "install", "--no-compile", wheel)
    check_command(home / "bin/fisherline")
    run(home / "bin/python", "-c", PYTHON_JOB, home)


def test_the_sdist(quick_build):
    # With maturin's fixed date on the sources, cargo would take an earlier run's build for fresh.
    dated = os.environ | {"SOURCE_DATE_EPOCH": str(int(time.time()))}
    run(sys.executable, "-m", "maturin", "sdist", "--out", Path.cwd(), cwd=ROOT, env=dated)
    [sdist] = Path().glob("fisherline-*.tar.gz")
    check_source(sdist, quick_build)


def test_pip_from_git(quick_build):
    check_source(f"git+{ROOT.as_uri()}", quick_build)


def test_cargo_from_git(quick_build):
    command = ["cargo", "install", "--locked", "--git", ROOT.as_uri(), "fisherline-cli"]
    run(*command, "--root", "cargo", *QUICKLY, env=quick_build)
    check_command("cargo/bin/fisherline")
