"""Times the ``fisherline`` command on PATH beside the same job in Python.

The command's times run from its start to its exit. The peers run in this process, so theirs leave
out starting Python and importing, which ``speed.py`` times.

Usage: ``python bench/command_line.py [tables] [folders] [images]``
"""

import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

import cv2
import numpy as np
from common import data, table_peers, timing
from common.timing import Job, as_memory, as_ratio, as_time
from speed_cases.inputs import gaussians, write_csv


def compare(name: str, line: str, *peers: Job) -> None:
    """Prints a row with the command's time and memory, and the time of the fastest peer."""
    words = ["fisherline", *line.split()]
    own, *others = timing.medians(timing.command(*words), *peers)
    beside = [as_time(min(others)), as_ratio(min(others) / own)] if peers else ["", ""]
    timing.print_row([name, as_time(own), as_memory(timing.command_peak_memory(*words)), *beside])


def tables(rows: int, columns: int) -> None:
    """The peer is the faster of pandas' two parsers, with scikit-learn's fastest solver."""
    size = f"CSV of {write_csv(*gaussians(rows, columns, 7))}"
    for line, peer in [
        ("train table.csv -o t.lda --force", table_peers.train),
        ("predict t.lda table.csv --format csv", table_peers.predict),
    ]:
        compare(f"`{line.split()[0]}`, {size}", line, *table_peers.with_pandas(peer).values())


def decode(files: Sequence[Path]) -> Job:
    """A job that only decodes the files, with OpenCV on every core."""

    def job() -> None:
        with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
            list(pool.map(lambda file: cv2.imread(str(file), cv2.IMREAD_UNCHANGED).size, files))

    return job


def folders(count: int, width: int, height: int, ending: str) -> None:
    """Generated photographs. The peer only decodes them, which bounds any program."""
    rng = np.random.default_rng(0)
    root = Path(f"{width}x{height}")
    files = [root / str(number % 4) / f"{number}.{ending}" for number in range(count)]
    scenes = rng.integers(200, size=(4, 9, 12, 3), dtype=np.uint8)
    for number, file in enumerate(files):
        coarse = scenes[number % 4] + rng.integers(40, size=scenes.shape[1:], dtype=np.uint8)
        grain = rng.integers(12, size=(height, width, 1), dtype=np.uint8)
        file.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(file), cv2.resize(coarse, (width, height)) + grain)

    size = f"{count:,} {ending.upper()} files of {width}×{height}"
    compare(f"`train`, {size}", f"train {root} -o f.lda --force", decode(files))
    compare(f"`predict`, {size}", f"predict f.lda {root}", decode(files))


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
    parts = sys.argv[1:] or ["tables", "folders", "images"]
    print(timing.machine("pandas", "pyarrow"), f"OpenCV {cv2.__version__}", sep=", ")
    columns = ["Job", "fisherline", "Memory"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        if "tables" in parts:
            timing.print_header([*columns, "pandas and scikit-learn", "Ratio"])
            for shape in [(11_000, 400), (3_000, 1_500)]:
                tables(*shape)
        if "folders" in parts:
            timing.print_header([*columns, "Decoding alone", "Ratio"])
            for photographs in [(400, 640, 480, "jpg"), (24, 4032, 3024, "jpg")]:
                folders(*photographs)
        if "images" in parts:
            timing.print_header([*columns, "LBPH", "Ratio"])
            images()


if __name__ == "__main__":
    main()
