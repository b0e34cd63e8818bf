#!/usr/bin/env python3
"""Times small calls of ashlar_linalg beside SciPy's, in turns, and prints a table in Markdown.

Usage: bench/python_calls.py [ORDER [COUNT]]    One matrix of order 10, or a stack of COUNT.
At orders where SciPy uses threads, those spin on during Ashlar's turn.
"""

import sys
import timeit
from typing import Any

import ashlar_linalg
import numpy as np
import scipy.linalg


def microseconds(functions: list[Any], arguments: tuple[Any, ...], **options: Any) -> list[float]:
    """The best of seven rounds of about 10 ms."""
    timers = [timeit.Timer(lambda f=f: f(*arguments, **options)) for f in functions]  # type: ignore[misc]
    numbers = [max(int(0.01 / min(timer.repeat(2, 1))), 1) for timer in timers]
    rounds = [[t.timeit(n) / n for t, n in zip(timers, numbers, strict=True)] for _ in range(7)]
    return [1e6 * min(times) for times in zip(*rounds, strict=True)]


def main(n: int = 10, *stack: int) -> None:
    random = np.random.default_rng(0).standard_normal
    a, b, tall = random((*stack, n, n)), random(n), random((*stack, 2 * n, n))
    definite = a @ a.mT + np.eye(n)
    cases = {
        "cholesky": (definite,),
        "cho_factor": (definite,),
        "cho_solve": (ashlar_linalg.cho_factor(definite), b),
        "lu_factor": (a,),
        "lu_solve": (ashlar_linalg.lu_factor(a), b),
        "solve": (a, b),
        "solve_triangular": (definite, b),
        "inv": (a,),
        "qr": (a,),
        "lstsq": (tall, random(2 * n)),
        "slogdet": (a,),
    }
    print("| Function | Ashlar, µs | SciPy, µs | Speed-up | With `check_finite=False` |")
    print("|---|---:|---:|---:|---:|")
    for name, arguments in cases.items():
        peer = np.linalg if name == "slogdet" else scipy.linalg
        functions = [getattr(ashlar_linalg, name), getattr(peer, name)]
        ours, theirs = microseconds(functions, arguments)
        row = f"| `{name}` | {ours:.1f} | {theirs:.1f} | {theirs / ours:.2f} |"
        if peer is scipy.linalg:
            ours, theirs = microseconds(functions, arguments, check_finite=False)
            row += f" {theirs / ours:.2f}"
        print(row, "|")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
