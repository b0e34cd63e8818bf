"""`python -m ashlar_linalg` gives a program the drop-ins, and changes nothing else about it."""

import os
import re
import signal
import subprocess
import sys

import pytest

REPORT = """
import sys
print(sys.argv, sys.path[0], __name__, sys.flags, sys.warnoptions, sys.stdout.write_through)
sys.exit(7)
"""


def python(*words, folder=None):
    command = [sys.executable, *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def summary_of(code, *options):
    """Return each routine's calls that were taken, and passed on."""
    result = python("-m", "ashlar_linalg", "--summary", *options, "-c", code)
    assert result.returncode == 0, result.stderr
    rows = re.findall(r"^ashlar: (\w+) +(\d+) +[\d.]+ +(\d+)$", result.stderr, re.MULTILINE)
    return {name: (int(taken), int(passed)) for name, taken, passed in rows}


@pytest.mark.parametrize(
    ("flags", "runner", "program"),
    [
        ([], ["-m", "ashlar_linalg"], ["a script.py"]),
        (["-O", "-W", "error"], ["-O", "-W", "error", "-mashlar_linalg", "-s"], ["-m", "report"]),
        (["-Ou"], ["-Oum", "ashlar_linalg", "--no-blas"], ["-c", REPORT]),
        ([], ["-m", "ashlar_linalg"], ["--", "-script.py"]),
    ],
)
def test_a_program_sees_what_it_would_alone(tmp_path, flags, runner, program):
    for name in ("a script.py", "report.py", "-script.py"):
        (tmp_path / name).write_text(REPORT)
    program = [*program, "--help", "", "-s", "é \udcff"]
    alone, under = (python(*words, *program, folder=tmp_path) for words in (flags, runner))
    assert (under.returncode, under.stdout) == (7, alone.stdout)


@pytest.mark.parametrize("options", [[], ["--summary"]])
def test_a_signal_ends_the_runner_too(options):
    code = "import signal; signal.raise_signal(signal.SIGTERM)"
    assert python("-m", "ashlar_linalg", *options, "-c", code).returncode == -signal.SIGTERM


@pytest.mark.parametrize(
    ("words", "cause"), [([], "name a script"), (["--fast", "x.py"], "--fast"), (["x.py"], "x.py")]
)
def test_bad_usage_names_its_cause(tmp_path, words, cause):
    result = python("-m", "ashlar_linalg", *words, folder=tmp_path)
    assert result.returncode == 2
    assert cause in result.stderr


def test_one_summary_counts_both_wheels_and_every_process():
    code = """
import multiprocessing, numpy as np, scipy.linalg
a = np.eye(40) + 1
np.linalg.cholesky(a), scipy.linalg.cho_factor(a), a @ a
for method in ("fork", "spawn"):
    with multiprocessing.get_context(method).Pool(2) as pool:
        pool.map(np.linalg.cholesky, [a] * 5)
"""
    assert summary_of(code) == {"dpotrf": (12, 0), "dgemm": (1, 0), "total": (13, 0)}


def test_each_wheels_library_makes_the_calls_that_are_passed_on():
    """The 64-bit calls go through pointers. No library has the second, so Ashlar takes it."""
    code = """
from ctypes import CDLL, byref, c_double, c_int64
import numpy as np, scipy.linalg
assert scipy.linalg.lapack.dgecon(np.diag([1, 0.25]), 1, "I") == (0.25, 0)
one, work = byref(c_int64(1)), [(c_double * 4)() for _ in range(2)]
for gecon in (CDLL(None).scipy_dgecon_64_, CDLL(None).dgecon_64_):
    a, rcond, info = c_double(0.5), c_double(), c_int64(-1)
    gecon(b"I", one, byref(a), one, byref(c_double(1)), byref(rcond), *work, byref(info))
    assert (rcond.value, info.value) == (0.5, 0)
np.ones((9, 9)) @ np.ones((9, 9))
"""
    assert summary_of(code, "--no-blas") == {"dgecon": (1, 2), "total": (1, 2)}


@pytest.mark.parametrize("options", [[], ["--summary"]])
@pytest.mark.parametrize("own", [None, "2"])
def test_threadpoolctl_limits_both_drop_ins(monkeypatch, options, own):
    code = """
import numpy as np, scipy.linalg, threadpoolctl
a = np.eye(900) + 1
for limit in (1, None, 1):
    with threadpoolctl.threadpool_limits(limit):
        a @ a, scipy.linalg.cho_factor(a)
"""
    for name in [name for name in os.environ if name.endswith("_NUM_THREADS")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    monkeypatch.setenv("ASHLAR_VERBOSE", "1")
    if own:
        monkeypatch.setenv("ASHLAR_NUM_THREADS", own)
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("OpenBLAS takes no more threads than there are CPUs")
    log = python("-m", "ashlar_linalg", *options, "-c", code).stderr
    assert "".join(re.findall(r" threads=(\d+)", log)) == ("222222" if own else "112211")
