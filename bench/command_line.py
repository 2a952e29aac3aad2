"""Times the ``fisherline`` command on PATH beside the same job in Python.

The command's times run from its start to its exit. The peers run in this process, so theirs leave
out starting Python and importing. Usage: ``python bench/command_line.py [tables] [images]``.
"""

import pickle
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from common import data
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

Job = Callable[[], object]


def median_seconds(job: Job) -> float:
    """Over at least one run, and up to 15 if they fit in two seconds."""
    times: list[float] = []
    while len(times) < 15 and sum(times) < 2:
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def compare(name: str, line: str, peer: Job | None = None) -> None:
    command = ["fisherline", *line.split()]
    own = median_seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))
    cells = [name, f"{1000 * own:,.1f} ms", "", ""]
    if peer:
        other = median_seconds(peer)
        cells[2:] = f"{1000 * other:,.1f} ms", f"{other / own:.1f}×"
    print("|", " | ".join(cells), "|", flush=True)


def tables(rows: int, columns: int) -> None:
    """The peer is pandas with scikit-learn's fastest solver."""
    rng = np.random.default_rng(0)
    labels = rng.integers(7, size=rows)
    values = rng.normal(size=(rows, columns)) + rng.normal(size=(7, columns))[labels]
    table = pd.DataFrame(values.round(5)).add_prefix("x").assign(kind=labels)
    table.to_csv("table.csv", index=False)

    def train() -> None:
        features = pd.read_csv("table.csv")
        target = features.pop("kind")
        model = LinearDiscriminantAnalysis(solver="lsqr").fit(features, target)
        Path("peer.pickle").write_bytes(pickle.dumps(model))

    def predict() -> None:
        model = pickle.loads(Path("peer.pickle").read_bytes())
        chances = model.predict_proba(pd.read_csv("table.csv").drop(columns="kind"))
        answers = {"label": model.classes_[chances.argmax(1)], "probability": chances.max(1)}
        pd.DataFrame(answers).to_csv()

    size = f"{rows:,} × {columns}"
    compare(f"`train`, CSV of {size}", "train table.csv -o table.lda --force", train)
    compare(f"`predict`, CSV of {size}", "predict table.lda table.csv --format csv", predict)


def images() -> None:
    """The peer is OpenCV's LBPH, with its model in a file as the command's is."""
    files = sorted((data.root() / "coil20").resolve().glob("*/*.png"))
    train_files, test_files = (
        [file for file in files if int(file.stem) % 2 == half] for half in (0, 1)
    )
    for name, listed in [("train.csv", train_files), ("test.csv", test_files[::4])]:
        Path(name).write_text("".join(f"{file},{file.parent.name}\n" for file in listed))
    Path("one.png").write_bytes(test_files[0].read_bytes())

    def read(file: Path | str) -> data.Images:
        return cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)

    def train() -> None:
        model = cv2.face.LBPHFaceRecognizer_create()
        labels = np.unique([file.parent.name for file in train_files], return_inverse=True)[1]
        model.train([read(file) for file in train_files], labels)
        model.write("peer.xml")

    def load() -> cv2.face.LBPHFaceRecognizer:
        model = cv2.face.LBPHFaceRecognizer_create()
        model.read("peer.xml")
        return model

    def predict(listed: list[Path]) -> None:
        model = load()
        for file in listed:
            model.predict(read(file))

    def learn() -> None:
        model = load()
        model.update([read("one.png")], np.array([0]))
        model.write("peer.xml")

    compare("`train`, 720 images", "train train.csv -o coil.lda --force", train)
    compare("`predict`, 180 images", "predict coil.lda test.csv", lambda: predict(test_files[::4]))
    compare("`predict`, one image", "predict coil.lda one.png", lambda: predict(test_files[:1]))
    compare("`learn`, one image", f"learn coil.lda one.png --label {files[0].parent.name}", learn)


def main() -> None:
    parts = sys.argv[1:] or ["tables", "images"]
    print("| Job | fisherline | Peer | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        compare("Start and exit", "--version")
        if "tables" in parts:
            for rows, columns in [(900, 11), (300_000, 27), (11_000, 400)]:
                tables(rows, columns)
        if "images" in parts:
            images()


if __name__ == "__main__":
    main()
