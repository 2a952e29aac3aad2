"""How the package shares a process: memory, threads, signals and forks."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tables import assert_close, blobs

from fisherline import LinearDiscriminantAnalysis as LDA

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, forks and signals")

PRELUDE = """
import os, signal, sys, threading
import numpy as np
from fisherline import LinearDiscriminantAnalysis as LDA
rng = np.random.default_rng(0)
def peak():
    return 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def run(script, **environment):
    """What a fresh interpreter prints."""
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    return subprocess.check_output(command, env=os.environ | environment, text=True, timeout=120)


def test_tall_tables_are_borrowed_and_a_wide_one_takes_under_a_gigabyte():
    run("""
        y = np.arange(600_000) % 5
        X = rng.random((len(y), 64), dtype=np.float32)
        before = peak()
        for table in (X, X.reshape(64, -1).T, X[:, ::2]):
            LDA().fit(table, y).partial_fit(table, y).predict(table)
            LDA(shrinkage="auto").fit(table, y)
        assert peak() - before < X.nbytes / 3, peak() - before

        del X, table
        X, y = rng.random((200, 100_000)), y[:200]
        for shrinkage in (0.1, "oas", "auto"):
            assert LDA(shrinkage=shrinkage).fit(X, y).score(X, y) == 1
        assert peak() < 1e9, peak()
    """)


def test_ctrl_c_from_another_thread_stops_a_fit_and_leaves_the_model_as_it_was():
    # The fit would take minutes, and the timer's thread runs only if the interpreter is released.
    run("""
        # A job that a shell starts in the background would ignore the signal.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = LDA().fit(rng.random((50, 4096)), np.arange(50) % 2)
        before = model.coef_
        count = 3_000_000
        X = np.lib.stride_tricks.sliding_window_view(rng.random(count + 4095), 4096)
        for learn in (model.fit, model.partial_fit):
            y = np.arange(count) % 3
            threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                learn(X, y)
            except KeyboardInterrupt:
                assert (model.coef_ == before).all() and len(model.classes_) == 2
            else:
                sys.exit("it was not interrupted")
    """)


def test_a_forked_child_fits_and_any_number_of_threads_gives_the_same_bits():
    script = """
        import hashlib
        def digest():
            rng, answers = np.random.default_rng(0), hashlib.sha256()
            for shape in [(30_000, 40), (2_000, 400), (150, 9_000)]:
                X, y = rng.random(shape), np.arange(shape[0]) % 7
                for shrinkage in (None, "auto"):
                    answers.update(LDA(shrinkage=shrinkage).fit(X, y).transform(X))
            return answers.hexdigest()
        expected = digest()
        if not os.fork():
            signal.alarm(100)
            os._exit(digest() != expected)
        assert os.wait()[1] == 0
        print(expected)
    """
    assert run(script, RAYON_NUM_THREADS="1") == run(script, RAYON_NUM_THREADS="3")


def test_threads_may_teach_and_ask_one_model():
    X, y = blobs(800, 40, 4)
    model = LDA().fit(X[:200], y[:200])

    def teach_and_ask(row):
        return model.partial_fit(X[row : row + 1], y[row : row + 1]).predict(X[row : row + 1])

    with ThreadPoolExecutor(4) as pool:
        answers = np.concatenate(list(pool.map(teach_and_ask, range(200, 800))))
    assert np.mean(answers == y[200:]) > 0.95
    assert_close(model.coef_, LDA().fit(X, y).coef_)
