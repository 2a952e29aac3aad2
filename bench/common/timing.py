"""Times beside a peer, peak memory, and the Markdown in which benchmarks report them."""

import ctypes
import gc
import math
import os
import platform
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path

Job = Callable[[], object]

# A job shorter than this is repeated within its turn, so that the clock and cold caches drop out.
TURN_SECONDS = 0.02


def rest() -> None:
    """Waits until this process is idle: OpenBLAS's threads spin for 0.1 s after their last job."""
    for _ in range(50):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.001:
            return


def seconds(job: Job, repeats: int = 1) -> float:
    """The mean time of ``repeats`` calls in a row."""
    started = time.perf_counter()
    for _ in range(repeats):
        job()
    return (time.perf_counter() - started) / repeats


def medians(*jobs: Job, rounds: int = 7, budget: float = 2.0) -> list[float]:
    """The median seconds of a call of each job. They take turns, so all meet the same machine.

    The first call warms up and does not count, unless it alone uses up the job's ``budget`` of
    seconds. A job drops out of the later rounds once its budget is spent.
    """

    def turn(job: Job, repeats: int) -> float:
        rest()
        return seconds(job, repeats)

    first = [turn(job, 1) for job in jobs]
    spent = first.copy()
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            if spent[index] < budget:
                repeats = math.ceil(TURN_SECONDS / min([first[index], *times[index]]))
                times[index].append(turn(job, repeats))
                spent[index] += repeats * times[index][-1]
    return [statistics.median(taken or [cold]) for taken, cold in zip(times, first, strict=True)]


def command(*arguments: str | Path) -> Job:
    """A job that runs a program to its end and discards its results."""
    return lambda: subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)


def peak_memory(job: Job) -> int:
    """The most bytes that one call adds to this process's resident memory. Needs Linux."""

    def status(field: str) -> int:
        text = Path("/proc/self/status").read_text()
        return 1024 * int(re.findall(rf"{field}:\s*(\d+)", text)[0])

    # Freed memory that the allocator still holds would be reused unseen.
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = status("VmRSS")
    job()
    return max(status("VmHWM") - before, 0)


def command_peak_memory(*arguments: str | Path) -> int:
    """The most resident bytes of a program. Needs Linux.

    A child's peak starts at its parent's size, so a bare interpreter of about 6 MB starts it.
    """
    starter = (
        "import os, resource, sys\n"
        "if not (child := os.fork()):\n"
        "    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)\n"
        "    os.execvp(sys.argv[1], sys.argv[1:])\n"
        "_, status, usage = os.wait4(child, 0)\n"
        "print(usage.ru_maxrss)\n"
        "sys.exit(status != 0)"
    )
    return 1024 * int(subprocess.check_output([sys.executable, "-ISc", starter, *arguments]))


def machine(*packages: str) -> str:
    """One line on the processor and the versions of NumPy, scikit-learn and ``packages``."""
    details = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    names = re.findall(r"model name\s*: (.*)", details) or [platform.machine()]
    widest = [name for flag, name in [("avx512f", "AVX-512"), ("avx2", "AVX2")] if flag in details]
    hardware = ", ".join([names[0], f"{os.cpu_count()} cores", *widest[:1]])
    versions = [f"{name} {metadata.version(name)}" for name in ("numpy", "scikit-learn", *packages)]
    return f"{hardware}; Python {platform.python_version()}, {', '.join(versions)}"


def _rounded(value: float) -> str:
    """Two or three significant digits, with no exponent."""
    return f"{value:,.{0 if value >= 9.95 else 1 if value >= 0.995 else 2}f}"


def as_time(value: float) -> str:
    """Seconds as ``41 µs``, ``7.3 ms`` or ``1.2 s``."""
    scale, unit = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
    return f"{_rounded(value * scale)} {unit}"


def as_memory(value: float) -> str:
    """Bytes as ``<1 MB``, ``3.4 MB`` or ``1,200 MB``."""
    return f"{_rounded(value / 1e6)} MB" if value >= 1e6 else "<1 MB"


def as_ratio(value: float) -> str:
    """A ratio as ``0.85×``, ``3.4×`` or ``120×``."""
    return f"{_rounded(value)}×"


def print_header(names: Sequence[str], text_columns: int = 1) -> None:
    """Starts a Markdown table, whose columns after the first ``text_columns`` hold figures."""
    print()
    print_row(names)
    print("|" + "---|" * text_columns + "--:|" * (len(names) - text_columns))


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
