"""Threads, signals and progress."""

import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ashlar_linalg as al
import joblib
import numpy as np
import pytest
import threadpoolctl
from support import assert_same, definite, run_python

LONG = 700  # an order at which a call is looked after


def verbose_lines(code, **variables):
    """The routine and the threads of each call."""
    environment = {**os.environ, "ASHLAR_VERBOSE": "1", **variables}
    code = f"import ashlar_linalg as al, numpy as np\n{code}"
    text = run_python(code, env=environment, stderr=subprocess.STDOUT)
    return re.findall(r"^ashlar: (\w+) .*threads=(\d+)", text, re.MULTILINE)


def test_stacks_go_to_the_batched_routines():
    code = """
a, b = np.eye(3) + np.ones((50, 3, 3)), np.ones(3)
al.cho_solve(al.cho_factor(a), b), al.solve(a, b), al.inv(a), al.qr(a, mode="r"), al.lstsq(a, b)"""
    assert {routine for routine, _ in verbose_lines(code)} == {
        f"d{name}_batch" for name in ("potrf", "potrs", "getrf", "getrs", "geqrf", "gels")
    }


def test_a_definite_or_triangular_matrix_needs_no_lu():
    code = "a = np.eye(9) + 1; al.solve(a, a), al.solve(np.tril(a), a)"
    assert [routine for routine, _ in verbose_lines(code)] == [
        f"d{name}" for name in ("potrf", "potrs", "pocon", "trtrs", "trcon")
    ]


def test_threadpoolctl_limits_the_threads():
    code = """
import threadpoolctl
al.cholesky(np.eye(1500))
with threadpoolctl.threadpool_limits(1, user_api="blas"):
    al.cholesky(np.eye(1500)), al.cholesky(np.eye(600))
al.cholesky(np.eye(1500))"""
    assert [threads for _, threads in verbose_lines(code, ASHLAR_NUM_THREADS="2")] == list("2112")


def threads_in_force():
    assert al.__version__
    (ours,) = threadpoolctl.ThreadpoolController().select(internal_api="ashlar").info()
    return ours["num_threads"]


@pytest.mark.parametrize("threads", [1, 3])
def test_joblib_limits_the_threads(threads):
    with joblib.parallel_config("loky", inner_max_num_threads=threads):
        found = joblib.Parallel(2)([joblib.delayed(threads_in_force)()])
    assert found == [threads]


def test_another_thread_runs_during_a_call():
    """With no forced switches, the main thread gets the GIL only if the call lets it go."""
    a, is_seen, interval = np.eye(LONG), threading.Event(), sys.getswitchinterval()
    calls = []

    def work():
        while not is_seen.is_set() and len(calls) < 500:
            calls.append(al._native.potrf("L", a))

    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=work)
        thread.start()
        is_seen.set()
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert len(calls) < 500


def test_threads_may_call_at_once():
    matrices = [definite((n, n)) for n in (5, LONG, 100, LONG + 1) * 2]
    with ThreadPoolExecutor(4) as pool:
        for a, c in zip(matrices, pool.map(al.cholesky, matrices), strict=True):
            np.testing.assert_array_equal(c, al.cholesky(a))


@pytest.mark.parametrize(
    ("function", "shape"), [(al.cholesky, (5000, 5000)), (al.pivoted_cholesky, (200, 400, 400))]
)
def test_ctrl_c_cancels_a_long_call(function, shape):
    """The signal comes once the first element shows that the factorization has begun."""
    a = np.broadcast_to(4 * np.eye(shape[-1]), shape).copy()

    def interrupt():
        while a.item(0) == 4:
            pass
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), threadpoolctl.threadpool_limits(1):
            threading.Thread(target=interrupt).start()
            function(a, overwrite_a=True)
    finally:
        signal.signal(signal.SIGINT, before)
    assert a.item(-1) == 4
    assert_same(al.cholesky(4 * np.eye(LONG)), 2 * np.eye(LONG))


def test_long_steps_report_their_progress():
    reports = []
    with al.progress(lambda *report: reports.append((*report, al.solve([[2]], [4])[0]))):
        al.qr(np.eye(10))
        assert not reports
        al.qr(definite((LONG, LONG)))
    al.cholesky(np.eye(LONG))
    assert reports == sorted(reports) and 0 <= reports[0][1] < 1
    assert [(step, x) for step, done, x in reports if done == 1] == [("geqrf", 2), ("orgqr", 2)]


def test_an_exception_from_a_report_cancels_the_call():
    a = 4 * np.eye(3000)
    with pytest.raises(ZeroDivisionError), al.progress(lambda *_: 1 / 0):
        al.cholesky(a, overwrite_a=True)
    assert a[-1, -1] == 4


def test_the_bar_goes_to_stderr(capsys):
    with al.progress():
        al.cholesky(np.eye(LONG))
    assert capsys.readouterr().err.endswith(f"\rpotrf [{'#' * 40}] 100%\n")


def test_the_manuals_examples_run():
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert "order 2 is not positive definite" in run_python("\n".join(examples))


def test_a_bad_setting_is_named():
    code = "try: import ashlar_linalg\nexcept ValueError as error: print(error)"
    assert "ASHLAR_TILE" in run_python(code, env={**os.environ, "ASHLAR_TILE": "big"})


def test_release_ends_the_threads():
    code = """
import ashlar_linalg as al, numpy as np, os
count = lambda: len(os.listdir("/proc/self/task"))
before = count()
al.cholesky(np.eye(1500))
print(count() > before)
al.release()
while count() > before: pass"""
    assert run_python(code, env={**os.environ, "ASHLAR_NUM_THREADS": "2"}, timeout=60) == "True\n"
