"""LU factors, and the determinant."""

from typing import NamedTuple

import numpy as np

from . import _native
from ._arrays import (
    Array,
    floating,
    host_type,
    matrices,
    readable,
    right_sides,
    shaped_as,
    writable,
)
from ._dlpack import any_array, on_host
from ._errors import SINGULAR, warn
from ._factors import factor_lu, substitute

_TRANS: dict[int | str, str] = {0: "N", 1: "T", 2: "C", "N": "N", "T": "T", "C": "C"}


def trans_letter(trans: int | str) -> str:
    if trans not in _TRANS:
        raise ValueError(f"trans is {trans!r}, but must be 0, 1, 2, 'N', 'T' or 'C'")
    return _TRANS[trans]


@any_array
def lu_factor(
    a: Array, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, Array]:
    """`(lu, piv)` of A = P L U. Row i was exchanged with row `piv[i]`, for each i in turn.

    `lu` holds U, and L without its diagonal of ones. A zero on U's diagonal gives a LinAlgWarning.

    >>> lu_factor([[1, 3], [2, 4]])[0]
    array([[2. , 4. ],
           [0.5, 1. ]])
    """
    lu = writable(matrices(*floating(a), square=False), overwrite_a, check_finite)
    piv, failure = factor_lu(lu)
    if failure:
        warn(failure[0], lu, SINGULAR.format(failure[1]), 1)
    return lu, piv


@any_array
def lu_solve(
    lu_and_piv: tuple[Array, Array],
    b: Array,
    trans: int = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """The X of A X = B, given the result of `lu_factor`. `trans` 1 takes A^T, and 2 takes A^H.

    >>> lu_solve(lu_factor([[1, 3], [2, 4]]), [7, 10])
    array([1., 2.])
    """
    lu, piv = lu_and_piv
    lu, b = floating(lu, b)
    lu, piv = readable(matrices(lu, "lu")), on_host(piv)
    if piv.shape != lu.shape[:-1] or (piv.dtype.kind not in "iu" and piv.size):
        raise ValueError(f"piv must be integers of shape {tuple(lu.shape[:-1])}, from lu_factor")
    if piv.dtype != np.int32:
        piv = np.clip(piv.astype(np.int64), -1, lu.shape[-1])  # what is out of range stays so
    piv = np.array(piv, np.int32, order="C")
    x = right_sides(lu, b, overwrite_b, check_finite)
    return shaped_as(substitute(_native.getrs, trans_letter(trans), lu, x, piv), b)


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


@any_array
def slogdet(a: Array, overwrite_a: bool = False) -> SlogdetResult:
    """`(sign, logabsdet)`, as NumPy gives them: det A = sign exp(logabsdet).

    They are 0 and -inf for a singular A.

    >>> slogdet([[0, 1], [1, 0]])
    SlogdetResult(sign=np.float64(-1.0), logabsdet=np.float64(0.0))
    """
    lu = writable(matrices(*floating(a)), overwrite_a)
    piv, _ = factor_lu(lu)
    stack, dtype = lu.shape[:-2], host_type(lu)
    if stack:  # one copy from a GPU, and not one for each matrix
        lu = readable(on_host(lu))
    sign, logarithm = np.empty(stack, dtype), np.empty(stack)
    _native.gelogdet(lu, piv, logarithm, sign[..., None])
    if dtype.char in "fF":
        logarithm = logarithm.astype(np.float32)
    return SlogdetResult(sign[()], logarithm[()])
