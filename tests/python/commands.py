"""The command, as the package installs it."""

import subprocess
import sys


def command(*arguments):
    return subprocess.check_output([sys.executable, "-m", "fisherline", *arguments], text=True)
