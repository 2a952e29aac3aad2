"""The lines that ``verbose=True`` prints."""

import sys
from collections.abc import Callable
from time import monotonic
from typing import Any

from . import _parameters

_SECONDS_BETWEEN_LINES = 1.0


def watcher(verbose: Any) -> Callable[[str, int, int], None] | None:
    """Return what the native module calls with each step of a fit, or None to stay silent."""
    if not _parameters.flag("verbose", verbose):
        return None
    next_line = monotonic()

    def show(stage: str, done: int, total: int) -> None:
        nonlocal next_line
        if done == total or monotonic() >= next_line:
            next_line = monotonic() + _SECONDS_BETWEEN_LINES
            print(f"{stage}: {done} of {total}", file=sys.stderr)

    return show
