"""The ``fisherline`` command."""

import sys

from . import _native


def main() -> int:
    """Run the command line. It takes over Ctrl-C, as the native program does."""
    return _native.run_command(["fisherline", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
