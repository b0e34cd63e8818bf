"""SciPy's Cholesky, LU, QR and solvers, on all of a machine's CPU cores and GPUs.

>>> import ashlar_linalg
>>> ashlar_linalg.solve([[2, 0], [0, 4]], [2, 2])
array([1. , 0.5])

Each function takes a matrix or a stack of them, from NumPy, PyTorch, CuPy or JAX.
"""

import sys

__all__ = [
    "LinAlgError",
    "PivotError",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "cholesky_append",
    "cholesky_update",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "pivoted_cholesky",
    "progress",
    "qr",
    "release",
    "slogdet",
    "solve",
    "solve_triangular",
]

# `python -m ashlar_linalg` only starts another interpreter, so it loads nothing.
if sys.argv[:1] != ["-m"] or sys.orig_argv[-len(sys.argv)].removeprefix("-m") != __name__:
    from numpy.linalg import LinAlgError

    from . import _errors, _native
    from ._cholesky import (
        cho_factor,
        cho_solve,
        cholesky,
        cholesky_append,
        cholesky_update,
        pivoted_cholesky,
    )
    from ._errors import PivotError
    from ._lu import lu_factor, lu_solve, slogdet
    from ._progress import progress
    from ._qr import lstsq, qr
    from ._solve import inv, solve, solve_triangular
    from ._threads import release

    __version__: str = _native.version


def __getattr__(name: str) -> type[Warning]:
    if name == "LinAlgWarning":
        return _errors.warning_class()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
