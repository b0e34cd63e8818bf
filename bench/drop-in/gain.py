#!/usr/bin/env python3
"""Time NumPy, SciPy and scikit-learn with and without the drop-ins, and print a Markdown table.

    python bench/drop-in/gain.py build/lib/libashlar_lapack.so [--sizes 256 2000] [--calls qr ...]

The BLAS drop-in beside that one is preloaded too, as under `ashlar run`. Every run is a new process
that warms up and then gives its mean time for a call. The two sides take turns, and the table gives
their medians. The rows with "dgemm +" are loops that make each matrix by an update of rank 256.
"""

import argparse
import importlib.util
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

# The LAPACK routine that each call must reach. Those with no other name are scipy.linalg's.
ROUTINES = {
    "cholesky": "dpotrf",
    "cho_factor": "dpotrf",
    "cho_solve": "dpotrs",
    "solve": "dgetrf",
    "qr": "dorgqr",
    "numpy.linalg.cholesky": "dpotrf",
    "numpy.linalg.solve": "dgesv",
    "numpy.linalg.inv": "dgesv",
    "numpy.linalg.qr": "dorgqr",
    "numpy.matmul": "dgemm",
    "GaussianProcessRegressor.fit": "dpotrf",
}
PRODUCT = "dgemm + "
ROWS = [*ROUTINES, *(PRODUCT + name for name in ("cholesky", "solve", "qr"))]
UNSET = ("LD_PRELOAD", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "ASHLAR_VERBOSE")
Job: TypeAlias = tuple[Callable[[], Any], Callable[[Any], float]]


def backward_error(a: Matrix, x: Matrix, b: Matrix) -> float:
    return float(np.linalg.norm(a @ x - b) / np.linalg.norm(a) / np.linalg.norm(x))


def prepare_fit(n: int) -> Job:
    """The kernel is fixed, so that both sides do the same work: a search's steps follow rounding."""
    from sklearn.gaussian_process import GaussianProcessRegressor

    points = np.random.default_rng(1).normal(size=(n, 3))
    y = np.sin(points).sum(axis=1)
    model = GaussianProcessRegressor(alpha=0.01, optimizer=None)
    return (
        lambda: model.fit(points, y),
        lambda fit: backward_error(fit.kernel_(points) + fit.alpha * np.eye(n), fit.alpha_, y),
    )


def prepare(row: str, n: int) -> Job:
    """Return the call, and a function that gives the backward error of its last result."""
    if row.endswith(".fit"):
        return prepare_fit(n)
    name = row.removeprefix(PRODUCT)
    random = np.random.default_rng(1)
    a: Matrix = random.random((n, n)) - 0.5
    if "cho" in name:
        a = a + a.T + n * np.eye(n)
    x: Matrix = random.random((n, 1))
    before, panel = np.asfortranarray(a), np.asfortranarray(random.random((n, 256)) - 0.5)

    def of_factors(left: Matrix, right: Matrix) -> float:
        return backward_error(a, x, left @ (right @ x))

    def of_solution(got: Matrix) -> float:
        return backward_error(a, got, x)

    linalg = scipy.linalg
    jobs: dict[str, Job] = {
        "cholesky": (lambda: linalg.cholesky(a), lambda u: of_factors(u.T, u)),
        "cho_factor": (lambda: linalg.cho_factor(a), lambda f: of_solution(linalg.cho_solve(f, x))),
        "cho_solve": (lambda: linalg.cho_solve(linalg.cho_factor(a), x), of_solution),
        "solve": (lambda: linalg.solve(a, x), of_solution),
        "qr": (lambda: linalg.qr(a), lambda factors: of_factors(*factors)),
        "numpy.linalg.cholesky": (lambda: np.linalg.cholesky(a), lambda f: of_factors(f, f.T)),
        "numpy.linalg.solve": (lambda: np.linalg.solve(a, x), of_solution),
        "numpy.linalg.inv": (lambda: np.linalg.inv(a), lambda b: backward_error(a, b, np.eye(n))),
        "numpy.linalg.qr": (lambda: np.linalg.qr(a), lambda factors: of_factors(*factors)),
        "numpy.matmul": (lambda: a @ a, lambda square: backward_error(a, a @ x, square @ x)),
    }
    call, error = jobs[name]

    def make_and_call() -> Any:
        nonlocal a
        a = linalg.blas.dgemm(1, panel, panel, 1, before, trans_b=True)
        return call()

    return call if name == row else make_and_call, error


def time_here(name: str, n: int) -> float:
    """Return a call's mean time, once the process has stopped growing.

    The second call is the first to hold two results. In a virtual machine, the first touch of
    that memory can take longer than the factorization.
    """
    call, error = prepare(name, n)
    for _ in range(3):
        result = call()
    start, calls = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < 0.1 or calls == 0:
        result = call()
        calls += 1
    if not error(result) < 30 * n * sys.float_info.epsilon:
        sys.exit(f"{name} at n = {n} has a backward error of {error(result)}")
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


def compare(preload: str, rows: list[str], sizes: list[int], rounds: int) -> None:
    print(f"NumPy {np.__version__}, SciPy {scipy.__version__}\n")
    print("| Call | n | Without (ms) | With (ms) | Gain |\n|---|--:|--:|--:|--:|")
    for name in rows:
        log = run(["--time", name, "100"], LD_PRELOAD=preload, ASHLAR_VERBOSE="1").stderr
        if f"ashlar: {ROUTINES[name.removeprefix(PRODUCT)]} " not in log:
            sys.exit(f"{name} does not reach the drop-in")
        for n in sizes:
            times: dict[str, list[float]] = {"": [], preload: []}
            for turn in range(rounds):
                for side in sorted(times, reverse=turn % 2 == 1):
                    times[side].append(float(run(["--time", name, str(n)], LD_PRELOAD=side).stdout))
            plain, ours = (1e3 * statistics.median(side) for side in times.values())
            print(f"| `{name}` | {n} | {plain:.2f} | {ours:.2f} | {plain / ours:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("drop_in", type=Path, nargs="?", help="path of libashlar_lapack.so")
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000])
    parser.add_argument("--calls", nargs="+", choices=ROWS, default=ROWS, metavar="CALL")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--time", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.time:
        print(time_here(options.time[0], int(options.time[1])))
    elif options.drop_in and options.drop_in.is_file():
        lapack = options.drop_in.absolute()
        blas = lapack.with_name(lapack.name.replace("lapack", "blas"))
        has_sklearn = importlib.util.find_spec("sklearn")
        rows = [row for row in options.calls if has_sklearn or not row.endswith(".fit")]
        compare(f"{lapack}:{blas}", rows, options.sizes, options.rounds)
    else:
        parser.error("give the path of libashlar_lapack.so")


if __name__ == "__main__":
    main()
