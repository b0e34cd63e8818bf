"""Cholesky factors: plain, pivoted, and of a matrix that changes."""

import math

import numpy as np

from . import _native
from ._arrays import (
    Array,
    are_apart,
    columns,
    first_rows,
    floating,
    layout_of,
    matrices,
    namespace,
    padded,
    readable,
    right_sides,
    shaped_as,
    spread,
    transposed,
    trimmed,
    writable,
)
from ._dlpack import any_array
from ._errors import NOT_DEFINITE, failed
from ._factors import factor_cholesky, substitute


@any_array
def cholesky(
    a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> Array:
    """The triangle U of A = U^H U, or with `lower` the L of A = L L^H.

    Only that triangle of `a` is used. Raises LinAlgError if A is not positive definite.

    >>> cholesky([[4, 2], [2, 10]])
    array([[2., 1.],
           [0., 3.]])
    """
    c = writable(matrices(*floating(a)), overwrite_a, check_finite)
    factor_cholesky(c, lower)
    return trimmed(c, lower)


@any_array
def cho_factor(
    a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """The pair `(c, lower)` for `cho_solve`. With `overwrite_a`, the other triangle is not cleared.

    >>> cho_factor([[4, 2], [2, 10]])[0]
    array([[2., 1.],
           [0., 3.]])
    """
    c = writable(matrices(*floating(a)), overwrite_a, check_finite)
    factor_cholesky(c, lower)
    return c if overwrite_a else trimmed(c, lower), lower


@any_array
def cho_solve(
    c_and_lower: tuple[Array, bool], b: Array, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """The X of A X = B, given the result of `cho_factor`.

    >>> cho_solve(cho_factor([[4, 2], [2, 10]]), [8, 22])
    array([1., 2.])
    """
    c, lower = c_and_lower
    if isinstance(lower, np.ndarray):  # as SciPy's cho_factor gives for a stack
        if lower.any() != lower.all() and lower.size:
            raise ValueError("lower must be the same for all the matrices of a stack")
        lower = bool(lower.any())
    c, b = floating(c, b)
    c = readable(matrices(c, "c"), check_finite, "c")
    x = right_sides(c, b, overwrite_b, check_finite)
    return shaped_as(substitute(_native.potrs, "L" if lower else "U", c, x), b)


@any_array
def pivoted_cholesky(
    a: Array,
    lower: bool = False,
    tol: float | None = None,
    overwrite_a: bool = False,
    check_finite: bool = True,
) -> tuple[Array, Array, Array]:
    """`(c, piv, rank)` of a semidefinite A, where `a[piv][:, piv]` is U^H U, or L L^H with `lower`.

    It stops when no diagonal element above `tol` remains, by default n roundings of A's largest. The
    rows of U, or columns of L, from `rank` on are zero. Raises LinAlgError if a diagonal element
    turns out negative.

    >>> c, piv, rank = pivoted_cholesky([[1, 2], [2, 4]])
    >>> c[:rank], piv
    (array([[2., 1.]]), array([1, 0], dtype=int32))
    """
    c = writable(matrices(*floating(a)), overwrite_a, check_finite)
    piv, rank = np.empty(c.shape[:-1], np.int32), np.empty(c.shape[:-2])
    if failure := _native.pstrf("L" if lower else "U", c, piv, rank, -1 if tol is None else tol):
        raise failed(failure, c, "the matrix is not semidefinite, as pivot {} shows")
    c = trimmed(c, lower)
    c = transposed(first_rows(transposed(c), rank)) if lower else first_rows(c, rank)
    return c, piv, rank.astype(np.int64) if rank.ndim else int(rank)


@any_array
def cholesky_update(
    c: Array,
    v: Array,
    alpha: float = 1.0,
    lower: bool = False,
    overwrite_c: bool = False,
    check_finite: bool = True,
) -> Array:
    """The factor of A + alpha V V^H, given that of A. V is a vector, or has k columns.

    It takes O(k n^2) work. If a negative `alpha` makes the sum indefinite, it raises LinAlgError,
    and that matrix's factor is as it was.

    >>> cholesky_update([[3, 0], [0, 1]], [4, 0])
    array([[5., 0.],
           [0., 1.]])
    """
    if np.iscomplexobj(alpha) or not math.isfinite(alpha):
        raise ValueError(f"alpha is {alpha}, but must be real and finite")
    c, v = floating(c, v)
    c = matrices(c, "c")
    v = columns(v, c.shape[-1], "v")
    c = writable(spread(c, v), overwrite_c and are_apart(c, v), check_finite, "c")
    v = readable(spread(v, c), check_finite, "v", layout_of(c))
    if failure := _native.poupdate("L" if lower else "U", c, v, alpha):
        raise failed(failure, c, NOT_DEFINITE)
    return trimmed(c, lower)


@any_array
def cholesky_append(c: Array, new: Array, lower: bool = False, check_finite: bool = True) -> Array:
    """The factor of a matrix of order n + k, given that of its leading n rows and columns.

    `new` is the larger matrix's last k columns, or as a vector its last one. It takes O(k n^2) work.
    Raises LinAlgError if the larger matrix is not positive definite.

    >>> cholesky_append([[2]], [2, 10])
    array([[2., 1.],
           [0., 3.]])
    """
    c, new = floating(c, new)
    c, xp = matrices(c, "c"), namespace(c)
    k = new.shape[-1] if new.ndim >= 2 else 1
    new = columns(new, c.shape[-1] + k, "new")
    if lower:  # L^T is the U of A's conjugate
        c, new = transposed(c), xp.conj(new)
    grown = xp.concat([padded(spread(c, new), new.shape[-2]), spread(new, c)], axis=-1)
    grown = writable(grown, True, check_finite, "c or new")
    if failure := _native.poappend("U", grown, k):
        raise failed(failure, grown, NOT_DEFINITE)
    grown = trimmed(grown, False)
    return transposed(grown) if lower else grown
