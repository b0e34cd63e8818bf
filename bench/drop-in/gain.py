#!/usr/bin/python3
"""Time SciPy's calls with and without the drop-in, and print a Markdown table.

    /usr/bin/python3 bench/drop-in/gain.py build/lib/libashlar_lapack.so [--sizes 256 1000 4000]

It needs a SciPy that uses the system's LAPACK. Every run is a new process that warms up and then
gives its mean time for a call. The two sides take turns, and the table gives their medians. The
rows with "dgemm +" are loops in which the program's own threaded BLAS makes each matrix, by an
update of rank 256.
"""

import argparse
import ctypes
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

Matrix: TypeAlias = NDArray[np.floating[Any]]

# The LAPACK routine that each call must reach.
ROUTINES = {"cholesky": "dpotrf", "cho_solve": "dpotrs", "qr": "dorgqr", "solve": "dgetrf"}
PRODUCT = "dgemm + "
ROWS = [*ROUTINES, *(PRODUCT + name for name in ("cholesky", "solve", "qr"))]
UNSET = ("LD_PRELOAD", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "ASHLAR_VERBOSE")


def prepare(row: str, n: int) -> tuple[Callable[[], object], Callable[[], float]]:
    """Return the call, and a function that gives the relative error of its last result."""
    name = row.removeprefix(PRODUCT)
    random = np.random.default_rng(1)
    a: Matrix = np.asfortranarray(random.random((n, n)) - 0.5)
    if name.startswith("cho"):
        a = np.asfortranarray(a + a.T + n * np.eye(n))
    x: Matrix = random.random((n, 1))
    before, panel = a, np.asfortranarray(random.random((n, 256)) - 0.5)
    got: list[Matrix] = []

    def call() -> None:
        nonlocal a
        if name != row:
            a = scipy.linalg.blas.dgemm(1, panel, panel, 1, before, trans_b=True)
        if name == "qr":
            got[:] = scipy.linalg.qr(a, check_finite=False)
        elif name == "cholesky":
            factor = scipy.linalg.cholesky(a, check_finite=False)
            got[:] = factor.T, factor
        elif name == "solve":
            got[:] = [scipy.linalg.solve(a, x, check_finite=False)]
        else:
            factors = scipy.linalg.cho_factor(a, check_finite=False)
            got[:] = [scipy.linalg.cho_solve(factors, x, check_finite=False)]

    def error() -> float:
        if name == "solve":  # a backward error, since A is not well conditioned
            size = np.linalg.norm(a) * np.linalg.norm(got[0])
            return float(np.linalg.norm(a @ got[0] - x) / size)
        have, want = (a @ got[0], x) if name == "cho_solve" else (got[0] @ (got[1] @ x), a @ x)
        return float(np.linalg.norm(have - want) / np.linalg.norm(want))

    return call, error


def time_here(name: str, n: int) -> float:
    """Return a call's mean time, once the process has stopped growing.

    The second call is the first to hold two results. In a virtual machine, the first touch of
    that memory can take longer than the factorization.
    """
    call, error = prepare(name, n)
    for _ in range(3):
        call()
    start, calls = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < 0.1 or calls == 0:
        call()
        calls += 1
    if not error() < 30 * n * sys.float_info.epsilon:
        sys.exit(f"{name} at n = {n} has a relative error of {error()}")
    return seconds / calls


def run(arguments: list[str], **variables: str) -> subprocess.CompletedProcess[str]:
    environment = {key: value for key, value in os.environ.items() if key not in UNSET}
    command = [sys.executable, __file__, *arguments]
    result = subprocess.run(
        command, env=environment | variables, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        sys.exit(result.stderr)
    return result


def describe_lapack() -> str:
    lapack = ctypes.CDLL("liblapack.so.3")
    if not hasattr(lapack, "openblas_get_config"):
        return "liblapack.so.3, which is not OpenBLAS"
    lapack.openblas_get_config.restype = ctypes.c_char_p
    return f"{lapack.openblas_get_config().decode()}, {lapack.openblas_get_num_threads()} threads"


def compare(drop_in: str, sizes: list[int], rounds: int) -> None:
    print(f"SciPy {scipy.__version__} on {run(['--describe']).stdout}")
    print("| Call | n | Without (ms) | With (ms) | Gain |\n|---|--:|--:|--:|--:|")
    for name in ROWS:
        log = run(["--time", name, "100"], LD_PRELOAD=drop_in, ASHLAR_VERBOSE="1").stderr
        if f"ashlar: {ROUTINES[name.removeprefix(PRODUCT)]} " not in log:
            sys.exit(f"{name} does not reach the drop-in: does this SciPy bring its own LAPACK?")
        for n in sizes:
            times: dict[str, list[float]] = {"": [], drop_in: []}
            for turn in range(rounds):
                for preload in sorted(times, reverse=turn % 2 == 1):
                    result = run(["--time", name, str(n)], LD_PRELOAD=preload)
                    times[preload].append(float(result.stdout))
            plain, ours = (1e3 * statistics.median(side) for side in times.values())
            print(f"| `{name}` | {n} | {plain:.2f} | {ours:.2f} | {plain / ours:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("drop_in", type=Path, nargs="?", help="path of libashlar_lapack.so")
    parser.add_argument("--sizes", type=int, nargs="+", default=[256, 1000, 4000])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--time", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--describe", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.time:
        print(time_here(options.time[0], int(options.time[1])))
    elif options.describe:
        print(describe_lapack())
    elif options.drop_in and options.drop_in.is_file():
        compare(str(options.drop_in.resolve()), options.sizes, options.rounds)
    else:
        parser.error("give the path of libashlar_lapack.so")


if __name__ == "__main__":
    main()
