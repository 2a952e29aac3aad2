"""Times every feature through Rust, Python and the command, beside its peers, on generated inputs.

Usage: ``python bench/speed.py [FEATURE...] [--sizes SIZE...]``. A feature may be a pattern such as
``'images-*'``. It needs Linux, and the package installed with its ``bench`` extra.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from contextlib import chdir
from fnmatch import fnmatch
from pathlib import Path

from common import timing
from common.timing import Job, as_memory, as_ratio, as_time
from speed_cases import COMMANDS, LIBRARY
from speed_cases.case import SIZES, Case

ONE_THREAD = "RAYON_NUM_THREADS=1"
AVX2 = "FISHERLINE_SIMD=avx2"
COMPARISON = ["Peers", "Gain", "Bound", "Memory"]
VARIANTS = ["1 thread", "AVX2"]


def build() -> dict[str, str]:
    """The paths of the command and of the Rust half of this benchmark."""
    cargo = "cargo build --release --workspace --bins --bench speed --message-format json"
    log = subprocess.check_output(cargo.split(), cwd=Path(__file__).parent)
    built = [unit for unit in map(json.loads, log.splitlines()) if unit.get("executable")]
    return {unit["target"]["name"]: unit["executable"] for unit in built}


def race(case: Case, own: list[Job], budget: float) -> tuple[list[float], dict[str, float], str]:
    """The seconds of ``own`` and of each peer, and the cell of the bound."""
    jobs = [*own, *case.peers.values(), *case.bound.values()]
    times = iter(timing.medians(*jobs, rounds=5, budget=budget))
    own_times = [next(times) / case.items for _ in own]
    peers = {name: next(times) for name in case.peers}
    return own_times, peers, "".join(f"{name} {as_time(next(times))}" for name in case.bound)


def comparison(own: float, peers: dict[str, float]) -> list[str]:
    listed = ", ".join(f"{name} {as_time(taken)}" for name, taken in peers.items())
    return [listed, as_ratio(min(peers.values()) / own) if peers else ""]


def library_row(case: Case, program: str, budget: float) -> list[str]:
    def rust(*settings: str) -> tuple[float, float]:
        words = ["env", *settings, program, str(budget), *case.arguments.split()]
        seconds, memory = map(float, subprocess.check_output(words).split())
        return seconds / case.items, memory

    timing.rest()
    (native, memory), (single, _), (narrow, _) = rust(), rust(ONE_THREAD), rust(AVX2)
    python, peers, bound = race(case, [case.python] if case.python else [], budget)
    if case.python:
        memory = max(memory, timing.peak_memory(case.python))
    times = [as_time(native), "".join(map(as_time, python))]
    variants = [as_ratio(single / native), as_ratio(narrow / native)]
    gain = comparison(python[0] if python else native, peers)
    return [*times, *gain, bound, as_memory(memory), *variants]


def command_row(case: Case, program: str, budget: float) -> list[str]:
    words = [program, "--quiet", *case.arguments.split()]
    [own], peers, bound = race(case, [timing.command(*words)], budget)
    memory = as_memory(timing.command_peak_memory(*words))
    return [as_time(own), *comparison(own, peers), bound, memory]


def print_starts(program: str) -> None:
    """The command's times include its start. Its peers run in this process, so theirs do not."""
    imports = "import pandas, sklearn.discriminant_analysis"
    jobs = timing.command(program, "--version"), timing.command(sys.executable, "-c", imports)
    own, python = map(as_time, timing.medians(*jobs))
    print(f"\nThe command starts in {own}, and Python with pandas and scikit-learn in {python}.")


def main() -> None:
    names = " ".join([*LIBRARY, *COMMANDS])
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Features: {names}")
    parser.add_argument("features", nargs="*", default=["*"])
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--budget", type=float, default=1.0, help="seconds for each cell")
    options = parser.parse_args()

    programs = build()
    print(timing.machine("pandas", "pyarrow", "opencv-contrib-python-headless", "lightgbm"))
    for features, columns, row, program in [
        (LIBRARY, ["Rust", "Python", *COMPARISON, *VARIANTS], library_row, programs["speed"]),
        (COMMANDS, ["Command", *COMPARISON], command_row, programs["fisherline"]),
    ]:
        chosen = [name for name in features if any(fnmatch(name, own) for own in options.features)]
        if chosen:
            timing.print_header(["Feature", "Input", *columns], text_columns=2)
        for name in chosen:
            for size in options.sizes:
                with tempfile.TemporaryDirectory() as folder, chdir(folder):
                    case = features[name](SIZES.index(size))
                    title = f"`{name}`" if size == options.sizes[0] else ""
                    timing.print_row([title, case.input, *row(case, program, options.budget)])
        if chosen and features is COMMANDS:
            print_starts(program)


if __name__ == "__main__":
    main()
