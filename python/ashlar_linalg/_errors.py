"""How numerical failures are told."""

import functools
import importlib
import warnings
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

NOT_DEFINITE = "singular or indefinite: the leading minor of order {} is not positive definite"
SINGULAR = "the matrix is singular: diagonal element {} of its factor is exactly zero"


class PivotError(LinAlgError):  # type: ignore[misc, unused-ignore]
    """A LinAlgError that says where a factorization failed.

    `pivot` is the step that failed, counted from 1 as LAPACK's `info` is. `index` is the place of
    the first such matrix in a stack, or () for a single matrix.
    """

    pivot: int
    index: tuple[int, ...]


@functools.cache
def warning_class() -> type[Warning]:
    """SciPy's LinAlgWarning if there is one, so that its filters apply. It is slow to import."""
    try:
        found: type[Warning] = importlib.import_module("scipy.linalg").LinAlgWarning
    except ImportError:
        found = type("LinAlgWarning", (RuntimeWarning,), {"__module__": __package__})
    return found


def _locate(flat: int, a: Any) -> tuple[tuple[int, ...], str]:
    index = tuple(int(i) for i in np.unravel_index(flat, a.shape[:-2]))
    return index, f"matrix {list(index)} of the stack: " if index else ""


def failed(failure: tuple[int, int], a: Any, cause: str) -> PivotError:
    index, place = _locate(failure[0], a)
    error = PivotError(place + cause.format(failure[1]))
    error.index, error.pivot = index, failure[1]
    return error


def warn(flat: int, a: Any, cause: str, depth: int) -> None:
    """`depth` counts the calls from the public function down to this one."""
    warnings.warn(_locate(flat, a)[1] + cause, warning_class(), stacklevel=depth + 3)
